import { hash } from "node:crypto";
import { listen } from "../support/loopback.js";

type Files = Record<string, string | Uint8Array>;

/** The part of the Hugging Face hub's API that a download uses. Every name has the same files. */
export class FakeHub {
  url = "";
  close = async () => {};
  readonly requests: { path: string; authorization: string | null }[] = [];
  /** Answers in the hub's place, as a proxy would, whenever it returns a response. */
  interfere: (path: string) => Response | undefined = () => undefined;
  readonly #commits = new Map<string, Files>();
  #head = "";

  static async start() {
    const hub = new FakeHub();
    return Object.assign(hub, await listen((request) => hub.#answer(request)));
  }

  /** Makes these files the main branch, and returns their commit. */
  publish(files: Files) {
    this.#head = hash("sha1", `${this.#commits.size}`);
    this.#commits.set(this.#head, files);
    return this.#head;
  }

  #answer(request: Request) {
    const path = new URL(request.url).pathname;
    this.requests.push({ path, authorization: request.headers.get("authorization") });
    const instead = this.interfere(path);
    if (instead) return instead;

    const [, operation, name, file] = /\/(revision|tree|resolve)\/([^/]+)\/?(.*)/.exec(path) ?? [];
    const sha = name === "main" ? this.#head : name!;
    const files = this.#commits.get(sha);
    if (files && operation === "revision") return Response.json({ id: "model", sha });
    if (files && operation === "tree") return Response.json(Object.entries(files).map(entry));
    const content = files?.[file!];
    return content ? new Response(Buffer.from(content)) : new Response("", { status: 404 });
  }
}

/** Weights are kept in Git LFS and listed with their SHA-256. Other files have git's own hash. */
function entry([path, content]: [string, string | Uint8Array]) {
  const bytes = Buffer.from(content);
  const size = bytes.length;
  const oid = hash("sha1", Buffer.concat([Buffer.from(`blob ${size}\0`), bytes]));
  const lfs = path.endsWith(".json") ? undefined : { oid: hash("sha256", bytes), size };
  return { type: "file", path, size, oid, lfs };
}
