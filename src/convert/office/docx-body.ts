// Writes into a Word document's XML what Word works out as it draws, since Mammoth leaves it out.
import { Element, type ParentNode, Text } from "domhandler";
import { child, childrenOf } from "./archive.js";
import type { ListItem, Numbering } from "./docx-numbering.js";
import { type Styles, setting, WORD_NAMESPACE } from "./docx-styles.js";
import { equationText } from "./math.js";

/** Stands around an item's number until the HTML is made. Unicode keeps it out of all text. */
export const NUMBER_MARK = "\ufdd0";
const DEEPEST_LIST = 4;
const MAX_COLUMNS = 63;

/** Every list is made one of these two, so that Mammoth numbers nothing itself. */
const LISTS = ["bullet", "decimal"].map((format) => {
  const levels = Array.from(
    { length: DEEPEST_LIST + 1 },
    (_, level) => `<w:lvl w:ilvl="${level}"><w:numFmt w:val="${format}"/></w:lvl>`,
  );
  return `<w:abstractNum w:abstractNumId="${format}">${levels.join("")}</w:abstractNum>
    <w:num w:numId="${format}"><w:abstractNumId w:val="${format}"/></w:num>`;
});
export const NUMBERING_XML = `<w:numbering xmlns:w="${WORD_NAMESPACE}">${LISTS.join("")}</w:numbering>`;

export class BodyRewriter {
  readonly #styles: Styles;
  readonly #numbering: Numbering;
  /** The levels of the list items above the next one. */
  #open: number[] = [];

  constructor(styles: Styles, numbering: Numbering) {
    this.#styles = styles;
    this.#numbering = numbering;
  }

  rewrite(parent: ParentNode): void {
    for (const element of childrenOf(parent)) {
      // Mammoth reads only the fallback beside it, and its paragraphs must not count twice.
      if (element.name === "mc:Choice" || isHidden(element)) element.children = [];
      else if (element.name === "w:p") this.#paragraph(element);
      else if (element.name === "w:tr") startLate(element);
      else if (/^m:oMath(?:Para)?$/.test(element.name)) writeOut(element);
      // A field's result, such as a cross-reference, is read if it stands in a plain container.
      else if (element.name === "w:fldSimple") element.name = "w:smartTag";
      this.rewrite(element);
    }
  }

  #paragraph(paragraph: Element): void {
    if (child(paragraph, "w:pPr", "w:rPr", "w:del")) return;
    const heading = this.#styles.headingLevel(paragraph);
    const item = this.#numbering.next(paragraph);
    const style = heading ? `Heading${heading}` : setting(paragraph, "w:pPr", "w:pStyle");
    const properties = new Element("w:pPr", {}, style ? [value("w:pStyle", style)] : []);
    let label = item?.label ?? "";
    if (item && !heading) {
      const number = /^(\d{1,9})[.)]$/.exec(label)?.[1];
      properties.children.push(this.#listProperties(item, number ? "decimal" : "bullet"));
      if (number) label = `${NUMBER_MARK}${number}${NUMBER_MARK}`;
    } else {
      this.#open = [];
    }
    const content = childrenOf(paragraph).filter(({ name }) => name !== "w:pPr");
    const isLabelled = label !== "" && content.length > 0;
    paragraph.children = [properties, ...(isLabelled ? [run(`${label} `)] : []), ...content];
  }

  /** A clause under a numbered heading is at the second level, but in no outer list. */
  #listProperties({ level }: ListItem, list: string): Element {
    this.#open = [...this.#open.filter((open) => open < level), level];
    const depth = Math.min(this.#open.length - 1, DEEPEST_LIST);
    return new Element("w:numPr", {}, [value("w:ilvl", String(depth)), value("w:numId", list)]);
  }
}

function isHidden(element: Element): boolean {
  const vanish = element.name === "w:r" ? child(element, "w:rPr", "w:vanish") : undefined;
  return vanish !== undefined && !/^(?:0|false|off)$/.test(vanish.attribs["w:val"] ?? "");
}

/** Gives a row the empty cells that it skips, so that the others stay under their headers. */
function startLate(row: Element): void {
  const skipped = Math.min(Number(setting(row, "w:trPr", "w:gridBefore")) || 0, MAX_COLUMNS);
  row.children.unshift(...Array.from({ length: skipped }, () => new Element("w:tc", {})));
}

function writeOut(equation: Element): void {
  const lines = equation.name === "m:oMath" ? [equation] : childrenOf(equation, "m:oMath");
  equation.children = [run(lines.map(equationText).join("; ") || "[equation]")];
  equation.name = "w:smartTag";
}

function value(name: string, text: string): Element {
  return new Element(name, { "w:val": text });
}

function run(text: string): Element {
  return new Element("w:r", {}, [new Element("w:t", {}, [new Text(text)])]);
}
