import { type Document, withUnixNewlines } from "../../src/core/document.js";
import { UnindexableError } from "../../src/core/errors.js";
import { fingerprint } from "../../src/core/hash.js";
import { githubAnchors } from "../../src/kit/headings.js";
import type { TreeFile } from "./clone.js";
import { Links } from "./links.js";
import { encodeName, isMarkdown, nameOf, titleOf } from "./names.js";

export const MAX_PAGE_BYTES = 5 * 2 ** 20;

export interface PageFile extends TreeFile {
  /** Absent if the file is too large. */
  text?: string;
  /** Absent until it is first needed, since it takes a walk through history. */
  date?: Date;
}

type Summary = Pick<Document, "id" | "version" | "warning">;
type Content = Pick<Document, "title" | "url" | "markdown" | "anchors">;

/** The pages of one commit. */
export class Pages {
  readonly commit: string;
  /** By path. */
  readonly files: ReadonlyMap<string, PageFile>;
  readonly #base: string;
  readonly #links: Links;
  readonly #pathsByName = new Map<string, string[]>();

  constructor(commit: string, files: PageFile[], base: string) {
    this.commit = commit;
    this.files = new Map(files.map((file) => [file.path, file]));
    this.#base = base;
    for (const { path } of files) {
      const name = nameOf(path);
      const paths = this.#pathsByName.get(name) ?? [];
      paths.push(path);
      this.#pathsByName.set(name, paths);
    }
    this.#links = new Links(base, [...this.#pathsByName.keys()]);
  }

  summary({ path, blob, text }: PageFile): Summary {
    // A link's target, and so this page's text, can change when another page comes or goes.
    const links = text && isMarkdown(path) ? this.#links.resolved(text) : [];
    const version = fingerprint([blob, this.#base, ...links].join("\n"));
    const twin = this.#pathsByName.get(nameOf(path))?.find((other) => other !== path);
    if (!twin) return { id: path, version };
    const warning = `It has the same URL as ${twin}, and GitHub shows only one. Rename one of them.`;
    return { id: path, version, warning };
  }

  content({ path, text }: PageFile): Content {
    if (text === undefined) {
      throw new UnindexableError(`The page is over ${MAX_PAGE_BYTES / 2 ** 20} MB. Split it.`);
    }
    if (text.includes("\0")) throw new UnindexableError("The page is not text. Save it as UTF-8.");
    if (!text.trim()) throw new UnindexableError("The page is empty.");

    const title = titleOf(path);
    const url = `${this.#base}/${encodeName(nameOf(path))}`;
    const source = withUnixNewlines(text);
    if (!isMarkdown(path)) return { title, url, markdown: source, anchors: [] };
    const markdown = this.#links.rewrite(source);
    return { title, url, markdown, anchors: githubAnchors(markdown, url) };
  }
}
