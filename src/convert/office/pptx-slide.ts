import type { Element } from "domhandler";
import { asCell, asLine, asLink, asTable } from "../../text/markdown/writing.js";
import {
  child,
  childrenOf,
  descendants,
  type Parts,
  parsePart,
  type Relationship,
  relationshipsOf,
  textOf,
} from "./archive.js";
import { equationText } from "./math.js";

/** The date, footer and number that every slide repeats. */
const REPEATED = /^(?:dt|ftr|sldNum)$/;

/** In the order in which PowerPoint reads them aloud, with groups opened. */
export function shapesOf(group: Element | undefined): Element[] {
  return childrenOf(group).flatMap((shape) => {
    if (/^(?:1|true)$/.test(child(childrenOf(shape)[0], "p:cNvPr")?.attribs.hidden ?? ""))
      return [];
    if (shape.name === "p:grpSp") return shapesOf(shape);
    if (shape.name === "mc:AlternateContent") return shapesOf(childrenOf(shape)[0]);
    return REPEATED.test(roleOf(shape) ?? "") ? [] : [shape];
  });
}

/** Which of the layout's placeholders a shape fills, if any. */
export function roleOf(shape: Element): string | undefined {
  const placeholder = child(childrenOf(shape)[0], "p:nvPr", "p:ph");
  return placeholder && (placeholder.attribs.type ?? "body");
}

/** A line for each paragraph. */
export function plainText(element: Element | undefined): string {
  const paragraphs = descendants(element, "a:p");
  return paragraphs.map((paragraph) => childrenOf(paragraph).map(runText).join("")).join("\n");
}

function runText(run: Element): string {
  if (run.name === "a:br") return " ";
  return run.name === "a14:m" ? equationText(run) : textOf(child(run, "a:t"));
}

export class Slide {
  readonly #parts: Parts;
  readonly #relationships: Map<string | undefined, Relationship>;

  constructor(parts: Parts, path: string) {
    this.#parts = parts;
    this.#relationships = relationshipsOf(parts, path);
  }

  markdown(shape: Element): string {
    if (shape.name === "p:sp") return this.#text(shape);
    const content = childrenOf(child(shape, "a:graphic", "a:graphicData"))[0];
    if (content?.name === "a:tbl") return table(content);
    if (content?.name === "c:chart") return chart(this.#part(content.attribs["r:id"]));
    if (content?.name === "dgm:relIds") return diagram(this.#part(content.attribs["r:dm"]));
    const description = child(shape, "p:nvPicPr", "p:cNvPr")?.attribs.descr ?? "";
    return /\.\w{3,4}$/.test(description) ? "" : asLine(description);
  }

  #part(id: string | undefined): Element | undefined {
    return childrenOf(parsePart(this.#parts, this.#relationships.get(id)?.target))[0];
  }

  #text(shape: Element): string {
    const lines: string[] = [];
    /** The number of the last item at each open level, or 0 for a bullet. */
    let counts: number[] = [];
    for (const paragraph of descendants(shape, "a:p")) {
      const text = this.#paragraph(paragraph);
      if (!text) continue;
      const properties = child(paragraph, "a:pPr");
      const numbering = child(properties, "a:buAutoNum");
      const hasBullet = child(properties, "a:buChar") || roleOf(shape) === "body";
      if (child(properties, "a:buNone") || !(numbering || hasBullet)) {
        lines.push(`\n${text}\n`);
        counts = [];
        continue;
      }
      const level = Math.min(Number(properties?.attribs.lvl) || 0, counts.length);
      const previous = counts[level] || Number(numbering?.attribs.startAt ?? 1) - 1;
      counts = [...counts.slice(0, level), numbering ? previous + 1 : 0];
      const markers = counts.map((count) => (count ? `${count}. ` : "- "));
      const marker = markers.pop();
      lines.push(`${" ".repeat(markers.join("").length)}${marker}${text}`);
    }
    return lines.join("\n").replaceAll("\n\n\n", "\n\n").trim();
  }

  #paragraph(paragraph: Element): string {
    const runs = childrenOf(paragraph);
    const ids = runs.map((run) => child(run, "a:rPr", "a:hlinkClick")?.attribs["r:id"]);
    const links = [...new Set(ids)].map((id) => this.#relationships.get(id));
    const urls = links.flatMap((link) => (link?.type === "hyperlink" ? link.target : []));
    const text = asLine(runs.map(runText).join(""));
    // Editors split a sentence into runs anywhere, so its links follow it.
    return [text, ...urls.map((url) => `(${asLink("link", url)})`)].join(" ").trim();
  }
}

function table(element: Element): string {
  const grid: string[][] = [];
  for (const row of childrenOf(element, "a:tr")) {
    // A label that spans rows is repeated in each, because a row may be quoted on its own.
    const cells = childrenOf(row, "a:tc").map((cell, column) =>
      cell.attribs.vMerge ? (grid.at(-1)?.[column] ?? "") : asCell(plainText(cell)),
    );
    grid.push(cells);
  }
  return asTable(grid);
}

/** Its title, and its figures as a table with a row for each category. */
function chart(space: Element | undefined): string {
  const series = descendants(space, "c:ser");
  const columns = [pointsOf(series[0], "c:cat"), ...series.map((one) => pointsOf(one, "c:val"))];
  const header = ["", ...series.map((one) => pointsOf(one, "c:tx").get("0") ?? "")];
  const places = new Set(columns.flatMap((points) => [...points.keys()]));
  const rows = [...places].map((place) => columns.map((points) => points.get(place) ?? ""));
  const title = asLine(plainText(child(space, "c:chart", "c:title")));
  return [title, rows.length > 0 && asTable([header, ...rows])].filter(Boolean).join("\n\n");
}

function pointsOf(series: Element | undefined, name: string): Map<string | undefined, string> {
  const points = descendants(child(series, name), "c:pt");
  return new Map(points.map((point) => [point.attribs.idx, asCell(textOf(point))]));
}

/** SmartArt, as a list of its boxes. */
function diagram(data: Element | undefined): string {
  const boxes = plainText(data).split("\n").map(asLine).filter(Boolean);
  return boxes.map((box) => `- ${box}`).join("\n");
}
