import { createHmac, hkdfSync } from "node:crypto";
import { accessSync, constants, mkdirSync } from "node:fs";
import { opendir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { CompactEncrypt, compactDecrypt, decodeProtectedHeader } from "jose";
import { lock } from "proper-lockfile";
import writeFileAtomic from "write-file-atomic";
import { messageOf, rethrowUnless, UsageError } from "../../core/errors.js";
import type { Logger } from "../../core/log.js";

const SWEEP_MS = 3_600_000;
const LOCK_WAIT = { retries: 300, minTimeout: 100, maxTimeout: 100 };

export function epochSeconds(): number {
  return Date.now() / 1000;
}

/**
 * What must outlive a restart: a file for each record, so that several servers can share the
 * folder. Names and content are encrypted with keys that come from the client secret, so the
 * folder or its backup lets nobody sign in.
 */
export class Records {
  readonly #folder: string;
  readonly #log: Logger;
  readonly #secret: string;
  #sweptAt = 0;

  constructor(folder: string, secret: string, log: Logger) {
    this.#folder = folder;
    this.#secret = secret;
    this.#log = log;
    try {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      accessSync(folder, constants.W_OK);
    } catch (error) {
      throw new UsageError(
        `Cannot keep sign-ins (${messageOf(error)}). Name a writable folder in http.oidc.sessionDir.`,
      );
    }
  }

  key(purpose: "names" | "content" | "cookies"): Buffer {
    return Buffer.from(hkdfSync("sha256", this.#secret, "kb-mcp sign-in", purpose, 32));
  }

  /** A damaged record counts as absent, so that its owner can sign in again. */
  async get<Value>(kind: string, id: string): Promise<Value | undefined> {
    const path = this.#path(kind, id);
    const text = await readFile(path, "utf8").catch((error) => rethrowUnless("ENOENT", error));
    if (text === undefined) return undefined;
    try {
      const { plaintext, protectedHeader } = await compactDecrypt(text, this.key("content"));
      const isLive = Number(protectedHeader.exp) > epochSeconds();
      return isLive ? JSON.parse(Buffer.from(plaintext).toString()) : undefined;
    } catch (error) {
      this.#log.warn({ path }, `A sign-in record is damaged, and is removed: ${messageOf(error)}`);
      await rm(path, { force: true });
      return undefined;
    }
  }

  async set(kind: string, id: string, value: unknown, seconds: number): Promise<void> {
    const text = await new CompactEncrypt(Buffer.from(JSON.stringify(value)))
      .setProtectedHeader({ alg: "dir", enc: "A256GCM", exp: epochSeconds() + seconds })
      .encrypt(this.key("content"));
    await writeFileAtomic(this.#path(kind, id), text, { mode: 0o600 });
    if (Date.now() - this.#sweptAt < SWEEP_MS) return;
    this.#sweptAt = Date.now();
    this.sweep().catch((error) => this.#log.warn({}, `Old sign-ins stay: ${messageOf(error)}`));
  }

  delete(kind: string, id: string): Promise<void> {
    return rm(this.#path(kind, id), { force: true });
  }

  /** Runs work that no other request or server may do on this record at the same time. */
  async locked<Result>(kind: string, id: string, work: () => Promise<Result>): Promise<Result> {
    const release = await lock(this.#path(kind, id), {
      realpath: false,
      retries: LOCK_WAIT,
      onCompromised: (error) => this.#log.warn({}, `A sign-in's lock was lost: ${error.message}`),
    });
    return work().finally(release);
  }

  /** The expiry needs no key, so records that were made with a former secret go too. */
  async sweep(): Promise<void> {
    for await (const { name } of await opendir(this.#folder)) {
      if (!name.endsWith(".jwe")) continue;
      const path = join(this.#folder, name);
      const text = await readFile(path, "utf8").catch((error) => rethrowUnless("ENOENT", error));
      if (text !== undefined && expiryOf(text) < epochSeconds()) await rm(path, { force: true });
    }
  }

  #path(kind: string, id: string): string {
    const name = createHmac("sha256", this.key("names")).update(id).digest("hex");
    return join(this.#folder, `${kind}-${name}.jwe`);
  }
}

/** A damaged record has expired. */
function expiryOf(text: string): number {
  try {
    return Number(decodeProtectedHeader(text).exp);
  } catch {
    return 0;
  }
}
