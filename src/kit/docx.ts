import { Unzip, UnzipInflate, zipSync } from "fflate";
import mammoth from "mammoth";
import { messageOf, UnindexableError } from "../core/errors.js";
import { headingsOf } from "../core/markdown.js";
import type { ConvertedFile } from "./files.js";
import { htmlToMarkdown } from "./html.js";

const MAX_XML_BYTES = 10 * 2 ** 20;
/** Mammoth needs up to 2 KB of memory for each, however short it is. */
const MAX_XML_TAGS = 500_000;
const TAG_START = "<".charCodeAt(0);
/** Deflate expands about a thousandfold at most, so one slice cannot overshoot the limit by much. */
const SLICE_BYTES = 16 * 2 ** 10;
/** Word wraps an encrypted document in its older container format. */
const OLE_SIGNATURE = "d0cf11e0";

export async function convertDocx(bytes: Uint8Array): Promise<ConvertedFile> {
  if (Buffer.from(bytes.subarray(0, 4)).toString("hex") === OLE_SIGNATURE) {
    throw new UnindexableError(
      "The Word file is encrypted, or in the old .doc format. Save it as .docx without a password.",
    );
  }
  const html = await toHtml(bytes);
  const markdown = htmlToMarkdown(html);
  // The first of several chapters is no title, unless it has Word's own Title style.
  const headings = headingsOf(markdown).filter(({ level }) => level === 1);
  const hasTitle = headings.length === 1 || html.includes('<h1 class="title">');
  return { title: hasTitle ? headings[0]?.text : undefined, markdown, anchors: [] };
}

async function toHtml(bytes: Uint8Array): Promise<string> {
  try {
    const buffer = Buffer.from(zipSync(xmlParts(bytes), { level: 0 }));
    const { value } = await mammoth.convertToHtml(
      { buffer },
      {
        styleMap: ["p[style-name='Title'] => h1.title:fresh"],
        // Keeps the alt text without reading the picture.
        convertImage: mammoth.images.imgElement(async () => ({ src: "" })),
      },
    );
    return value;
  } catch (cause) {
    if (cause instanceof UnindexableError) throw cause;
    const reason = messageOf(cause).split("\n")[0];
    throw new UnindexableError(`The Word file is broken (${reason}). Save it again.`, { cause });
  }
}

/** Counts what really comes out, since an archive can lie about its sizes. Mammoth gets only this. */
function xmlParts(bytes: Uint8Array): Record<string, Uint8Array> {
  const parts = new Map<string, Uint8Array>();
  let size = 0;
  let tags = 0;
  const archive = new Unzip((file) => {
    if (!/\.(xml|rels)$/i.test(file.name)) return;
    const pieces: Uint8Array[] = [];
    file.ondata = (error, piece, isLast): void => {
      if (error) throw error;
      size += piece.length;
      if (size > MAX_XML_BYTES) throw tooLarge(`${MAX_XML_BYTES / 2 ** 20} MB`);
      tags += piece.filter((byte) => byte === TAG_START).length;
      if (tags > MAX_XML_TAGS) throw tooLarge(`${MAX_XML_TAGS} XML tags`);
      pieces.push(piece);
      if (isLast) parts.set(file.name, Buffer.concat(pieces));
    };
    file.start();
  });
  archive.register(UnzipInflate);
  for (let start = 0; start < bytes.length; start += SLICE_BYTES) {
    const end = start + SLICE_BYTES;
    archive.push(bytes.subarray(start, end), end >= bytes.length);
  }
  return Object.fromEntries(parts);
}

function tooLarge(limit: string): UnindexableError {
  return new UnindexableError(`The Word file unpacks to more than ${limit}. Split it up.`);
}
