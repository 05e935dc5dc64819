import type { Document } from "../../src/core/document.js";
import { UnindexableError } from "../../src/core/errors.js";
import { fingerprint } from "../../src/core/hash.js";
import type { MirroredFile } from "../../src/kit/git/mirror.js";
import { decodeText } from "../../src/text/decode.js";
import { type Body, markdownBody, markupBody } from "./body.js";
import { Links } from "./links.js";
import { encodeName, isMarkdown, nameOf, titleOf } from "./names.js";

export const MAX_PAGE_BYTES = 5 * 2 ** 20;

type Summary = Pick<Document, "id" | "version" | "warning">;
type Content = Body & Pick<Document, "title" | "url" | "path" | "links">;

/** The pages of one commit. */
export class Pages {
  /** By path. */
  readonly files: ReadonlyMap<string, MirroredFile>;
  readonly #base: string;
  readonly #links: Links;
  readonly #pathsByName = new Map<string, string[]>();

  constructor(files: MirroredFile[], base: string) {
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

  summary({ path, blob, bytes = new Uint8Array() }: MirroredFile): Summary {
    // Only the links matter here, and decoding every page would be most of a listing.
    const text = Buffer.from(bytes).toString();
    // A link's target, and so this page's text, can change when another page comes or goes.
    const links = [...this.#links.resolved(text), ...this.#linkedFrom(text)];
    const version = fingerprint([blob, this.#base, ...links].join("\n"));
    const twin = this.#pathsByName.get(nameOf(path))?.find((other) => other !== path);
    if (!twin) return { id: path, version };
    const warning = `It has the same URL as ${twin}, and GitHub shows only one. Rename one of them.`;
    return { id: path, version, warning };
  }

  async content({ path, bytes }: MirroredFile): Promise<Content> {
    if (!bytes) {
      throw new UnindexableError(`The page is over ${MAX_PAGE_BYTES / 2 ** 20} MB. Split it.`);
    }
    const source = decodeText(bytes);
    if (!source.trim()) throw new UnindexableError("The page is empty.");

    const title = titleOf(path);
    const url = `${this.#base}/${encodeName(nameOf(path))}`;
    const body = isMarkdown(path)
      ? markdownBody(source, url, this.#links)
      : await markupBody(path, source, url);
    // Only the parser knows which of a Markdown page's are in code, and it has rewritten the rest.
    const links = isMarkdown(path) ? undefined : this.#linkedFrom(source);
    return { ...body, title, url, path: path.split("/").slice(0, -1), links };
  }

  #linkedFrom(text: string): string[] {
    const paths = this.#links.targets(text).flatMap((name) => this.#pathsByName.get(name) ?? []);
    return [...new Set(paths)];
  }
}
