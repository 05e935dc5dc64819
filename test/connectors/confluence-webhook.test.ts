import { createHmac } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import confluence from "../../connectors/confluence/index.js";
import { hasShared, shared } from "../support/shared.js";
import { connect } from "./contract.js";

const SECRET = "hook-secret";

const signed = (body: string, secret = SECRET) => ({
  "x-hub-signature": `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`,
});

async function deliver(body: string, headers: Record<string, string> = signed(body), options = {}) {
  const source = {
    url: "http://127.0.0.1/wiki",
    token: "t",
    webhookSecret: SECRET,
    comments: true,
  };
  const connector = await connect(confluence, { ...source, ...options });
  return connector.webhook!(new Request("http://127.0.0.1/", { method: "POST", body, headers }));
}

test.each([
  [{ event: "page_updated", page: { id: "12" } }, ["12"]],
  [{ event: "content_permissions_updated", content: { id: 12 } }, ["12"]],
  [{ eventType: "avi:confluence:permissions_updated:page", content: { id: "12" } }, ["12"]],
  [{ event: "label_added", labeled: { id: 12 } }, ["12"]],
  [{ event: "comment_created", comment: { id: 3 }, page: { id: 12 } }, ["12"]],
  [{ event: "attachment_created", attachments: [{ id: 7 }] }, ["7", "att7"]],
  [{ test: true }, []],
  [{ eventType: "avi:confluence:moved:page", content: { id: "12" } }, "everything"],
  [{ event: "space_permissions_updated", space: { id: 12 } }, "everything"],
  [{ event: "group_removed" }, "everything"],
  [{ event: "user_deactivated" }, "everything"],
  [{ event: "content_permissions_updated" }, "everything"],
  [{ page: { id: "../12" } }, "everything"],
  [{ page: { id: 2 ** 60 } }, "everything"],
  [{ event: 5, page: null }, "everything"],
])("%j names %j", async (payload, hint) => {
  expect(await deliver(JSON.stringify(payload))).toEqual(hint);
});

test("events about what is not indexed ask for nothing", async () => {
  for (const event of ["comment_created", "attachment_created"]) {
    const body = JSON.stringify({ event });
    expect(await deliver(body, signed(body), { comments: false, attachments: false })).toEqual([]);
  }
});

test("only the right signature or secret is accepted", async () => {
  const body = '{"page":{"id":"12"}}';
  expect(await deliver(body, { "x-webhook-secret": SECRET })).toEqual(["12"]);
  for (const headers of [
    {},
    { "x-webhook-secret": "other" },
    signed(body, "other"),
    signed(`${body} `),
  ]) {
    await expect(deliver(body, headers)).rejects.toMatchObject({ status: 401 });
  }
  const unset = deliver(body, { "x-webhook-secret": "" }, { webhookSecret: undefined });
  await expect(unset).rejects.toMatchObject({ status: 401 });
  await expect(deliver("page=12")).rejects.toMatchObject({ status: 400 });
});

test.skipIf(!hasShared)("recorded deliveries are placed", async () => {
  const read = (...path: string[]) =>
    readFileSync(shared("services/data/webhooks", ...path), "utf8");
  const dataCenter = {
    blog_created: ["234567"],
    comment_created: "everything",
    page_moved: "everything",
    page_trashed: ["123456"],
    page_updated: ["123456"],
  };
  for (const [name, hint] of Object.entries(dataCenter)) {
    expect(await deliver(read("confluence-dc", `${name}.json`))).toEqual(hint);
  }
  const names = readdirSync(shared("services/data/webhooks/confluence-cloud-connect"));
  for (const name of names.filter((one) => one.endsWith(".json"))) {
    const hint = await deliver(read("confluence-cloud-connect", name), {
      "x-webhook-secret": SECRET,
    });
    expect(hint).toEqual([name.startsWith("Blog") ? "1192525828" : "294914"]);
  }
});
