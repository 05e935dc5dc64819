import { getDocumentProxy } from "unpdf";
import type { Anchor } from "../core/document.js";
import { messageOf, UnindexableError } from "../core/errors.js";
import type { ConvertedFile } from "./files.js";
import { escapeMarkdown } from "./html.js";

type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;

const MAX_PAGES = 5000;
/** A gap of this many times the text's height between two baselines starts a paragraph. */
const PARAGRAPH_GAP = 1.7;
/** What word processors and printer drivers write when the author gave no title. */
const PLACEHOLDER_TITLE = /^(untitled\b|Microsoft \w+ - |PowerPoint Presentation$)|\.[a-z]{3,4}$/i;

/** A heading and an anchor for each page that has text. */
export async function convertPdf(bytes: Uint8Array, url: string): Promise<ConvertedFile> {
  const { title, pages } = await readPdf(bytes);
  const lines: string[] = [];
  const anchors: Anchor[] = [];
  for (const [index, page] of pages.entries()) {
    if (!page) continue;
    anchors.push({ line: lines.length + 1, url: `${url}#page=${index + 1}` });
    lines.push(`## Page ${index + 1}`, "");
    for (const line of page.split("\n")) lines.push(escapeMarkdown(line.trim()));
    lines.push("");
  }
  if (anchors.length === 0) {
    throw new UnindexableError("The PDF has no text, so it is probably scanned. Run OCR on it.");
  }
  return { title, markdown: lines.join("\n"), anchors };
}

async function readPdf(bytes: Uint8Array): Promise<{ title?: string; pages: string[] }> {
  let pdf: Pdf | undefined;
  try {
    // PDF.js takes over the buffer that it is given, and prints its warnings to standard output.
    pdf = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 });
    if (pdf.numPages > MAX_PAGES) {
      throw new UnindexableError(`The PDF has more than ${MAX_PAGES} pages. Split it up.`);
    }
    const pages: string[] = [];
    for (let number = 1; number <= pdf.numPages; number++) pages.push(await pageText(pdf, number));
    return { title: await titleOf(pdf), pages };
  } catch (error) {
    throw explained(error);
  } finally {
    await pdf?.loadingTask.destroy();
  }
}

async function pageText(pdf: Pdf, number: number): Promise<string> {
  const page = await pdf.getPage(number);
  const { items } = await page.getTextContent();
  page.cleanup();
  let text = "";
  let lineEnded = false;
  let previousBaseline = 0;
  for (const item of items) {
    if (!("str" in item)) continue;
    if (item.str) {
      const baseline: number = item.transform[5];
      const gap = Math.abs(previousBaseline - baseline);
      if (lineEnded) text += gap > item.height * PARAGRAPH_GAP ? "\n\n" : "\n";
      text += item.str.replace(/\p{Cc}/gu, " ");
      previousBaseline = baseline;
      lineEnded = false;
    }
    lineEnded ||= item.hasEOL;
  }
  return text.trim();
}

async function titleOf(pdf: Pdf): Promise<string | undefined> {
  const { info } = await pdf.getMetadata();
  const title = (info as { Title?: string }).Title?.trim();
  return title && !PLACEHOLDER_TITLE.test(title) ? title : undefined;
}

function explained(cause: unknown): UnindexableError {
  if (cause instanceof UnindexableError) return cause;
  const message =
    (cause as Error).name === "PasswordException"
      ? "The PDF is encrypted. Save a copy without its password."
      : `The PDF is broken (${messageOf(cause)}). Export it again.`;
  return new UnindexableError(message, { cause });
}
