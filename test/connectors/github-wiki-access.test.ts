import { readFileSync } from "node:fs";
import { afterEach, beforeEach, describe, expect, test } from "vitest";
import githubWiki from "../../connectors/github-wiki/index.js";
import { admits, NOBODY, OPEN, principalsOf } from "../../src/core/access.js";
import type { Connector } from "../../src/core/connector.js";
import { UsageError } from "../../src/core/errors.js";
import { collect } from "../../src/kit/paginate.js";
import { type FakeGitHub, fakeGitHub, githubDelivery } from "../fakes/github.js";
import { hasShared, shared } from "../support/shared.js";
import { connect, signal } from "./contract.js";

let github: FakeGitHub;
let connector: Connector;
let warnings: string[];

beforeEach(async () => {
  github = await fakeGitHub();
  warnings = [];
  const warn = (message: string) => warnings.push(message);
  connector = await connect(githubWiki, github.options, { inherit: true, warn });
});
afterEach(() => github.close());

describe("readers: inherit", () => {
  beforeEach(() => {
    github.commit({ "Home.md": "Welcome." });
    github.state.collaborators = [1, 2, 3, 4, 5].map((id) => ({ id, login: `User-${id}` }));
  });

  const entry = async () => (await collect(connector.list(signal)))[0]!;

  async function admitted(...accounts: string[]) {
    const { access } = await entry();
    const directory = await connector.directory!(signal);
    return accounts.filter((wiki) =>
      admits(access, principalsOf({ groups: [], accounts: { wiki } }, "wiki", directory)),
    );
  }

  test("admits a private repository's collaborators, by login or id, from every page", async () => {
    expect(await admitted("user-1", "5", "user-6", "6", "collaborators")).toEqual(["user-1", "5"]);
  });

  test("drops a removed collaborator without changing the page's entry", async () => {
    const before = await entry();
    github.state.collaborators.shift();
    expect(await admitted("user-1", "user-2")).toEqual(["user-2"]);
    expect(await entry()).toEqual(before);
  });

  test("opens a public repository without write access, and closes it once private", async () => {
    Object.assign(github.state, { visibility: "public", tokenCanPush: false });
    expect(await admitted("anyone")).toEqual(["anyone"]);
    const open = await entry();
    expect(open.access).toEqual(OPEN);
    github.state.visibility = "private";
    const closed = { version: open.version, access: [["team:collaborators"]] };
    expect(await connector.fetch("Home.md", signal)).toMatchObject(closed);
    expect(await entry()).toMatchObject(closed);
  });

  test("admits only collaborators to an internal repository, and says so", async () => {
    github.state.visibility = "internal";
    expect(await admitted("user-1", "user-6")).toEqual(["user-1"]);
    expect(warnings).toEqual([expect.stringContaining("internal")]);
  });

  test("admits nobody to a wiki that is turned off but can still be cloned", async () => {
    Object.assign(github.state, { visibility: "public", hasWiki: false });
    expect((await entry()).access).toEqual(NOBODY);
    expect(warnings).toEqual([expect.stringContaining("turned off")]);
  });

  test("names the access that listing collaborators takes", async () => {
    github.state.tokenCanPush = false;
    await expect(connector.directory!(signal)).rejects.toThrow(/write access.*read:org/);
    await expect(connector.check!(signal)).rejects.toThrow(/write access.*read:org/);
  });

  test("fails on a later page of collaborators, and does not return the first", async () => {
    const limited = { status: 403, headers: { "x-ratelimit-remaining": "0" } };
    github.state.intercept = ({ url }) =>
      url.endsWith("page=2") ? new Response(null, limited) : undefined;
    await expect(connector.directory!(signal)).rejects.toThrow(/rate limit/);
  });

  test("takes no answer without a visibility for a public repository", async () => {
    github.state.intercept = ({ url }) =>
      url.includes("/api/") ? Response.json({ has_wiki: true }) : undefined;
    await expect(entry()).rejects.toThrow(/Check url and apiUrl/);
  });

  test("needs a repository", async () => {
    const connecting = connect(githubWiki, { remote: "wiki.git" }, { inherit: true });
    await expect(connecting).rejects.toThrow(UsageError);
  });

  test("costs no request when it is not set", async () => {
    connector = await connect(githubWiki, github.options);
    await connector.check!(signal);
    expect((await entry()).access).toEqual(OPEN);
    expect(github.requests.filter(({ url }) => url.startsWith("/api/"))).toEqual([]);
  });
});

describe("webhooks", () => {
  const deliver = (delivery: RequestInit, to = connector) =>
    to.webhook!(new Request("http://127.0.0.1/webhooks/wiki", delivery));

  test.skipIf(!hasShared).each([
    ["gollum.1", "everything", "everything"],
    ["gollum.2", "everything", "everything"],
    ["gollum.3", "everything", "everything"],
    ["push.1", "everything", "everything"],
    ["repository.privatized", "everything", "everything"],
    ["repository.renamed", "everything", "everything"],
    ["repository.transferred", "everything", "everything"],
    ["member.added", "everything", []],
    ["member.edited", "everything", []],
    ["membership.added", "everything", []],
    ["membership.removed", "everything", []],
    ["public.1", "everything", []],
    ["ping.1", [], []],
    ["ping.4", [], []],
  ])("reads the real %s as JSON and as a form", async (name, withInherit, without) => {
    const json = readFileSync(shared("services/data/webhooks/github", `${name}.json`), "utf8");
    const plain = await connect(githubWiki, github.options);
    for (const form of [false, true]) {
      const delivery = githubDelivery(name.split(".")[0]!, json, { form });
      expect(await deliver(delivery)).toEqual(withInherit);
      expect(await deliver(delivery, plain)).toEqual(without);
    }
    expect(github.requests).toEqual([]);
  });

  test("acts on gollum and team, and not on other events", async () => {
    expect(await deliver(githubDelivery("gollum", "{}", { form: true }))).toBe("everything");
    expect(await deliver(githubDelivery("team"))).toBe("everything");
    expect(await deliver(githubDelivery("star"))).toEqual([]);
  });

  test.each([
    [401, "another secret", githubDelivery("gollum", "{}", { secret: "another" })],
    [401, "a changed body", { ...githubDelivery("gollum"), body: "{ }" }],
    [401, "no signature", { ...githubDelivery("ping"), headers: { "x-github-event": "ping" } }],
    [400, "no event", githubDelivery("")],
    [400, "a form without JSON", githubDelivery("gollum", "text", { form: true })],
  ])("answers %i to %s", async (status, _fault, delivery) => {
    await expect(deliver(delivery)).rejects.toMatchObject({ status });
  });

  test("accepts the signature of GitHub's documented example, whose body is not JSON", async () => {
    const webhookSecret = "It's a Secret to Everybody";
    const signature = "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17";
    const headers = { "x-hub-signature-256": signature };
    const to = await connect(githubWiki, { ...github.options, webhookSecret });
    const delivering = deliver({ method: "POST", headers, body: "Hello, World!" }, to);
    await expect(delivering).rejects.toMatchObject({ status: 400 });
  });
});
