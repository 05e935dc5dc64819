import type { Element } from "domhandler";
import { asLine } from "../../text/markdown/writing.js";
import { type ConvertedFile, joinSections } from "../converted-file.js";
import {
  authorOf,
  checkContainer,
  child,
  childrenOf,
  descendants,
  type Parts,
  parsePart,
  relatedPart,
  relationshipsOf,
  xmlParts,
} from "./archive.js";
import { plainText, roleOf, Slide, shapesOf } from "./pptx-slide.js";

const MAX_XML_MEGABYTES = 50;

/** A heading for each slide, with its text and then its speaker notes. */
export function convertPptx(bytes: Uint8Array, url: string): ConvertedFile {
  checkContainer(bytes, ".pptx");
  const parts = xmlParts(bytes, MAX_XML_MEGABYTES);
  const main = relatedPart(parts, "officeDocument") ?? "ppt/presentation.xml";
  const presentation = childrenOf(parsePart(parts, main))[0];
  if (presentation?.name !== "p:presentation") throw new Error("it holds no presentation");
  const relationships = relationshipsOf(parts, main);

  let title: string | undefined;
  const ids = childrenOf(child(presentation, "p:sldIdLst"));
  const sections = ids.flatMap(({ attribs }, index) => {
    const path = relationships.get(attribs["r:id"])?.target ?? "";
    const root = child(parsePart(parts, path), "p:sld");
    if (!root) throw new Error(`slide ${index + 1} is missing`);
    if (/^(?:0|false)$/.test(root.attribs.show ?? "")) return [];

    const shapes = shapesOf(child(root, "p:cSld", "p:spTree"));
    const heading = shapes.find((shape) => /^(?:title|ctrTitle)$/.test(roleOf(shape) ?? ""));
    const name = plainText(heading).replace(/\s+/g, " ").trim();
    // The title of an ordinary slide, such as "Agenda", is not that of the deck.
    if (index === 0 && heading && roleOf(heading) === "ctrTitle") title = name || undefined;
    const slide = new Slide(parts, path);
    const body = shapes.filter((shape) => shape !== heading).map((shape) => slide.markdown(shape));
    const blocks = [...body, notesOf(parts, path)].filter(Boolean);
    if (!name && blocks.length === 0) return [];

    const label = [`Slide ${index + 1}`, name].filter(Boolean).join(": ");
    const markdown = [`## ${asLine(label)}`, ...blocks].join("\n\n");
    return { markdown, url: `${url}#slide=${index + 1}` };
  });
  return { title, author: authorOf(parts), ...joinSections(sections) };
}

function notesOf(parts: Parts, slide: string): string {
  const shapes: Element[] = descendants(
    parsePart(parts, relatedPart(parts, "notesSlide", slide)),
    "p:sp",
  );
  const notes = plainText(shapes.find((shape) => roleOf(shape) === "body"));
  const lines = notes.split("\n").map(asLine).filter(Boolean);
  return lines.length > 0 ? `Speaker notes: ${lines.join("\n\n")}` : "";
}
