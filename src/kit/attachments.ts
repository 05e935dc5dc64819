import { extname } from "node:path";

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
