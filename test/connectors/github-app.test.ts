import { generateKeyPairSync } from "node:crypto";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import githubWiki from "../../connectors/github-wiki/index.js";
import { collect } from "../../src/kit/paginate.js";
import { type FakeGitHub, fakeGitHub } from "../fakes/github.js";
import { tempDir } from "../support/files.js";
import { connect, signal } from "./contract.js";
import { openSource } from "./markdown-folder.js";

const { publicKey, privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
const PEM = privateKey.export({ type: "pkcs1", format: "pem" }).toString();

let github: FakeGitHub;

beforeEach(async () => {
  github = await fakeGitHub();
  github.commit({ "Home.md": "Welcome." });
  github.state.app = { id: "42", publicKey, installed: true };
});

afterEach(async () => {
  vi.useRealTimers();
  await github.close();
});

async function wiki(options = {}) {
  const app = { token: undefined, appId: 42, privateKey: PEM, ...options };
  const baseDir = tempDir({ "app.pem": PEM.replaceAll("\n", "\r\n") });
  const connector = await connect(
    githubWiki,
    { ...github.options, ...app },
    { inherit: true, baseDir },
  );
  return { check: () => connector.check!(signal), list: () => collect(connector.list(signal)) };
}

const tokensGiven = () =>
  github.requests.filter(({ url }) => url.endsWith("/access_tokens")).length;

test("one token serves git and the API, and is renewed before its hour ends", async () => {
  const { list } = await wiki();
  await list();
  await list();
  expect(tokensGiven()).toBe(1);
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 55 * 60_000 });
  expect(await list()).toMatchObject([{ id: "Home.md", access: [["team:collaborators"]] }]);
  expect(tokensGiven()).toBe(2);
});

test("a revoked token is not used again", async () => {
  const { check } = await wiki();
  await check();
  github.state.token = "another";
  await expect(check()).rejects.toThrow(/Cannot read the repository/);
  await check();
  expect(tokensGiven()).toBe(2);
});

test.each([
  ["a file", "app.pem"],
  ["one line", PEM.replaceAll("\n", "\\n")],
])("the key may be %s", async (_, privateKey) => {
  await (await wiki({ privateKey, appId: "42" })).check();
  expect(tokensGiven()).toBe(1);
});

test.each([
  ["another App's id", { appId: 43 }, /privateKey belongs to appId/],
  ["another repository", { repo: "acme/other" }, /Install the App/],
  ["a cut key", { privateKey: PEM.slice(0, 300) }, /Cannot read privateKey/],
  ["a key without its first line", { privateKey: PEM.slice(32) }, /Cannot read privateKey/],
])("%s is named as the cause", async (_, options, cause) => {
  const error = await (await wiki(options)).check().catch((error) => error);
  expect(error.message).toMatch(cause);
  expect(error.message).not.toContain(PEM.slice(40, 80));
});

test("a Markdown source reads its remote as an App too", async () => {
  const remote = `${github.url}/acme/platform.git`;
  const { ids } = await openSource({ remote, appId: 42, privateKey: PEM });
  expect(await ids()).toEqual(["Home.md"]);
});
