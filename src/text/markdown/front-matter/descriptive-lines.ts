import type { Properties } from "../../../core/document.js";
import type { Block } from "./block.js";

/** Keys that steer a site generator or an editor, or that results already show. */
const SETTINGS = new Set(
  `title linktitle date updated updatedat lastmod lastmodifiedat publishdate expirydate created
  modified draft published publish unlisted hidden headless sitemap robots noindex search
  layout template type theme weight order position rank id uid uuid slug url permalink canonical
  canonicalurl parent grandparent haschildren next prev previous toc comments math mermaid outputs
  lang language locale icon image images cover banner thumbnail logo color css cssclass cssclasses
  class classes style styles scripts js cspell spelling currentstep stepindicator hide`.split(
    /\s+/,
  ),
);
const SETTING_FAMILIES =
  /^(?:redirect|(?:displayed_?)?sidebar|side_?nav|sub_?nav|nav(?:igation)?(?![a-z])|menu|toc[_-]|pagination|breadcrumb|(?:hide|show|og|twitter)[_-]|custom_edit|eleventy)/i;
const KEY = /^([ \t]*)["']?([\p{L}\p{N}_][^:="'\n]{0,99})["']?[ \t]{0,99}(?::(?:\s|$)|=)/u;

/**
 * The block with only the lines that describe the page, such as its owner, each where it was. They
 * can then be quoted like any other text.
 */
export function descriptiveLines(block: Block, properties: Properties): string {
  const descriptive = new Map(Object.entries(properties).filter(isDescriptive));
  let field: { indent: number; value: string } | undefined;

  return block.source
    .split("\n")
    .map((line) => {
      if (!line.trim()) return "";
      if (!field || !continues(line, field.indent, block.language)) {
        const [, indent = "", key = ""] = KEY.exec(line) ?? [];
        const value = descriptive.get(key.trim());
        field = value ? { indent: indent.length, value: String(value) } : undefined;
      }
      if (!field) return "";
      return field.value.includes("#") ? line : line.replace(/(?:^|\s)#.*/, "").trimEnd();
    })
    .join("\n");
}

function isDescriptive([key, value]: [string, string | string[]]): boolean {
  const name = key.toLowerCase().replace(/[_ -]/g, "");
  // Hugo's aliases are old addresses, and Obsidian's are other names.
  if (name === "aliases") return ![value].flat().every((alias) => /^\.{0,2}\//.test(alias));
  return !SETTINGS.has(name) && !SETTING_FAMILIES.test(key);
}

function continues(line: string, indent: number, language: Block["language"]): boolean {
  if (language === "TOML") return !line.includes("=") && !/^\s*\[/.test(line);
  return line.search(/\S/) > indent || /^\s*(?:[\]#]|- )/.test(line);
}
