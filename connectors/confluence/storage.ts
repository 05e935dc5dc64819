import { type CheerioAPI, load } from "cheerio";
import { htmlToMarkdown } from "../../src/convert/html/to-markdown.js";
import { PROPERTIES_MARK } from "./properties.js";

/** The display name for an account id (Cloud) or a user key (Data Center). */
export type NameLookup = (id: string) => Promise<string | undefined>;

type Selection = ReturnType<ReturnType<CheerioAPI["root"]>["contents"]>;
type Node = Selection[number];
type Element = Extract<Node, { attribs: unknown }>;

const VOID_TAGS = new Set(["br", "col", "hr", "img", "input", "wbr"]);

/** Bookkeeping, and hints that only the editor shows. */
const UNSEEN = new Set([
  "ac:adf-attribute",
  "ac:adf-parameter",
  "ac:default-parameter",
  "ac:parameter",
  "ac:placeholder",
  "ac:task-id",
  "ac:task-status",
  "ac:task-uuid",
]);

const BLOCKS = new Set(["ac:adf-content", "ac:caption", "ac:layout-cell", "ac:rich-text-body"]);
const TITLED_MACROS = new Set([
  "info",
  "note",
  "tip",
  "warning",
  "panel",
  "expand",
  "ui-expand",
  "ui-tab",
]);
const FILE_MACROS = new Set([
  "view-file",
  "viewpdf",
  "viewdoc",
  "viewxls",
  "viewppt",
  "multimedia",
]);
/** Their plain-text body is markup or a program, not what the reader sees. */
const SOURCE_MACROS = new Set(["style", "css-stylesheet", "script", "sql", "sql-query"]);

/** Ticks and crosses carry meaning in tables, and older ones come with no character. */
const EMOTICONS = new Map([
  ["tick", "✅"],
  ["cross", "❌"],
  ["plus", "➕"],
  ["minus", "➖"],
  ["warning", "⚠️"],
  ["question", "❓"],
  ["thumbs-up", "👍"],
  ["thumbs-down", "👎"],
]);

export function parseStorage(storage: string): CheerioAPI {
  // Neither XML (it has HTML's entities) nor HTML (it has CDATA and self-closing tags).
  return load(storage, {
    xml: { xmlMode: false, decodeEntities: true, recognizeCDATA: true, recognizeSelfClosing: true },
  });
}

export async function storageToMarkdown(storage: string, nameOf: NameLookup): Promise<string> {
  return htmlToMarkdown(await storageToHtml(parseStorage(storage), nameOf));
}

export async function storageToHtml($: CheerioAPI, nameOf: NameLookup): Promise<string> {
  const names = new Map<string, string | undefined>();
  for (const id of new Set($("ri\\:user").toArray().map(userId))) {
    if (id) names.set(id, await nameOf(id));
  }
  return new StorageHtml($, names).of($.root().contents().toArray());
}

/** Writes storage format as plain HTML. */
class StorageHtml {
  readonly #$: CheerioAPI;
  readonly #names: Map<string, string | undefined>;

  constructor($: CheerioAPI, names: Map<string, string | undefined>) {
    this.#$ = $;
    this.#names = names;
  }

  of(nodes: Node[] = []): string {
    return nodes.map((node) => this.#node(node)).join("");
  }

  #node(node: Node): string {
    if (node.nodeType === 3) return escaped(node.data);
    if ("attribs" in node) return this.#element(node);
    return "children" in node ? this.of(node.children) : "";
  }

  #element(element: Element): string {
    const { name, attribs, children } = element;
    switch (name) {
      case "ac:structured-macro":
      case "ac:macro":
        return this.#macro(element);
      case "ac:link":
        return this.#link(element);
      case "ac:image":
        return this.#image(element);
      case "ac:emoticon":
        return escaped(emoticon(element));
      case "ac:task-list":
        return `<ul>${this.of(children)}</ul>`;
      case "ac:task":
        return this.#task(element);
      case "ac:adf-extension":
        return this.#extension(element);
      case "time":
        return attribs.datetime ? escaped(attribs.datetime) : this.of(children);
    }
    if (UNSEEN.has(name)) return "";
    if (BLOCKS.has(name)) return `<div>${this.of(children)}</div>`;
    if (name.startsWith("ri:")) return escaped(this.#resourceName(element));
    if (name.includes(":")) return this.of(children);

    const attributes = Object.entries(attribs).map(([key, value]) => ` ${key}="${escaped(value)}"`);
    const start = `<${name}${attributes.join("")}>`;
    return VOID_TAGS.has(name) ? start : `${start}${this.of(children)}</${name}>`;
  }

