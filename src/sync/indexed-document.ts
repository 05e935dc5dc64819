import { documentName } from "../core/document.js";
import { fingerprint } from "../core/hash.js";
import { canRead, type ScriptSupport } from "../core/scripts.js";
import { placeOf, shownPath } from "../store/place.js";
import type { IndexedDocument, PassageRecord, StoredDocument, StoredEntry } from "../store/rows.js";
import { abbreviationsIn, definitionTerm } from "../text/abbreviations.js";
import { linkTerms } from "../text/addresses.js";
import { type Chunk, chunk, type TokenBudget } from "../text/chunk.js";
import { languagesOf, languageTerms } from "../text/languages.js";
import { aliasesIn, fileNameOf, redirectsIn } from "../text/metadata.js";
import { amountsOf } from "../text/page-languages.js";
import { ownText, packed, phrasesOf, sketchOf } from "../text/phrases.js";
import { termsOf } from "../text/terms.js";

/** A record that this version has no text, so that it is not fetched again. */
export function skippedDocument(entry: StoredEntry, reason: string): IndexedDocument {
  return {
    document: documentName(entry.rule.source, entry.id),
    entry: { ...entry, skipped: reason },
    title: "",
    url: "",
    markdown: "",
    anchors: [],
    tags: [],
    updatedAt: new Date(0).toISOString(),
    terms: "",
    aliases: [],
    languages: {},
    targets: [],
    sketch: "",
    passages: [],
  };
}

/** Cuts a document into passages, and derives the terms by which it and they are found. */
export function toIndexedDocument(
  stored: StoredDocument,
  budget: TokenBudget,
  scripts: ScriptSupport,
): IndexedDocument {
  const { title, markdown, anchors, tags, properties = {} } = stored;
  const chunks = chunk(title, markdown, budget, stored.frontMatterLines);
  const text = textOf(chunks);
  const languages = languagesOf(text);
  const termsOfLines = lineAnalyser();
  const analyse = (words: string): string[] => [
    ...termsOfLines(words),
    ...languageTerms(languages, words),
  ];
  const aliases = aliasesIn(properties);
  // Kept out of what is embedded, so that a moved page keeps its vectors.
  const nameTerms = newTerms(
    analyse([...shownPath(placeOf(stored)), fileNameOf(stored.entry.id), ...aliases].join("\n")),
    analyse(title),
  );

  let anchor = -1;
  const passages = chunks.map(({ anchorLine, links, ...passage }): PassageRecord => {
    while ((anchors[anchor + 1]?.line ?? Infinity) <= anchorLine) anchor++;
    const terms = analyse(passage.indexed);
    const further = [
      ...nameTerms,
      ...links.flatMap(linkTerms),
      ...definitionTerms(passage.indexed),
    ];
    return {
      ...passage,
      ...(aliases.length > 0 && { aliases }),
      url: anchors[anchor]?.url ?? stored.url,
      hash: fingerprint(passage.indexed),
      // An outdated copy must not take the place of the current one.
      body: bodyFingerprint(passage.text) + (stored.outdated ? " outdated" : ""),
      terms: [...terms, ...newTerms(further, terms)].join(" "),
      readable: canRead(scripts, passage.indexed),
    };
  });

  // Front matter is among the passages already.
  const facts = stored.frontMatterLines ? [] : Object.entries(properties).flat(2);
  const terms = analyse([title, ...tags, ...facts, text].join("\n"));
  const targets = [...chunks.flatMap(({ links }) => links), ...(stored.links ?? [])];
  return {
    ...stored,
    terms: [...nameTerms, ...terms].join(" "),
    aliases: [...aliases, ...redirectsIn(properties)],
    languages: amountsOf(chunks.map(({ indexed }) => indexed)),
    targets: [...new Set(targets)],
    sketch: packed(sketchOf(phrasesOf(ownText(stored)))),
    passages,
  };
}

/** `termsOf`, once for each line: a page's lines are analysed for their passage and for the page. */
function lineAnalyser(): (text: string) => string[] {
  const known = new Map<string, string[]>();
  return (text) => {
    const terms: string[] = [];
    for (const line of text.split("\n")) {
      const found = known.get(line) ?? termsOf(line);
      known.set(line, found);
      for (const term of found) terms.push(term);
    }
    return terms;
  };
}

/** All that is shown of a page, with each heading once. */
function textOf(chunks: Chunk[]): string {
  const parts = chunks.map(({ headings, indexed }, index) => {
    const before = chunks[index - 1]?.headings ?? [];
    const opened = headings.filter((heading, depth) => heading !== before[depth]);
    return [...opened, ...indexed.split("\n").slice(1)].join("\n");
  });
  return parts.join("\n");
}

function newTerms(terms: string[], known: string[]): string[] {
  const seen = new Set(known);
  return [...new Set(terms)].filter((term) => !seen.has(term));
}

function definitionTerms(text: string): string[] {
  return abbreviationsIn(text).flatMap(({ short, long }) => [short, long].map(definitionTerm));
}

/** A few words, such as "Not supported.", say different things under different headings. */
function bodyFingerprint(text: string): string {
  const body = text.replace(/^(?:#{1,6} .*\n+)+/, "");
  return fingerprint((body.length < 60 ? text : body).replace(/\s+/g, " ").trim());
}
