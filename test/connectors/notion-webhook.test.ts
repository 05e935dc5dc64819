import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import notion from "../../connectors/notion/index.js";
import { notionDelivery, notionEvent } from "../fakes/notion.js";
import { tempDir } from "../support/files.js";
import { hasShared, shared } from "../support/shared.js";
import { connect } from "./contract.js";

const SECRET = "secret_configured";
const ID = "0f0f0f0f-0000-4000-8000-00000000abcd";
const handshake = (token: string) => notionDelivery(token, { verification_token: token });

async function open(webhookSecret?: string, cacheDir = join(tempDir(), "not-yet")) {
  const warnings: string[] = [];
  const connector = await connect(
    notion,
    { token: "t", apiUrl: "http://127.0.0.1:1", webhookSecret },
    { cacheDir, warn: (message) => warnings.push(message) },
  );
  const deliver = (init: RequestInit) =>
    connector.webhook!(new Request("http://127.0.0.1/webhooks/notes", init));
  return { deliver, warnings, cacheDir };
}

test("an event names its page in the form that documents use", async () => {
  const { deliver } = await open(SECRET);
  const event = notionEvent("page.content_updated", ID.replaceAll("-", "").toUpperCase());
  expect(await deliver(notionDelivery(SECRET, event))).toEqual([ID]);
});

test("a comment's event names its page, if comments are indexed", async () => {
  const event = { ...notionEvent("comment.deleted", "any"), data: { page_id: ID } };
  const request = () => new Request("http://127.0.0.1/", notionDelivery(SECRET, event));
  const options = { token: "t", apiUrl: "http://127.0.0.1:1", webhookSecret: SECRET };
  expect(await (await connect(notion, options)).webhook!(request())).toEqual([]);
  const connector = await connect(notion, { ...options, comments: true });
  expect(await connector.webhook!(request())).toEqual([ID]);
});

test("a delivery that is unsigned, wrongly signed or altered is refused", async () => {
  const { deliver } = await open(SECRET);
  const event = notionEvent("page.deleted", ID);
  const signed = notionDelivery(SECRET, event);
  const altered = { ...signed, body: `${signed.body} ` };
  for (const init of [{ ...signed, headers: {} }, notionDelivery("other", event), altered]) {
    await expect(deliver(init)).rejects.toMatchObject({ status: 401 });
  }
  await expect((await open()).deliver(signed)).rejects.toMatchObject({ status: 401 });
});

test.each(["not json", "{}", JSON.stringify(notionEvent("page.created", "../users"))])(
  "the signed body %s is malformed",
  async (body) => {
    const { deliver } = await open(SECRET);
    await expect(deliver(notionDelivery(SECRET, body))).rejects.toMatchObject({ status: 400 });
  },
);

test("a handshake goes to a private file, queues nothing and becomes no secret", async () => {
  const { deliver, warnings, cacheDir } = await open();
  expect(await deliver(handshake("secret_new"))).toEqual([]);
  const file = join(cacheDir, "verification-token");
  expect(readFileSync(file, "utf8")).toBe("secret_new\n");
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(warnings).toEqual([expect.stringContaining(file)]);
  expect(warnings[0]).not.toContain("secret_new");
  const event = notionDelivery("secret_new", notionEvent("page.created", ID));
  await expect(deliver(event)).rejects.toMatchObject({ status: 401 });
});

test("with a secret, the file is removed and a handshake changes nothing", async () => {
  const first = await open();
  await first.deliver(handshake(SECRET));
  const { deliver, cacheDir } = await open(SECRET, first.cacheDir);
  await expect(deliver(handshake("secret_other"))).rejects.toMatchObject({ status: 401 });
  expect(await deliver(handshake(SECRET))).toEqual([]);
  expect(readdirSync(cacheDir)).toEqual([]);
  expect(await deliver(notionDelivery(SECRET, notionEvent("page.created", ID)))).toEqual([ID]);
});

test.skipIf(!hasShared)("each of Notion's published events gives its hint", async () => {
  const { deliver } = await open(SECRET);
  const folder = shared("services/data/webhooks/notion");
  const byHint: Record<string, string[]> = { entity: [], everything: [], nothing: [] };
  for (const name of readdirSync(folder).sort()) {
    const body = readFileSync(join(folder, name), "utf8");
    const hint = await deliver(notionDelivery(SECRET, body));
    const kind = hint === "everything" ? hint : hint.length > 0 ? "entity" : "nothing";
    if (kind === "entity") expect(hint).toEqual([JSON.parse(body).entity.id]);
    byHint[kind]!.push(name.replace(".json", ""));
  }
  expect(byHint.entity).toEqual([
    "data_source.deleted",
    "database.deleted",
    "page.content_updated",
    "page.created.agent_parent",
    "page.created",
    "page.deleted",
    "page.properties_updated",
  ]);
  expect(byHint.everything).toHaveLength(10);
  for (const name of byHint.everything!) {
    expect(name).toMatch(/(moved|undeleted|schema_updated|^data.*created)$/);
  }
  expect(byHint.nothing).toHaveLength(7);
});
