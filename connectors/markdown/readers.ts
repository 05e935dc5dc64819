import { type Access, OPEN, type Principal, readersSchema } from "../../src/core/access.js";
import { UnindexableError } from "../../src/core/errors.js";
import { type Block, findBlock, parseFields } from "../../src/text/markdown/front-matter/block.js";
import { findMisplacedReaders, type Syntax, withPlainCharacters } from "./misplaced-readers.js";

const READERS_KEY = /^[ \t"'-]*readers?["' \t]*[:=]/im;

/** Who may read a text file. Throws `UnindexableError` if it tries to say so and fails. */
export function readAccess(text: string, syntax: Syntax): Access {
  const block = syntax === "markdown" ? findBlock(text) : undefined;
  const access = block ? accessIn(block) : OPEN;
  refuseMisplacedReaders(withoutKeys(text, block, access.length), syntax);
  return access;
}

export function refuseMisplacedReaders(text: string, syntax: Syntax): void {
  const line = findMisplacedReaders(text, syntax);
  if (line === undefined) return;
  const remedy =
    syntax === "markdown"
      ? "Retype it as `readers: [group:NAME]` between two --- lines at the very top of the file"
      : "Only Markdown files have front matter, so restrict this one under folders in kb.yaml";
  throw new UnindexableError(
    `Shown to nobody: line ${line} seems to name readers, but is not valid front matter. ` +
      `${remedy}. If it is only an example, format it as code.`,
  );
}

let lastRead: { raw: string; access: Access } | undefined;

/** Parsing is most of the cost of a listing, so it is left out where it cannot matter. */
function accessIn(block: Block): Access {
  if (!/reader|\\/i.test(withPlainCharacters(block.raw))) return OPEN;
  // Neighbouring pages often have the same front matter.
  if (block.raw !== lastRead?.raw) lastRead = { raw: block.raw, access: parseAccess(block) };
  return lastRead.access;
}

function parseAccess(block: Block): Access {
  const fields = parseFields(block);
  const hasKey = READERS_KEY.test(withPlainCharacters(block.source));
  if (typeof fields === "string") {
    if (hasKey || /\breaders\b/i.test(block.raw)) throw denied(fields);
    return OPEN;
  }
  const levels = fields.filter(([key]) => key.toLowerCase() === "readers");
  if (levels.length === 0 && hasKey) {
    throw denied("the key must be spelled `readers`, with no indent and no invisible character");
  }
  return levels.map(([, value]) => levelOf(value));
}

function levelOf(value: unknown): Principal[] {
  const readers = readersSchema.safeParse(value);
  if (!readers.success) throw denied(readers.error.issues[0]?.message ?? "it is not a list");
  // These would be taken for one odd name, and lock its readers out in silence.
  if (readers.data.some((name) => /[\s,;](?:group|user):|[\p{Cf}\]“”]|[,;]$/u.test(name))) {
    throw denied("write a list such as [group:eng, group:hr], with no invisible character");
  }
  return readers.data;
}

/** The text without the keys that were understood, so that any other stands out. */
function withoutKeys(text: string, block: Block | undefined, count: number): string {
  if (!block || count === 0) return text;
  let left = count;
  const head = block.raw.replace(/\breaders(?=["']?[ \t]*[:=])/gi, (key) =>
    left-- > 0 ? "_" : key,
  );
  return head + text.slice(block.raw.length);
}

function denied(reason: string): UnindexableError {
  return new UnindexableError(
    `Shown to nobody until the readers in its front matter can be read: ${reason}.`,
  );
}