  #macro(macro: Element): string {
    const name = macro.attribs["ac:name"] ?? "";
    const parameter = (key: string): string => this.#parameter(macro, key);
    const plain = escaped(this.#text(child(macro, "ac:plain-text-body")));
    const rich = child(macro, "ac:rich-text-body");
    const body = rich ? this.#element(rich) : "";

    if (name === "code" || name === "noformat") {
      return caption(parameter("title")) + codeBlock(plain, parameter("language"));
    }
    if (TITLED_MACROS.has(name)) return caption(parameter("title")) + body;
    if (name === "details") return `<div ${PROPERTIES_MARK}>${body}</div>`;
    if (name === "status") return apart(macro, parameter("title"));
    if (name === "jira") return apart(macro, parameter("key"));
    if (name === "include" || name === "excerpt-include") {
      // Named and not inlined, as the other page has its own permissions.
      const target = parameter("");
      return target && `<p>Included page: ${target}</p>`;
    }
    if (FILE_MACROS.has(name)) return apart(macro, parameter("name"));
    if (name === "drawio" || name === "gliffy") {
      return `<p>${parameter("diagramName") || parameter("name")}</p>`;
    }
    if (/math|latex/.test(name)) {
      const formula = plain || parameter("body");
      if (formula)
        return /inline/.test(name) ? `<code>${formula}</code>` : codeBlock(formula, "math");
    }
    if (SOURCE_MACROS.has(name)) return "";
    if (name === "html") return `<div>${this.#text(child(macro, "ac:plain-text-body"))}</div>`;
    return body + (plain.trim().includes("\n") ? codeBlock(plain, "") : apart(macro, plain.trim()));
  }

  #parameter(macro: Element, key: string): string {
    const parameter = elements(macro).find(({ name, attribs }) => {
      if (name === "ac:default-parameter") return key === "";
      return name === "ac:parameter" && (attribs["ac:name"] ?? "") === key;
    });
    return this.of(parameter?.children).trim();
  }

  /** A link names its target by title, which makes no reliable address, so only its text stays. */
  #link(link: Element): string {
    const body = child(link, "ac:link-body") ?? child(link, "ac:plain-text-link-body");
    const text = this.of(body?.children);
    if (text.trim()) return text;
    const target = elements(link).find(({ name }) => name.startsWith("ri:"));
    return escaped(target ? this.#resourceName(target) : (link.attribs["ac:anchor"] ?? ""));
  }

  #resourceName(resource: Element): string {
    const { name, attribs } = resource;
    if (name === "ri:user") {
      return `@${this.#names.get(userId(resource)) ?? attribs["ri:username"] ?? "someone"}`;
    }
    const keys = ["ri:content-title", "ri:filename", "ri:value", "ri:space-key"];
    return keys.map((key) => attribs[key]).find(Boolean) ?? "";
  }

  #image(image: Element): string {
    const alt = image.attribs["ac:alt"] ?? image.attribs["ac:title"] ?? "";
    const legend = child(image, "ac:caption");
    // The editor fills in the file's name where the author gave no description.
    const describes =
      !/\.(png|jpe?g|gif|svg|webp)$/i.test(alt) && alt !== this.#text(legend).trim();
    return (describes && alt ? ` ${escaped(alt)} ` : "") + (legend ? this.#element(legend) : "");
  }

  #task(task: Element): string {
    const checked = this.#text(child(task, "ac:task-status")).trim() === "complete";
    return `<li><input type="checkbox"${checked ? " checked" : ""}>${this.of(task.children).trim()}</li>`;
  }

  /** The text is there twice: as content, and as a rendering for older editors. */
  #extension(extension: Element): string {
    const content = this.of(elements(extension).filter(({ name }) => name !== "ac:adf-fallback"));
    return content.trim() ? content : this.of(child(extension, "ac:adf-fallback")?.children);
  }

  #text(element: Element | undefined): string {
    return element ? this.#$(element).text() : "";
  }
}

function elements(parent: Element): Element[] {
  return parent.children.filter((node) => "attribs" in node);
}

function child(parent: Element, name: string): Element | undefined {
  return elements(parent).find((element) => element.name === name);
}

function userId({ attribs }: Element): string {
  return attribs["ri:account-id"] ?? attribs["ri:userkey"] ?? "";
}

function emoticon({ attribs }: Element): string {
  const fallback = attribs["ac:emoji-fallback"] ?? "";
  if (fallback && !fallback.startsWith(":")) return fallback;
  return EMOTICONS.get(attribs["ac:name"] ?? "") ?? fallback;
}

/** Confluence draws these in a box, so authors leave no space between them and the next word. */
function apart({ prev, next }: Element, html: string): string {
  const before = prev?.nodeType === 3 && /[([]$/.test(prev.data) ? "" : " ";
  const after = next?.nodeType === 3 && /^[.,;:!?)\]]/.test(next.data) ? "" : " ";
  return html && before + html + after;
}

function caption(html: string): string {
  return html && `<p><strong>${html}</strong></p>`;
}

function codeBlock(html: string, language: string): string {
  const attribute = /^[\w#+-]+$/.test(language) ? ` class="language-${language}"` : "";
  return html.trim() && `<pre><code${attribute}>${html}</code></pre>`;
}

function escaped(text: string): string {
  return text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}
