import { readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import confluence from "../../connectors/confluence/index.js";
import { collect } from "../../src/kit/paginate.js";
import { FakeConfluence } from "../fakes/confluence.js";
import { scopesFor } from "../fakes/confluence-scopes.js";
import { hasShared } from "../support/shared.js";
import { connect, signal } from "./contract.js";

const manual = readFileSync(
  new URL("../../docs/connectors/confluence.md", import.meta.url),
  "utf8",
);

/** The scopes in the rows of the manual's table that start with one of these. */
function scopesInManual(rows: string[]) {
  const lines = manual
    .split("\n")
    .filter((line) => rows.some((row) => line.startsWith(`| ${row}`)));
  return lines.flatMap((line) => line.match(/(?<=`)(read|readonly|search):[\w.:-]+(?=`)/g) ?? []);
}

/** Does all that the connector can do with a site that has one of everything. */
async function readSite(scopes: string[], options: object, inherit: boolean) {
  const fake = await FakeConfluence.start();
  onTestFinished(() => fake.close());
  Object.assign(fake, { scoped: true, scopes, roleMode: "ROLES_TRANSITION" });
  fake.setGroup("staff", ["u1"]);
  fake.setSpace("ENG", { groups: ["staff"], accessClasses: ["ALL_PRODUCT_ADMINS"] });
  let parent: string | undefined;
  for (const type of ["folder", "whiteboard", "database", "embed", "page"] as const) {
    parent = fake.add({ type, parent, editor: "u1", read: { users: ["u1", "gone"] } });
  }
  for (const id of [parent!, fake.add({ type: "blogpost" })]) {
    fake.attach(id, "runbook.html", "<p>Restart the pump.</p>");
    fake.comment(id, "<p>First.</p>");
    fake.comment(id, "<p>Aside.</p>", { inline: true });
  }
  const route = { gatewayUrl: fake.gatewayUrl, requestsPerSecond: 10_000 };
  const warnings: string[] = [];
  const connector = await connect(
    confluence,
    { ...fake.options, ...route, ...options },
    { inherit, warn: (message) => warnings.push(message) },
  );
  await connector.check!(signal);
  for (const { id } of await collect(connector.list(signal))) await connector.fetch(id, signal);
  if (inherit) await connector.directory!(signal);
  const paths = fake.requests.map(({ url }) => url.pathname).filter((one) => one.includes("/ex/"));
  return { refused: fake.outOfScope, used: new Set(paths.flatMap(scopesFor)), warnings };
}

test.skipIf(!hasShared).each([
  [[], { attachments: false }, false],
  [["Attachments"], {}, false],
  [["Attachments", "Comments", "`readers: inherit`"], { comments: true }, true],
])("the manual's scopes for pages and %j are just those needed", async (rows, options, inherit) => {
  const scopes = scopesInManual(["Pages", ...rows]);
  const { refused, used, warnings } = await readSite(scopes, options, inherit);
  expect([refused, warnings]).toEqual([[], []]);
  expect(scopes.toSorted()).toEqual([...used].sort());
});

test.skipIf(!hasShared)("a missing scope is named as the cause", async () => {
  const scopes = scopesInManual(["Pages"]).filter((one) => one !== "read:whiteboard:confluence");
  const { warnings } = await readSite(scopes, { attachments: false }, false);
  expect(warnings).toContainEqual(expect.stringMatching(/whiteboards.*lacks a scope/));
});
