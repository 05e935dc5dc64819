import { type Document, Element } from "domhandler";
import { DomUtils } from "htmlparser2";
import { child, childrenOf, descendants } from "./archive.js";

export const WORD_NAMESPACE = "http://schemas.openxmlformats.org/wordprocessingml/2006/main";
const MAX_INHERITANCE = 20;

/** Word keeps a setting in the `w:val` of an element of its own. */
export function setting(parent: Element | undefined, ...path: string[]): string | undefined {
  return child(parent, ...path)?.attribs["w:val"];
}

/** What a paragraph takes from its style, and from the styles that this one is based on. */
export class Styles {
  readonly #styles: Map<string | undefined, Element>;

  constructor(part: Document) {
    const styles = descendants(part, "w:style");
    this.#styles = new Map(styles.map((style) => [style.attribs["w:styleId"] ?? "", style]));
  }

  /** The part with only what Mammoth reads. The rest is often larger than the document. */
  namesXml(): string {
    const styles = [...this.#styles.values()].map(
      (style) => new Element(style.name, style.attribs, childrenOf(style, "w:name")),
    );
    const root = new Element("w:styles", { "xmlns:w": WORD_NAMESPACE }, styles);
    return DomUtils.getOuterHTML(root, { xmlMode: true });
  }

  /** The paragraph's style comes first. */
  chainOf(paragraph: Element): Element[] {
    const chain: Element[] = [];
    let style = this.#styles.get(setting(paragraph, "w:pPr", "w:pStyle"));
    while (style && chain.length < MAX_INHERITANCE) {
      chain.push(style);
      style = this.#styles.get(setting(style, "w:basedOn"));
    }
    return chain;
  }

  property(paragraph: Element, ...path: string[]): string | undefined {
    const owners = [paragraph, ...this.chainOf(paragraph)];
    return owners.map((owner) => setting(owner, "w:pPr", ...path)).find(Boolean);
  }

  /** From 1. A company's own heading styles have an outline level, whatever they are called. */
  headingLevel(paragraph: Element): number | undefined {
    const name = setting(this.chainOf(paragraph)[0], "w:name") ?? "";
    if (/^(?:sub)?title$/i.test(name)) return undefined;
    const id = setting(paragraph, "w:pPr", "w:pStyle") ?? "";
    const builtIn = /^heading ?([1-9])$/i.exec(name || id)?.[1];
    const level = Number(builtIn ?? Number(this.property(paragraph, "w:outlineLvl")) + 1);
    return level <= 9 ? Math.min(level, 6) : undefined;
  }
}
