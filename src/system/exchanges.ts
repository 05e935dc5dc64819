import { channel } from "node:diagnostics_channel";

/** One attempt at a request. Without `status`, no whole answer came. */
export interface Exchange {
  method: string;
  url: URL;
  status?: number;
  contentType?: string;
  body?: Buffer;
}

/** Every `HttpClient` publishes its exchanges here, for `kb doctor --report`. Headers stay out. */
export const exchanges = channel("kb-mcp:http");
