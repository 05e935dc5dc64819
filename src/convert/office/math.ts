import type { Element } from "domhandler";
import { child, childrenOf, textOf } from "./archive.js";

/** An equation on one line, as a person would type it: `(a+b)/2`, `x^2`. */
export function equationText(element: Element | undefined): string {
  if (!element) return "";
  const part = (name: string): string => equationText(child(element, `m:${name}`));
  const script = (mark: string, name: string): string => {
    const text = part(name);
    return text && mark + grouped(text);
  };
  const parts = (name: string): string[] => childrenOf(element, `m:${name}`).map(equationText);
  const setting = (name: string): string | undefined =>
    child(element, `${element.name}Pr`, `m:${name}`)?.attribs["m:val"];

  switch (element.name) {
    case "m:t":
      return textOf(element);
    case "w:del":
      return "";
    case "m:f":
      return `${grouped(part("num"))}/${grouped(part("den"))}`;
    case "m:sSup":
    case "m:sSub":
    case "m:sSubSup":
      return part("e") + script("_", "sub") + script("^", "sup");
    case "m:nary":
      return `${setting("chr") ?? "∫"}${script("_", "sub")}${script("^", "sup")} ${part("e")}`;
    case "m:rad":
      return `${part("deg")}√${grouped(part("e"))}`;
    case "m:d":
      return `${setting("begChr") ?? "("}${parts("e").join(", ")}${setting("endChr") ?? ")"}`;
    case "m:func":
      return `${part("fName")} ${part("e")}`;
    case "m:m":
      return `[${parts("mr").join("; ")}]`;
    case "m:mr":
    case "m:eqArr":
      return parts("e").join(", ");
    default:
      return childrenOf(element).map(equationText).join("");
  }
}

function grouped(text: string): string {
  return /^[\p{L}\p{N}.]*$/u.test(text) ? text : `(${text})`;
}
