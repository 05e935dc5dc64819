import { describe, expect, onTestFinished, test } from "vitest";
import confluence from "../../connectors/confluence/index.js";
import { MAX_FILE_BYTES } from "../../src/convert/files.js";
import { UnindexableError } from "../../src/core/errors.js";
import { collect } from "../../src/kit/paginate.js";
import { type EditionName, FakeConfluence } from "../fakes/confluence.js";
import { openApiChecker } from "../support/openapi.js";
import { hasShared, shared } from "../support/shared.js";
import { connect, connectorContract, signal } from "./contract.js";

const EDITIONS = ["cloud", "data-center"] as const;
const HTML = "<h1>Runbook</h1><p>Restart the pump.</p>";
const LISTING = /\/pages\?|\/scan\?/;
/** Too long to wait for, so the fault is final without the seconds that retries take. */
const NO_RETRY = { retryAfter: 86_400 };

async function open(edition: EditionName, options = {}, context = {}) {
  const fake = await FakeConfluence.start(edition);
  onTestFinished(() => fake.close());
  const warnings: string[] = [];
  const connector = await connect(
    confluence,
    { ...fake.options, requestsPerSecond: 10_000, ...options },
    { warn: (message) => warnings.push(message), ...context },
  );
  const list = () => collect(connector.list(signal));
  const ids = async () => (await list()).map(({ id }) => id);
  const fetch = (id: string) => connector.fetch(id, signal);
  return { fake, connector, list, ids, fetch, warnings };
}

for (const edition of EDITIONS) {
  connectorContract(`Confluence (${edition})`, async () => {
    const fake = await FakeConfluence.start(edition);
    fake.pageSize = 5;
    return {
      connector: await connect(confluence, { ...fake.options, spaces: ["ENG"] }),
      write(title, text) {
        const id = fake.select((page) => page.title === title)[0]?.id ?? fake.add({ title });
        fake.edit(id, { body: `<p>${text}</p>` });
        return id;
      },
      remove: (id) => fake.trash(id),
      breakDown() {
        fake.revoked = true;
      },
      close: () => fake.close(),
    };
  });
}

