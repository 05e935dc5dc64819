import { afterEach, beforeEach, describe, expect, test } from "vitest";
import type { Connector, ConnectorContext, ConnectorDefinition } from "../../src/core/connector.js";
import { collect } from "../../src/kit/paginate.js";
import { tempDir } from "../support/files.js";

/** A source that a test can edit, and the connector that reads it. */
export interface ContractSource {
  connector: Connector;
  /** Creates the page with this title, or replaces its one paragraph. Returns the connector's id. */
  write(title: string, text: string): Promise<string> | string;
  remove(id: string): Promise<void> | void;
  /** From now on the source cannot be read: a revoked token, a folder gone. */
  breakDown(): Promise<void> | void;
  close?(): Promise<void> | void;
}

export const signal = new AbortController().signal;

/** Builds a connector from options as kb.yaml would give them. */
export async function connect(
  definition: ConnectorDefinition<any>,
  options: unknown,
  context: Partial<ConnectorContext> = {},
) {
  return definition.create(definition.options.parse(options), {
    source: "wiki",
    baseDir: tempDir(),
    cacheDir: tempDir(),
    inherit: false,
    indexed: async () => [],
    warn: () => {},
    ...context,
  });
}

export function connectorContract(name: string, open: () => Promise<ContractSource>) {
  describe(`${name} keeps the connector contract`, () => {
    let source: ContractSource;
    let id: string;
    const list = () => collect(source.connector.list(signal));
    const entry = async () => (await list()).find((one) => one.id === id);

    beforeEach(async () => {
      source = await open();
      await source.write("Holidays", "Everyone has thirty days.");
      id = await source.write("Deploying", "Run the 发布 script.");
    });
    afterEach(() => source.close?.());

    test("lists every document once", async () => {
      const written = [id];
      for (let n = 0; n < 12; n++) written.push(await source.write(`Page ${n}`, `Text ${n}.`));
      const ids = (await list()).map((one) => one.id);
      expect(ids).toEqual(expect.arrayContaining(written));
      expect(new Set(ids).size).toBe(ids.length);
    });

    test("fetches a document that agrees with its entry, with or without a listing", async () => {
      const alone = await source.connector.fetch(id, signal);
      const listed = (await entry())!;
      const document = (await source.connector.fetch(id, signal, listed))!;
      expect(document).toEqual(alone);
      expect(document).toMatchObject({ ...listed, title: "Deploying" });
      expect(document.markdown).toContain("Run the 发布 script.");
      expect(URL.canParse(document.url)).toBe(true);
      expect(Date.parse(document.updatedAt)).toBeGreaterThan(0);
      for (const { line } of document.anchors) {
        expect(line).toBeGreaterThanOrEqual(1);
        expect(line).toBeLessThanOrEqual(document.markdown.split("\n").length);
      }
    });

    test("keeps the version until the document is edited", async () => {
      const before = (await entry())!;
      await source.write("Holidays", "Everyone has forty days.");
      expect((await entry())!.version).toBe(before.version);
      await source.write("Deploying", "Press the button.");
      expect((await source.connector.fetch(id, signal))!.markdown).toContain("Press the button.");
      expect((await entry())!.version).not.toBe(before.version);
    });

    test("a removed document is null and leaves the listing", async () => {
      await list();
      await source.remove(id);
      expect(await source.connector.fetch(id, signal)).toBeNull();
      expect(await entry()).toBeUndefined();
    });

    test("an id that is not the source's own is null", async () => {
      for (const hostile of ["../../etc/passwd", "--upload-pack=x", "1 OR 1=1", ""]) {
        expect(await source.connector.fetch(hostile, signal)).toBeNull();
      }
    });

    test("an unreadable source throws, and never looks empty", async () => {
      await list();
      await source.breakDown();
      await expect(list()).rejects.toThrow();
      await expect(source.connector.fetch(id, signal)).rejects.toThrow();
      await expect(source.connector.check!(signal)).rejects.toThrow();
    });

    test("stops when aborted", async () => {
      await expect(collect(source.connector.list(AbortSignal.abort()))).rejects.toThrow();
    });

    test("refuses a webhook when it has no secret", async () => {
      const request = new Request("http://127.0.0.1/webhooks/wiki", { method: "POST", body: "{}" });
      await expect(source.connector.webhook!(request)).rejects.toMatchObject({ status: 401 });
    });
  });
}
