import { extname } from "node:path";
import { type ConvertedFile, checkFileSize, convertFile, fileTypeOf } from "../convert/files.js";
import { KbError } from "../core/errors.js";
import { type HttpClient, HttpError, TooLargeError } from "../system/http.js";

export interface Download {
  http: HttpClient;
  address: string;
  signal: AbortSignal;
}

/** Downloads a file and converts it. `url` is where citations lead, and `size` what the service states. */
export async function readAttachment(
  { name, url, size }: { name: string; url: string; size?: number },
  { http, address, signal }: Download,
): Promise<ConvertedFile> {
  if (size) checkFileSize(size);
  const response = await http.fetch(address, { signal }).catch((error) => {
    if (error instanceof TooLargeError) checkFileSize(Number.POSITIVE_INFINITY);
    throw error;
  });
  if (!response.ok) throw new HttpError(new URL(address), response.status, "");
  const bytes = new Uint8Array(await response.arrayBuffer());
  const isOther = size ? bytes.length !== size : fileTypeOf(name) !== "html";
  if (isOther && response.headers.get("content-type")?.includes("text/html")) {
    throw new KbError(
      "The service sent a web page in place of the file. " +
        "Check that no sign-in page stands in front of downloads.",
    );
  }
  return convertFile(name, bytes, url);
}

/** How a file is counted: by its extension, in lower case. */
export function extensionOf(name: string): string {
  const extension = extname(name).toLowerCase();
  return /^\.[a-z0-9]{1,12}$/.test(extension) ? extension : "without extension";
}

/** Counts files by type, the commonest first: "12 .png, 1 .zip". */
export function countByType(names: string[]): string {
  return countExtensions(names.map(extensionOf));
}

export function countExtensions(extensions: string[]): string {
  const counts = new Map<string, number>();
  for (const type of extensions.toSorted()) counts.set(type, (counts.get(type) ?? 0) + 1);
  return [...counts]
    .sort(([, one], [, other]) => other - one)
    .map(([type, count]) => `${count} ${type}`)
    .join(", ");
}