describe.each(EDITIONS)("Confluence (%s)", (edition) => {
  test("holds the current pages and blog posts of the chosen spaces, and nothing else", async () => {
    const { fake, ids, fetch } = await open(edition, { spaces: ["ENG"] });
    fake.setSpace("HR");
    const wanted = [fake.add(), fake.add({ type: "blogpost" })];
    const elsewhere = fake.add({ space: "HR" });
    const archived = fake.add({ status: "archived" });
    const unwanted = [
      elsewhere,
      archived,
      fake.add({ status: "trashed" }),
      fake.add({ status: "draft" }),
      fake.comment(wanted[0]!, "<p>Yes.</p>"),
      fake.attach(wanted[0]!, "photo.png", "PNG"),
      fake.attach(elsewhere, "salaries.html", HTML),
      fake.attach(archived, "old.html", HTML),
    ];
    expect(await ids()).toEqual(wanted);
    for (const id of wanted) expect(await fetch(id)).toMatchObject({ id });
    for (const id of unwanted) expect(await fetch(id)).toBeNull();
  });

  test("without spaces, reads all but the archived ones", async () => {
    const { fake, ids, fetch } = await open(edition);
    const odd = '~a"b\\ or type=page';
    fake.setSpace(odd);
    fake.setSpace("OLD", {}, "archived");
    const wanted = [fake.add(), fake.add({ space: odd })];
    wanted.push(fake.attach(wanted[1]!, "notes.html", HTML));
    const old = fake.add({ space: "OLD" });
    expect(await ids()).toEqual(wanted);
    expect(await fetch(old)).toBeNull();
  });

  test("names a wrong space key, a wrong address and a wrong token", async () => {
    const { fake, list, connector } = await open(edition, { spaces: ["ENG", "Engineering"] });
    await expect(list()).rejects.toThrow(/no space with the key Engineering\./);
    await expect(connector.check!(signal)).rejects.toThrow(/Engineering/);

    const lost = await connect(confluence, { ...fake.options, url: `${fake.url}x` });
    await expect(lost.check!(signal)).rejects.toThrow(/no Confluence API at/);
    const refused = await connect(confluence, { ...fake.options, token: "wrong-secret" });
    const error = await refused.check!(signal).catch((thrown) => thrown);
    expect(error.message).toMatch(/does not accept the token/);
    expect(error.message).not.toContain("wrong-secret");
  });

  test("a label, a title or a comment changes the version, as fetch reports it too", async () => {
    const { fake, list, fetch } = await open(edition, { comments: true });
    const id = fake.add();
    let comment = "";
    const versions = new Set();
    const changes = [
      () => {},
      () => fake.get(id).labels.push("runbook", "pumps"),
      () => Object.assign(fake.get(id), { title: "Renamed" }),
      () => {
        comment = fake.comment(id, "<p>First.</p>");
      },
      () => fake.comment(id, "<p>Reply.</p>", { replyTo: comment }),
      () => fake.comment(id, "<p>Aside.</p>", { inline: true }),
      () => fake.edit(comment, { body: "<p>Edited.</p>" }),
    ];
    for (const change of changes) {
      change();
      const [entry] = await list();
      expect((await fetch(id))!.version).toBe(entry!.version);
      versions.add(entry!.version);
    }
    expect(versions.size).toBe(changes.length);

    const { markdown, tags, anchors, url } = (await fetch(id))!;
    expect(tags).toEqual(["pumps", "runbook"]);
    expect(markdown).toBe(
      `Text of ${id}.\n\n# Comments\n\nEdited.\n\n---\n\nReply.\n\n---\n\nAside.`,
    );
    expect(anchors.map(({ line }) => line)).toEqual([3, 7, 11]);
    expect(anchors[0]!.url).toBe(`${url}?focusedCommentId=${comment}`);
  });

  test("links to headings in the edition's own form, and names who is mentioned", async () => {
    const { fake, fetch } = await open(edition);
    fake.setUser("u1");
    const mention = (id: string) =>
      `<ac:link><ri:user ri:${fake.cloud ? "account-id" : "userkey"}="${id}"/></ac:link>`;
    const body = `<h2>Café  <em>menu</em>?</h2><p>${mention("u1")}, ${mention("gone")}</p><h2>Café menu?</h2>`;
    const id = fake.add({ title: "2026 Plan", body });
    const { anchors, markdown, url } = (await fetch(id))!;
    const anchor = fake.cloud ? "Caf%C3%A9-menu%3F" : "id-2026Plan-Caf%C3%A9menu%3F";
    expect(url).toBe(`${fake.url}/spaces/ENG/pages/${id}/2026+Plan`);
    expect(anchors).toEqual([
      { line: 1, url: `${url}#${anchor}` },
      { line: 5, url: `${url}#${anchor}.1` },
    ]);
    expect(markdown).toContain("@Name of u1, @someone");
  });

  test("an attachment is a document below its page, and the token stays on the site", async () => {
    const { fake, list, fetch, connector } = await open(edition);
    const top = fake.add();
    const page = fake.add({ parent: top });
    const id = fake.attach(page, "runbook.html", HTML);
    const entry = (await list()).find((one) => one.id === id)!;
    const document = await fetch(id);
    expect(entry.ancestors).toEqual([top, page]);
    expect(document).toMatchObject({ ...entry, title: "runbook.html" });
    expect(document!.markdown).toContain("Restart the pump.");
    expect(await connector.fetch(id, signal, entry)).toEqual(document);
    const abroad = fake.requests.filter(({ url }) => url.origin === fake.gatewayUrl);
    expect(abroad.map((one) => one.authorization)).toEqual(fake.cloud ? [null, null] : []);

    fake.edit(id, { bytes: Buffer.from("<p>New.</p>") });
    expect((await list()).at(-1)!.version).not.toBe(entry.version);
    fake.trash(page);
    expect(await fetch(id)).toBeNull();
    expect(await list()).toHaveLength(1);
  });

  test("skips an empty page and an oversized file, and refuses a sign-in page", async () => {
    const { fake, fetch } = await open(edition);
    const page = fake.add({ body: '<ac:structured-macro ac:name="children"/>' });
    await expect(fetch(page)).rejects.toThrow(UnindexableError);
    const large = fake.attach(page, "large.pdf", new Uint8Array(MAX_FILE_BYTES + 1));
    await expect(fetch(large)).rejects.toThrow(UnindexableError);
    expect(fake.requests.filter(({ url }) => url.href.includes("download"))).toEqual([]);

    const headers = { "content-type": "text/html" };
    fake.fail({ match: /download/, answer: () => new Response("<p>Sign in</p>", { headers }) });
    await expect(fetch(fake.attach(page, "a.html", HTML))).rejects.toThrow(/sign-in page/);
  });

  test("keeps an indexed attachment that the listing misses, until it is gone", async () => {
    let indexed: unknown[] = [];
    const { fake, list, ids, warnings } = await open(edition, {}, { indexed: async () => indexed });
    const page = fake.add();
    const id = fake.attach(page, "runbook.html", HTML);
    indexed = await list();
    fake.fail({ match: /attachments\?|type%3Dattachment/, answer: 403, times: Infinity });
    expect(await list()).toEqual(indexed);
    expect(warnings).toEqual([expect.stringContaining("attachments: false")]);
    fake.trash(id);
    expect(await ids()).toEqual([page]);
  });

  test("asks for no attachments, comments or permissions unless told to", async () => {
    const { fake, ids, fetch } = await open(edition, { attachments: false });
    const page = fake.add();
    const file = fake.attach(page, "runbook.html", HTML);
    expect(await ids()).toEqual([page]);
    await fetch(page);
    expect(await fetch(file)).toBeNull();
    const asked = fake.requests.map(({ url }) => url.href).join("\n");
    expect(asked).not.toMatch(/attachment|comment|permission|restriction|group/);
  });

  test.each([false, true])("lists 5,000 pages in 60 requests (inherit: %s)", async (inherit) => {
    const { fake, list, connector } = await open(edition, { spaces: ["ENG"] }, { inherit });
    fake.setGroup("staff", ["u1", "u2"]);
    const type = fake.cloud ? "folder" : "page";
    const sections = Array.from({ length: 100 }, () => fake.add({ type, read: { users: ["u1"] } }));
    for (let n = fake.cloud ? 0 : 100; n < 5000; n++) fake.add({ parent: sections[n % 100] });
    expect(await list()).toHaveLength(5000);
    if (inherit) await connector.directory!(signal);
    expect(fake.requests.length).toBeLessThanOrEqual(60);
    expect(fake.requests.filter(({ url }) => url.search.includes("body"))).toEqual([]);
  });

  test("comes through throttling, a server error and a cut connection", async () => {
    const { fake, ids } = await open(edition);
    const id = fake.add();
    fake.fail({ match: /current/, answer: 429, retryAfter: 0 });
    fake.fail({ match: /spaces?\?/, answer: 500 });
    fake.fail({ match: LISTING, answer: "cut" });
    expect(await ids()).toEqual([id]);
  });

  test("asks for smaller pages when large ones fail", async () => {
    const { fake, ids, warnings } = await open(edition);
    const wanted = Array.from({ length: 30 }, () => fake.add());
    fake.fail({ match: /expand=.*limit=2\d0/, answer: 504, times: Infinity, ...NO_RETRY });
    expect(await ids()).toEqual(wanted);
    expect(warnings).toContainEqual(expect.stringContaining("25 rows"));
  });

  test("a listing that breaks off is an error", async () => {
    const { fake, list } = await open(edition);
    fake.pageSize = 1;
    fake.add();
    fake.add();
    fake.fail({ match: /cursor/, answer: 503, ...NO_RETRY });
    await expect(list()).rejects.toThrow(/answered 503/);

    const linking = (next: string) => () => Response.json({ results: [], _links: { next } });
    fake.fail({ match: LISTING, answer: linking("/rest/api/content?cursor=same"), times: 2 });
    await expect(list()).rejects.toThrow(/repeated a pagination cursor/);
    fake.clearFaults();
    fake.fail({ match: LISTING, answer: linking(`${fake.gatewayUrl}/wiki/api/v2/pages?cursor=1`) });
    await expect(list()).rejects.toThrow(/is not sent its token/);

    const revoking = () => {
      fake.revoked = true;
      return Response.json({ results: [] });
    };
    fake.fail({ match: /blogpost/, answer: revoking });
    await expect(list()).rejects.toThrow(/does not accept the token/);
  });

  test.skipIf(!hasShared)("sends only what Atlassian's OpenAPI documents describe", async () => {
    const options = { spaces: ["ENG"], comments: true };
    const { fake, list, fetch, connector } = await open(edition, options, { inherit: true });
    fake.pageSize = 1;
    fake.roleMode = "ROLES_TRANSITION";
    fake.setGroup("staff", ["u1", "u2"]);
    fake.setGroup("a/b", ["u1"]);
    fake.setSpace("ENG", {
      groups: ["staff"],
      accessClasses: ["ALL_PRODUCT_ADMINS"],
      anonymous: true,
    });
    const top = fake.add({ type: fake.cloud ? "folder" : "page" });
    const page = fake.add({ parent: top, read: { users: ["gone"], groups: ["staff", "a/b"] } });
    fake.add({ type: "blogpost" });
    fake.attach(page, "runbook.html", HTML);
    fake.comment(page, "<p>Reply.</p>", { replyTo: fake.comment(page, "<p>First.</p>") });
    for (const { id } of await list()) await fetch(id);
    await connector.directory!(signal);

    const spec = (name: string) => shared("services/data/openapi", `confluence-${name}.json`);
    const v1 = fake.cloud
      ? openApiChecker(spec("cloud-v1"))
      : openApiChecker(spec("dc-10.0.3"), "/confluence");
    const v2 = openApiChecker(spec("cloud-v2"), "/wiki/api/v2");
    const described = fake.requests.filter(({ url }) => url.pathname.includes("/api/"));
    expect(described.length).toBeGreaterThan(30);
    expect(described.flatMap((one) => (one.url.pathname.includes("/v2/") ? v2 : v1)(one))).toEqual(
      [],
    );
  });
});

