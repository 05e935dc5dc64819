import type { Document, Properties } from "../core/document.js";
import { isoDate } from "./dates.js";

const OUTDATED =
  /^[\W_\d]*(drafts?|deprecated|archived?|archives|obsolete|outdated|superseded)[\W_]*$/i;
const YES = /^(true|yes|y|on|1)$/i;
const NO = /^\W*(false|no|n|off|0|none|never|nothing|not( \w+)?|nil|null|n\/?a|tb[ad]|)\W*$/i;
const STATUS_KEY = /^(status|state|stage|lifecycle)$/i;

/** A document's other names. Hugo's aliases are old addresses, which name it too. */
export function aliasesIn(properties: Properties): string[] {
  return Object.entries(properties).flatMap(([key, value]) =>
    /^alias(es)?$/i.test(key) ? value : [],
  );
}

/** Old addresses that Jekyll's plugin redirects. Links still use them, and nobody searches by them. */
export function redirectsIn(properties: Properties): string[] {
  return [properties.redirect_from ?? []].flat();
}

/** What the last part of an id says, if the id is a path. `README` and `index` say nothing. */
export function fileNameOf(id: string): string {
  const name = /([^/]+)\.[a-z]\w{0,7}$/i.exec(id.slice(-300))?.[1] ?? "";
  const plain = name.replace(/(\.(html|md))+$| [0-9a-f]{32}$/i, "");
  return /^(readme|_?index)$/i.test(plain) ? "" : plain;
}

/** Whether its connector, a tag, a property or a folder calls it a draft, deprecated or archived. */
export function isOutdated(document: Document): boolean {
  const { outdated, tags = [], path = [], properties = {} } = document;
  const marks = Object.entries(properties).flatMap(([key, value]) => {
    const text = [value].flat().join(" ");
    if (STATUS_KEY.test(key)) return text.split(/\s/, 1);
    if (/^published$/i.test(key)) return /^(false|no|off)$/i.test(text) ? "draft" : [];
    if (YES.test(text)) return key;
    // These may also say when, why or by what. Others, such as Hugo's `archives`, only sort pages.
    const isToCome = (isoDate(text) ?? "") > new Date().toISOString();
    const state = /^(deprecated|archived|obsolete|outdated|superseded)([_ -]?by)?$/i.exec(key)?.[1];
    return state && !NO.test(text) && !isToCome ? state : [];
  });
  return outdated === true || [...tags, ...path, ...marks].some((mark) => OUTDATED.test(mark));
}
