/** Draws a page's sanitised nodes with our own components. No string becomes markup here. */
import { type ComponentChildren, h } from "preact";
import { useContext, useMemo } from "preact/hooks";
import { Code } from "../parts/small.js";
import { Picture, ScrollingTable } from "./elements.js";
import type { LineRange } from "./fingerprint.js";
import { PageContext, PageLink, Wikilink } from "./links.js";
import { toSafeNodes } from "./sanitise.js";

export interface Options {
  /** The lines to show as cited. */
  cited?: LineRange[];
  /** Turns a stretch of text into nodes, to mark words in it. */
  decorate?(text: string, isCode: boolean): ComponentChildren;
  /** Part of a page: its headings are not the view's, and it is no target for links. */
  isExcerpt?: boolean;
}

const COPIED = ["align", "colspan", "open", "rowspan", "start", "title"];
const SMALLEST = "p, li, tr, dt, dd, h1, h2, h3, h4, h5, h6, summary, caption, figcaption, div";

export function Excerpt({
  markdown,
  ...options
}: { markdown: string } & Pick<Options, "decorate" | "cited">) {
  const { references } = useContext(PageContext);
  const nodes = useMemo(() => toSafeNodes(markdown, { references }), [markdown, references]);
  return <div class="markdown">{drawChildren(nodes, { ...options, isExcerpt: true })}</div>;
}

export function drawChildren(parent: Node, options: Options): ComponentChildren[] {
  return Array.from(parent.childNodes, (node) => {
    if (node instanceof Element) return draw(node, options);
    const text = node.textContent ?? "";
    return options.decorate?.(text, Boolean(node.parentElement?.closest("code, a"))) ?? text;
  });
}

function draw(element: Element, options: Options): ComponentChildren {
  const tag = element.localName;
  const get = (name: string): string | null => element.getAttribute(name);
  if (tag === "pre") return drawCode(element, options);
  if (tag === "img") {
    const facts = { src: get("src"), alt: get("alt"), kind: get("data-kind") };
    return <Picture {...facts} isInLink={Boolean(element.closest("a[href]"))} />;
  }
  if (tag === "input") {
    const isDone = element.hasAttribute("checked");
    const label = isDone ? "Done" : "Not done";
    const box = <input type="checkbox" checked={isDone} disabled aria-label={label} />;
    return get("type") === "checkbox" && box;
  }

  const children = drawChildren(element, options);
  const id = options.isExcerpt ? undefined : (get("id") ?? get("name") ?? undefined);
  const [href, wikilink, alert] = [get("href"), get("data-wikilink"), get("data-alert")];
  if (wikilink) return <Wikilink inner={wikilink}>{children}</Wikilink>;
  if (tag === "a") {
    const hasContent = element.textContent?.trim() || element.querySelector("img");
    return (
      <span id={id}>
        {href && hasContent ? <PageLink href={href}>{children}</PageLink> : children}
      </span>
    );
  }
  if (alert) {
    return (
      <div class="alert" data-alert={alert} role="note">
        <p class="alert-title">{get("title")}</p>
        {children}
      </div>
    );
  }

  const isCited = options.cited?.some((range) => holdsCited(element, range));
  const props = {
    ...Object.fromEntries(COPIED.map((name) => [name, get(name) ?? undefined])),
    id,
    // Preact reads an empty string as false.
    open: element.hasAttribute("open") || (tag === "details" && options.isExcerpt) || undefined,
    class: isCited ? "cited" : element.hasAttribute("data-footnote") ? "footnote" : undefined,
  };
  if (tag === "table") return <ScrollingTable>{h("table", props, children)}</ScrollingTable>;
  if (/^h\d$/.test(tag) && options.isExcerpt) return <p class="subheading">{children}</p>;
  if (tag === "th" && !element.textContent?.trim()) return h("td", props, children);
  return h(tag, props, children.length > 0 ? children : undefined);
}

/** True of the smallest blocks that hold a cited line. */
function holdsCited(element: Element, [from, to]: LineRange): boolean {
  const first = Number(element.getAttribute("data-line"));
  if (!first || first > to || !element.matches(SMALLEST)) return false;
  const inner = element.matches("tr") ? null : element.querySelector("[data-line]");
  const ownLast = Number(element.getAttribute("data-last")) || first + linesIn(element) - 1;
  const last = inner ? Number(inner.getAttribute("data-line")) - 1 : ownLast;
  return last >= first && last >= from;
}

function linesIn(element: Element): number {
  return (element.textContent ?? "").split("\n").length;
}

function drawCode(pre: Element, { cited, decorate }: Options): ComponentChildren {
  for (const lineBreak of pre.querySelectorAll("br")) lineBreak.replaceWith("\n");
  const text = pre.textContent ?? "";
  const lines = text.split(/(?<=\n)/);
  const top = Number(pre.getAttribute("data-line"));
  const range = cited?.find(([first, last]) => last >= top && first < top + lines.length);
  const [from, to] = range ? [Math.max(0, range[0] - top), range[1] - top + 1] : [0, 0];
  const isCited = top > 0 && to > 0 && from < lines.length;
  return (
    <Code text={text} language={pre.getAttribute("data-language")}>
      {isCited ? (
        <>
          {lines.slice(0, from).join("")}
          <span class="cited">{lines.slice(from, to).join("")}</span>
          {lines.slice(to).join("")}
        </>
      ) : (
        decorate?.(text, true)
      )}
    </Code>
  );
}

/** Cuts a text at a pattern with one group, and makes a node of each match. */
export function splitAt(
  text: string,
  pattern: RegExp,
  toNode: (match: string) => ComponentChildren,
): ComponentChildren {
  return text.split(pattern).map((part, index) => (index % 2 ? toNode(part) : part));
}