describe("Confluence Cloud", () => {
  test.each([true, false])(
    "takes a scoped token to the gateway (cloudId given: %s)",
    async (given) => {
      const { fake } = await open("cloud");
      fake.scoped = true;
      fake.pageSize = 1;
      const wanted = [fake.add(), fake.add()];
      const options = { gatewayUrl: fake.gatewayUrl, cloudId: given ? fake.cloudId : undefined };
      const connector = await connect(confluence, { ...fake.options, ...options });
      expect((await collect(connector.list(signal))).map(({ id }) => id)).toEqual(wanted);
      expect((await connector.fetch(wanted[0]!, signal))!.url).toContain(fake.url);
      const atSite = fake.requests.filter(({ url }) => url.origin !== fake.gatewayUrl);
      expect(atSite).toHaveLength(given ? 0 : 2);
    },
  );

  test("looks for no gateway on a site that is not Atlassian's", async () => {
    const { fake, list } = await open("cloud");
    fake.scoped = true;
    // Were the guard gone, this would end the test before any request could leave the machine.
    fake.fail({ match: /tenant_info/, answer: 404 });
    await expect(list()).rejects.toThrow(/may need cloudId/);
    expect(fake.requests).toHaveLength(1);
  });

  test("says that a scope is missing", async () => {
    const { fake, list } = await open("cloud");
    const body = { code: 401, message: "Unauthorized; scope does not match" };
    fake.fail({ match: /spaces\?/, answer: () => Response.json(body, { status: 401 }) });
    await expect(list()).rejects.toThrow(/lacks a scope/);
  });

  test("adds /wiki to a bare address", async () => {
    const { fake } = await open("cloud");
    const id = fake.add();
    const connector = await connect(confluence, { ...fake.options, url: new URL(fake.url).origin });
    expect((await connector.fetch(id, signal))!.url).toContain("/wiki/spaces/");
  });
});

