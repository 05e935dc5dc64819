import type { Config, Source } from "../config/config.js";
import { canonicalAccess } from "../core/access.js";
import { type Document, documentName, type Entry, withUnixNewlines } from "../core/document.js";
import { KbError, UnindexableError } from "../core/errors.js";
import { fingerprint } from "../core/hash.js";
import { canRead, type ScriptSupport } from "../core/scripts.js";
import type { IndexedDocument, StoredDocument, StoredEntry } from "../store/rows.js";
import { chunk, type TokenBudget } from "../text/chunk.js";
import { plainText } from "../text/plain-text.js";
import { termsOf } from "../text/terms.js";

const MAX_DOCUMENT_CHARACTERS = 10_000_000;

/** Adds the source's `readers` to a connector's entry. */
export function toStoredEntry(config: Config, source: Source, entry: Entry): StoredEntry {
  const { id, version, access, ancestors, warning } = entry;
  if (typeof id !== "string" || typeof version !== "string" || !access?.every?.(Array.isArray)) {
    throw new KbError(
      `The ${source.type} connector must give each entry an id, version and access.`,
    );
  }
  const { readers } = source;
  const levels = Array.isArray(readers) ? [readers, ...access] : access;
  const rule = {
    source: source.name,
    access: canonicalAccess(levels),
    inherited: readers === "inherit",
  };
  const settings = `${source.type}${config.maskSecrets ? "" : " unmasked"}`;
  return { id, version, access, ancestors, warning, rule, settings };
}

/** A fetched document as it is stored: checked, with its secrets masked. */
export async function toStoredDocument(
  config: Config,
  source: Source,
  fetched: Document,
): Promise<StoredDocument> {
  const { url, anchors = [], tags = [], updatedAt } = fetched;
  const texts = [fetched.title, url, fetched.markdown];
  if (texts.some((text) => typeof text !== "string") || Number.isNaN(Date.parse(updatedAt))) {
    throw new KbError(
      `The ${source.type} connector must give a title, url, markdown and updatedAt.`,
    );
  }
  if (fetched.markdown.trim() === "") throw new UnindexableError("The document is empty.");
  if (fetched.markdown.length > MAX_DOCUMENT_CHARACTERS) {
    throw new UnindexableError("The document has over 10 million characters. Split it.");
  }
  const document: StoredDocument = {
    document: documentName(source.name, fetched.id),
    entry: toStoredEntry(config, source, fetched),
    title: fetched.title.slice(0, 500).toWellFormed(),
    url,
    markdown: withUnixNewlines(fetched.markdown).toWellFormed(),
    anchors,
    tags,
    updatedAt,
  };
  return config.maskSecrets ? withoutSecrets(document) : document;
}

async function withoutSecrets(document: StoredDocument): Promise<StoredDocument> {
  const { maskSecrets } = await import("../core/secrets.js");
  const body = maskSecrets(document.markdown);
  const title = maskSecrets(document.title);
  const tags = document.tags.map(maskSecrets);
  const kinds = new Set([body, title, ...tags].flatMap((masked) => masked.kinds));
  if (kinds.size === 0) return document;

  const masking = `Credentials were masked (${[...kinds].join(", ")}). Revoke them and edit the page.`;
  const warning = [document.entry.warning, masking].filter(Boolean).join(" ");
  const lines = body.text.split("\n");
  return {
    ...document,
    entry: { ...document.entry, warning },
    title: title.text,
    markdown: body.text,
    tags: tags.map(({ text }) => text),
    // A heading's anchor would spell out the secret in it.
    anchors: document.anchors.map(({ line, url }) => ({
      line,
      url: lines[line - 1]?.includes("[masked]") ? document.url : url,
    })),
  };
}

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
    passages: [],
  };
}

export function toIndexedDocument(
  stored: StoredDocument,
  budget: TokenBudget,
  scripts: ScriptSupport,
): IndexedDocument {
  const { title, markdown, anchors } = stored;
  let anchor = -1;
  const passages = chunk(title, markdown, budget).map(({ anchorLine, ...passage }) => {
    while ((anchors[anchor + 1]?.line ?? Infinity) <= anchorLine) anchor++;
    return {
      ...passage,
      url: anchors[anchor]?.url ?? stored.url,
      hash: fingerprint(passage.indexed),
      body: bodyFingerprint(passage.text),
      terms: termsOf(passage.indexed).join(" "),
      readable: canRead(scripts, passage.indexed),
    };
  });
  const terms = termsOf(`${title}\n${stored.tags.join(" ")}\n${plainText(markdown)}`).join(" ");
  return { ...stored, terms, passages };
}

/** A few words, such as "Not supported.", say different things under different headings. */
function bodyFingerprint(text: string): string {
  const body = text.replace(/^(?:#{1,6} .*\n+)+/, "");
  return fingerprint((body.length < 60 ? text : body).replace(/\s+/g, " ").trim());
}
