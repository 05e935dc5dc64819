import type { z } from "zod";
import type { Reader } from "../core/access.js";
import type { CallOptions, Searcher } from "../service/searcher.js";

export interface Tool<Input = unknown, Result = unknown> {
  name: string;
  title: string;
  description: string;
  input: z.ZodType<unknown, Input>;
  output: z.ZodType<Result>;
  run(searcher: Searcher, reader: Reader, input: Input, call?: CallOptions): Promise<Result>;
  render(result: Result): string;
}

export function defineTool<Input, Result>(tool: Tool<Input, Result>): Tool<Input, Result> {
  return tool;
}
