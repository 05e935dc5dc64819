import { posix } from "node:path";
import picomatch from "picomatch";

export type Matcher = (id: string) => boolean;

/** File systems differ over letter case and accents, and a rule must hold on all of them. */
function folded(path: string): string {
  return path.normalize("NFC").toLowerCase();
}

/** Matches a path that the glob names, and everything under it. */
export function globMatcher(glob: string): Matcher {
  const pattern = posix.normalize(`/${folded(glob.trim())}/`).slice(1, -1) || "**";
  // Without the "s" flag a line break in a file's name would slip past "**".
  const matches = picomatch([pattern, `${pattern}/**`], { dot: true, flags: "s" });
  return (id) => {
    const path = folded(id);
    // Folders have names such as "HR (private)", which mean something else as a glob.
    return `${path}/`.startsWith(`${pattern}/`) || matches(path);
  };
}
