import { getDocumentProxy } from "unpdf";
import { UnindexableError } from "../../core/errors.js";
import { escapeMarkdown } from "../../text/markdown/writing.js";
import { type ConvertedFile, joinSections } from "../converted-file.js";
import { separateColumns } from "./columns.js";
import { linesOf, type Run } from "./lines.js";
import { type Page, withoutMargins } from "./margins.js";
import { paragraphsOf } from "./paragraphs.js";

type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;

const MAX_PAGES = 5000;
/** What libraries, templates and printer drivers write when the author gave no title. */
const PLACEHOLDER_TITLES = [
  /^\W*(?:untitled|unbenannt|sans titre|sin título|无标题|無題)(?![a-z])/i,
  /^[[(<]?(?:anonymous|unknown|unspecified|none|null|no title|title|n\/a|about:blank|-+)?[\])>]?$/i,
  /^(?:new |blank |word |pdf )?(?:do[ck]ument|doc|presentation|slide|book|sheet|layout|scan) ?\d*$/i,
  /^(?:Microsoft \w+ - |PowerPoint[ -]Pr\S+$)|\.[a-z]{3,4}$|\btemplate$/i,
];

/** A heading and an anchor for each page that has text. */
export async function convertPdf(bytes: Uint8Array, url: string): Promise<ConvertedFile> {
  const { title, pages } = await readPdf(bytes);
  const { bodies, repeated } = withoutMargins(pages);
  const paragraphs = paragraphsOf(bodies.map((lines) => separateColumns(lines)));
  const sections = paragraphs.flatMap((texts, index) => {
    const markdown = asSection(`Page ${index + 1}`, texts);
    return texts.length > 0 ? { markdown, url: `${url}#page=${index + 1}` } : [];
  });
  if (repeated.length > 0)
    sections.push({ markdown: asSection("Headers and footers", repeated), url });
  if (sections.length === 0) {
    throw new UnindexableError("The PDF has no text, so it is probably scanned. Run OCR on it.");
  }
  return { title, ...joinSections(sections) };
}

function asSection(heading: string, paragraphs: string[]): string {
  const lines = paragraphs.join("\n\n").replaceAll("\u00ad", "").split("\n");
  return `## ${heading}\n\n${lines.map(escapeMarkdown).join("\n")}`;
}

async function readPdf(bytes: Uint8Array): Promise<{ title?: string; pages: Page[] }> {
  let pdf: Pdf | undefined;
  try {
    // PDF.js takes over the buffer that it is given, and prints its warnings to standard output.
    pdf = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 });
    if (pdf.numPages > MAX_PAGES) {
      throw new UnindexableError(`The PDF has more than ${MAX_PAGES} pages. Split it up.`);
    }
    const pages: Page[] = [];
    for (let number = 1; number <= pdf.numPages; number++) pages.push(await readPage(pdf, number));
    return { title: await titleOf(pdf), pages };
  } catch (cause) {
    if ((cause as Error).name !== "PasswordException") throw cause;
    const message = "The PDF is encrypted. Save a copy without its password.";
    throw new UnindexableError(message, { cause });
  } finally {
    await pdf?.loadingTask.destroy();
  }
}

async function readPage(pdf: Pdf, number: number): Promise<Page> {
  const page = await pdf.getPage(number);
  const { items } = await page.getTextContent();
  page.cleanup();
  const texts = items.filter((item) => "str" in item).filter(({ str }) => str);
  // Turned so that its text runs from left to right, as a reader would turn it.
  const [a = 1, b = 0] = texts[texts.length >> 1]?.transform ?? [];
  const quarterTurns = Math.round(Math.atan2(b, a) / (Math.PI / 2));
  const viewport = page.getViewport({ scale: 1, rotation: quarterTurns * 90 });
  const runs = texts.map(({ str, transform, width, height }): Run => {
    const [left, y] = viewport.convertToViewportPoint(transform[4], transform[5]);
    return { text: str.replace(/\p{Cc}/gu, " "), left, right: left + width, y, size: height };
  });
  return { height: viewport.height, lines: linesOf(runs) };
}

async function titleOf(pdf: Pdf): Promise<string | undefined> {
  const { info } = await pdf.getMetadata();
  const title = (info as { Title?: string }).Title?.trim() ?? "";
  return PLACEHOLDER_TITLES.some((pattern) => pattern.test(title)) ? undefined : title;
}
