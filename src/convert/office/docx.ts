import type { Element } from "domhandler";
import { strToU8, zipSync } from "fflate";
import { DomUtils } from "htmlparser2";
import mammoth from "mammoth";
import { UnindexableError } from "../../core/errors.js";
import { headingsOf } from "../../text/markdown/headings.js";
import type { ConvertedFile } from "../converted-file.js";
import { htmlToMarkdown } from "../html/to-markdown.js";
import {
  authorOf,
  checkContainer,
  child,
  childrenOf,
  type Parts,
  parsePart,
  relatedPart,
  xmlParts,
} from "./archive.js";
import { BodyRewriter, NUMBER_MARK, NUMBERING_XML } from "./docx-body.js";
import { Numbering } from "./docx-numbering.js";
import { Styles } from "./docx-styles.js";

const MAX_XML_MEGABYTES = 10;
const MAX_XML_TAGS = 500_000;
const TAG_START = "<".charCodeAt(0);
/** Mammoth needs up to 2 KB of memory for each tag, so it gets a long document in batches. */
const BATCH_TAGS = 40_000;

const STYLE_MAP = [
  "p[style-name='Title'] => h1.title:fresh",
  // A table of contents would match every question that the chapters answer.
  "p[style-name^='toc '] => !",
];
const NUMBERED_ITEM = new RegExp(`<li>${NUMBER_MARK}(\\d+)${NUMBER_MARK}`, "g");
const NUMBER = new RegExp(`${NUMBER_MARK}(\\d+)${NUMBER_MARK}`, "g");

export async function convertDocx(bytes: Uint8Array): Promise<ConvertedFile> {
  checkContainer(bytes, ".docx");
  const parts = xmlParts(bytes, MAX_XML_MEGABYTES);
  checkTagCount(parts);
  const main = relatedPart(parts, "officeDocument") ?? "word/document.xml";
  const numberingPath = relatedPart(parts, "numbering", main) ?? "word/numbering.xml";
  const stylesPath = relatedPart(parts, "styles", main) ?? "word/styles.xml";
  const styles = new Styles(parsePart(parts, stylesPath));
  const rewriter = new BodyRewriter(styles, new Numbering(parsePart(parts, numberingPath), styles));
  parts[numberingPath] = strToU8(NUMBERING_XML);
  parts[stylesPath] = strToU8(styles.namesXml());

  const pieces: string[] = [];
  let hasTitleStyle = false;
  for (const batch of batchesOf(parts, main, rewriter)) {
    const html = await toHtml({ ...parts, [main]: batch });
    hasTitleStyle ||= html.includes('<h1 class="title">');
    pieces.push(htmlToMarkdown(html));
  }
  const markdown = pieces.join("\n\n");
  // The first of several chapters is no title, unless it has Word's own Title style.
  const headings = headingsOf(markdown).filter(({ level }) => level === 1);
  const title = headings.length === 1 || hasTitleStyle ? headings[0]?.text : undefined;
  return { title, author: authorOf(parts), markdown, anchors: [] };
}

function checkTagCount(parts: Parts): void {
  if (Object.values(parts).reduce((tags, part) => tags + tagsIn(part), 0) <= MAX_XML_TAGS) return;
  throw new UnindexableError(`The file has more than ${MAX_XML_TAGS} XML tags. Split it up.`);
}

function tagsIn(xml: Uint8Array): number {
  return xml.reduce((tags, byte) => tags + Number(byte === TAG_START), 0);
}

/** Whole documents, each with some of the paragraphs and tables. */
function batchesOf(parts: Parts, main: string, rewriter: BodyRewriter): Uint8Array[] {
  const root = child(parsePart(parts, main), "w:document");
  const body = child(root, "w:body");
  if (!root || !body) throw new Error("it has no document body");
  rewriter.rewrite(body);

  const batches: Element[][] = [];
  let tags = Infinity;
  for (const block of childrenOf(body).flatMap(splitLongTable)) {
    if (tags > BATCH_TAGS) {
      batches.push([]);
      tags = 0;
    }
    batches.at(-1)?.push(block);
    tags += tagsIn(serialise(block));
  }
  return batches.map((blocks) => {
    body.children = blocks;
    return serialise(root);
  });
}

/** Each piece starts with the header row. */
function splitLongTable(block: Element): Element[] {
  const count = block.name === "w:tbl" ? Math.ceil(tagsIn(serialise(block)) / BATCH_TAGS) : 1;
  const [header, ...rows] = childrenOf(block).filter(({ name }) => !/^w:tbl/.test(name));
  if (count === 1 || !header || rows.length === 0) return [block];
  const size = Math.ceil(rows.length / count);
  return Array.from({ length: Math.ceil(rows.length / size) }, (_, index) => {
    const piece = block.cloneNode();
    piece.children = [header, ...rows.slice(index * size, (index + 1) * size)];
    return piece;
  });
}

function serialise(element: Element): Uint8Array {
  return Buffer.from(DomUtils.getOuterHTML(element, { xmlMode: true }));
}

async function toHtml(parts: Parts): Promise<string> {
  const { value } = await mammoth.convertToHtml(
    { buffer: Buffer.from(zipSync(parts, { level: 0 })) },
    {
      styleMap: STYLE_MAP,
      // Keeps the alt text without reading the picture.
      convertImage: mammoth.images.imgElement(async () => ({ src: "" })),
    },
  );
  return value.replace(NUMBERED_ITEM, '<li value="$1">').replace(NUMBER, "$1.");
}