test("Data Center's next links may start too low, or go on past the end", async () => {
  const { fake, ids } = await open("data-center");
  fake.setSpace("HR");
  const wanted = [fake.add(), fake.add({ space: "HR" })];
  const answer = (keys: string[]) => () =>
    Response.json({
      results: keys.map((key) => ({ key })),
      _links: { next: "/rest/api/space?start=0" },
    });
  fake.fail({ match: /space\?/, answer: answer(["ENG"]) });
  fake.fail({ match: /space\?start=1/, answer: answer(["HR"]) });
  fake.fail({ match: /space\?start=2/, answer: answer([]) });
  expect(await ids()).toEqual(wanted);
});

test("Data Center before 7.18 is named as too old, and before 8.3 has its blog posts", async () => {
  const { fake, list, ids, connector } = await open("data-center");
  const wanted = [fake.add(), fake.add({ type: "blogpost" })];
  fake.release = "7.13.20";
  await expect(connector.check!(signal)).rejects.toThrow(/7\.18 or later.* runs 7\.13\.20/);
  await expect(list()).rejects.toThrow(/Data Center 7\.18 or later/);
  fake.release = "7.19.0";
  await connector.check!(signal);
  expect(await ids()).toEqual(wanted);
});

test.each([
  [{ url: "wiki.example.com" }, /write an address/],
  [{ url: "https://me:secret@wiki.example.com" }, /no password/],
  [{ url: "https://example.atlassian.net/wiki" }, /needs the email address/],
  [{ spaces: "ENG" }, /write a list/],
  [{ spaces: [] }, /at least one space/],
  [{ token: " " }, /API token/],
  [{ space: "ENG" }, /Unrecognized key/],
])("the options %j are refused with a remedy", (options, message) => {
  const parsed = confluence.options.safeParse({
    url: "https://wiki.example.com",
    token: "t",
    ...options,
  });
  expect(parsed.error?.issues[0]?.message).toMatch(message);
});
