import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import confluence from "../../connectors/confluence/index.js";
import { ANONYMOUS, admits, NOBODY, principalsOf } from "../../src/core/access.js";
import type { Entry } from "../../src/core/document.js";
import { collect } from "../../src/kit/paginate.js";
import { type Content, type EditionName, FakeConfluence, type Grant } from "../fakes/confluence.js";
import { connect, signal } from "./contract.js";

const readerOf = (id?: string) => (id ? { name: `${id}@example.com`, groups: [] } : ANONYMOUS);

async function open(edition: EditionName) {
  const fake = await FakeConfluence.start(edition);
  onTestFinished(() => fake.close());
  fake.setGroup("staff", ["u1", "u2", "u3"]);
  const warnings: string[] = [];
  const connector = await connect(
    confluence,
    { ...fake.options, requestsPerSecond: 10_000 },
    { inherit: true, warn: (message) => warnings.push(message) },
  );
  /** The page's entry, once a listing and a fetch of its own have agreed on it. */
  async function entry(id: string) {
    const listed = (await collect(connector.list(signal))).find((one) => one.id === id)!;
    expect((await connector.fetch(id, signal))!.access).toEqual(listed.access);
    return listed;
  }
  async function readers(id: string) {
    const { access } = await entry(id);
    const directory = await connector.directory!(signal);
    const people = [undefined, ...fake.users.keys()];
    const admitted = people.filter((one) =>
      admits(access, principalsOf(readerOf(one), "wiki", directory)),
    );
    return admitted.map((one) => one ?? "anonymous");
  }
  return { fake, connector, entry, readers, warnings };
}

/** Confluence's rule, written plainly. */
function mayRead(fake: FakeConfluence, id: string | undefined, content: Content): boolean {
  if (content.type === "attachment") return mayRead(fake, id, fake.get(content.parent!));
  const user = id && fake.users.get(id)!.active ? id : undefined;
  const isGuest = fake.cloud && user !== undefined && fake.users.get(user)!.guest;
  const names = ({ users = [], groups = [] }: Grant) =>
    user !== undefined &&
    (users.includes(user) ||
      (!isGuest && groups.some((name) => fake.groups.get(name)!.includes(user))));
  const passes = ({ read }: Content) =>
    (!read.users?.length && !read.groups?.length) || names(read);

  const { viewers } = fake.spaces.get(content.space)!;
  const anonymously = viewers.anonymous && (fake.allowsAnonymous || (user && !isGuest));
  if (!anonymously && !names(viewers)) return false;
  return fake.ancestors(content).every(passes) && passes(content);
}

describe.each(["cloud", "data-center"] as const)("Confluence permissions (%s)", (edition) => {
  test("agree with a plain model over random trees, groups and edits", async () => {
    const USERS = Array.from({ length: 9 }, (_, n) => `u${n}`);
    const GROUPS = ["staff", "Ops", "r/d"];
    const SPACES = ["ENG", "HR"];
    const grant = fc.record({
      users: fc.subarray(USERS, { maxLength: 4 }),
      groups: fc.subarray(GROUPS),
    });
    const sometimes = fc.oneof(fc.constant({}), fc.constant({}), grant);
    const step = fc.record({
      target: fc.nat(),
      other: fc.nat(),
      read: sometimes,
      update: sometimes,
      grant,
      members: fc.subarray(USERS, { minLength: 3 }),
      rare: fc.integer({ min: 0, max: 4 }).map((n) => n === 2),
    });
    type Step = typeof step extends fc.Arbitrary<infer Value> ? Value : never;
    const pick = <Item>(items: Item[], n: number) => items[n % items.length]!;
    const nodes = (fake: FakeConfluence) =>
      fake.select(
        ({ type, status }) => status === "current" && /page|folder|whiteboard/.test(type),
      );

    function add(fake: FakeConfluence, { target, other, read, update, rare }: Step) {
      const types = fake.cloud ? ["page", "page", "page", "folder", "whiteboard"] : ["page"];
      const type = pick([...types, ...types, "page", "page", "blogpost"], other) as Content["type"];
      const place =
        type === "blogpost"
          ? { space: pick(SPACES, target) }
          : { parent: pick(nodes(fake), target).id };
      const id = fake.add({ type, read, update, unindexed: rare, ...place });
      if (type === "page" && target % 4 === 0) fake.attach(id, "file.html", "<p>Text.</p>");
    }
    const edits: ((fake: FakeConfluence, step: Step, node: Content) => unknown)[] = [
      (fake, step) => add(fake, step),
      (fake, { read, update }, node) => fake.restrict(node.id, read, update),
      (fake, { other, members }) => fake.setGroup(pick(GROUPS, other), members),
      (fake, { other, grant, rare }) =>
        fake.setSpace(pick(SPACES, other), { ...grant, anonymous: rare }),
      (fake, { other, rare }) => fake.setUser(pick(USERS, other), { active: rare }),
      (fake, _, node) => node.parent && fake.trash(node.id),
      (fake, _, node) => fake.cloud && node.parent && Object.assign(node, { status: "archived" }),
      (fake, { other }, node) => {
        const parent = pick(nodes(fake), other);
        if (![parent, ...fake.ancestors(parent)].includes(node))
          fake.move(node.id, { parent: parent.id });
      },
    ];

    const outcomes = { admitted: 0, refused: 0 };
    const steps = (length: number) => fc.array(step, { minLength: length, maxLength: length });
    const rounds = fc.array(fc.array(fc.tuple(fc.nat(), step), { minLength: 5 }), {
      minLength: 3,
      maxLength: 3,
    });
    const property = fc.asyncProperty(steps(3), steps(40), rounds, async (setup, tree, rounds) => {
      const { fake, connector } = await open(edition);
      for (const id of USERS) fake.setUser(id, { guest: id === "u8" });
      fake.marksGuests = setup[1]!.target % 2 === 0;
      for (const [n, name] of GROUPS.entries()) fake.setGroup(name, setup[n]!.members);
      for (const [n, space] of SPACES.entries()) {
        fake.setSpace(space, {
          groups: ["staff"],
          users: setup[n]!.members,
          anonymous: setup[n]!.rare,
        });
        fake.add({ space });
      }
      fake.allowsAnonymous = setup[2]!.target % 2 === 0;
      fake.roleMode = pick(["PRE_ROLES", "ROLES_TRANSITION", "ROLES"] as const, setup[2]!.other);
      for (const one of tree) add(fake, one);

      for (const round of rounds) {
        for (const [n, one] of round) pick(edits, n)(fake, one, pick(nodes(fake), one.target));
        const entries = await collect(connector.list(signal));
        const pages = fake.select(
          ({ type, status }) => status === "current" && /page|blog/.test(type),
        );
        expect(entries.map(({ id }) => id)).toEqual(
          expect.arrayContaining(pages.map(({ id }) => id)),
        );
        for (const [, { other }] of round.slice(0, 2)) {
          const listed = pick(entries, other);
          expect(await connector.fetch(listed.id, signal)).toMatchObject(listed);
        }

        const directory = await connector.directory!(signal);
        for (const user of [undefined, ...USERS]) {
          const held = principalsOf(readerOf(user), "wiki", directory);
          const admitted = entries.filter(({ access }) => admits(access, held));
          expect(admitted).toEqual(entries.filter(({ id }) => mayRead(fake, user, fake.get(id))));
          outcomes.admitted += admitted.length;
          outcomes.refused += entries.length - admitted.length;
        }
      }
    });
    await fc.assert(property, { seed: 20_261_226, numRuns: 12, endOnFailure: true });
    expect(outcomes.admitted + outcomes.refused).toBeGreaterThan(10_000);
    expect(Math.min(outcomes.admitted, outcomes.refused)).toBeGreaterThan(2000);
  });

  test("somebody listed only as an editor may view neither the page nor what is below it", async () => {
    const { fake, readers } = await open(edition);
    const page = fake.add({ read: { users: ["u1"] }, update: { users: ["u2"] } });
    expect(await readers(page)).toEqual(["u1"]);
    expect(await readers(fake.add({ parent: page }))).toEqual(["u1"]);
    expect(await readers(fake.add({ update: { users: ["u2"] } }))).toEqual(["u1", "u2", "u3"]);
  });

  test("a long list of viewers is read to its end", async () => {
    const { fake, readers } = await open(edition);
    const users = [...Array.from({ length: 200 }, (_, n) => `former-${n}`), "u3"];
    const page = fake.add({ read: { users } });
    fake.fail({ match: /user\?(accountId|key)=former/, answer: 404, times: Infinity });
    expect(await readers(page)).toEqual(["u3"]);
  });

  test("an unreadable ancestor hides what is below it, and is reported", async () => {
    const { fake, entry } = await open(edition);
    const hidden = fake.add({ hidden: true });
    const page = fake.add({ parent: fake.add({ parent: hidden }) });
    for (const id of [page, fake.attach(page, "file.html", "<p>Text.</p>")]) {
      const { access, warning, ancestors } = await entry(id);
      expect(access).toEqual(NOBODY);
      expect(warning).toContain(`page ${hidden} above it cannot be read`);
      expect(ancestors![0]).toBe(hidden);
    }
  });

  test("unreadable space permissions hide the space, and fail the check", async () => {
    const { fake, entry, connector } = await open(edition);
    fake.fail({ match: /permissions/, answer: 500, retryAfter: 86_400, times: Infinity });
    const { access, warning } = await entry(fake.add());
    expect(access).toEqual(NOBODY);
    expect(warning).toMatch(/permissions of space ENG cannot be read/);
    await expect(connector.check!(signal)).rejects.toThrow(/answered 500/);
  });

  test("a restriction that is refused, or comes without its lists, is not taken for open", async () => {
    const { fake, connector } = await open(edition);
    const id = fake.add();
    for (const answer of [403, () => Response.json({ operation: "read" })]) {
      fake.fail({ match: /restriction/, answer });
      const document = await connector.fetch(id, signal);
      expect(document).toMatchObject({ access: NOBODY, warning: expect.stringContaining(id) });
    }
  });

  test("after a webhook nothing is remembered; after a listing, one request does", async () => {
    const { fake, connector, entry } = await open(edition);
    const top = fake.add();
    const id = fake.add({ parent: top });
    const listed = await entry(id);
    fake.requests.length = 0;
    await connector.fetch(id, signal, listed);
    expect(fake.requests).toHaveLength(1);

    fake.restrict(top, { users: ["u2"] });
    fake.setSpace("ENG", { users: ["u1"] });
    fake.requests.length = 0;
    const { access } = (await connector.fetch(id, signal))!;
    expect(access.slice(1)).toEqual([["account:u1"], ["account:u2"]]);
    expect(fake.requests).toHaveLength(fake.cloud ? 7 : 6);

    fake.move(id, { parent: fake.add({ read: { users: ["u3"] } }) });
    expect((await connector.fetch(id, signal, listed))!.access).toContainEqual(["account:u3"]);
  });

  test("somebody whose email is hidden is matched through kb.yaml, while active", async () => {
    const { fake, connector, entry } = await open(edition);
    fake.setUser("u1", { email: undefined });
    const { access } = await entry(fake.add({ read: { users: ["u1"] } }));
    const may = async (accounts = {}) => {
      const directory = await connector.directory!(signal);
      return admits(access, principalsOf({ ...readerOf("u1"), accounts }, "wiki", directory));
    };
    expect(await may()).toBe(false);
    expect(await may({ wiki: "u1" })).toBe(true);
    fake.setUser("u1", { active: false });
    expect(await may({ wiki: "u1" })).toBe(false);
  });

  test("says how many accounts have no email, and what to do", async () => {
    const { fake, readers, warnings } = await open(edition);
    const id = fake.add();
    fake.setUser("former", { email: undefined, active: false });
    if (fake.cloud) fake.setUser("bot", { email: undefined, app: true });
    await readers(id);
    expect(warnings).toEqual([]);
    fake.setUser("u4", { email: undefined });
    fake.setUser("u5", { email: undefined });
    await readers(id);
    expect(warnings).toEqual([expect.stringMatching(/^2 of 5 accounts have no email.*kb\.yaml/)]);
  });

  test("a space that cannot be listed holds back no restriction in another", async () => {
    const { fake, connector } = await open(edition);
    fake.setSpace("HR");
    const id = fake.add({ space: "HR", read: { users: ["u1"] } });
    const match = new RegExp(`spaces/${fake.spaces.get("ENG")!.id}/pages|scan\\?spaceKey=ENG`);
    fake.fail({ match, answer: 501, times: Infinity });
    const seen: Entry[] = [];
    const listing = async () => {
      for await (const entry of connector.list(signal)) seen.push(entry);
    };
    await expect(listing()).rejects.toThrow("answered 501");
    expect(seen).toMatchObject([{ id, access: expect.arrayContaining([["account:u1"]]) }]);
  });
});

describe("Confluence Cloud permissions", () => {
  test("access classes admit licensed users or admins, and an unknown one nobody", async () => {
    const { fake, readers, warnings } = await open("cloud");
    fake.pageSize = 2;
    fake.setUser("guest", { guest: true });
    fake.setGroup("admins", ["u2"]);
    const id = fake.add();
    fake.setSpace("ENG", { accessClasses: ["ALL_LICENSED_USERS"] });
    expect(await readers(id)).toEqual(["u1", "u2", "u3"]);
    fake.setSpace("ENG", { accessClasses: ["ALL_PRODUCT_ADMINS", "NEW_CLASS"], users: ["guest"] });
    expect(await readers(id)).toEqual(["u2", "guest"]);
    expect(warnings[0]).toContain("NEW_CLASS");
  });

  test.each([true, false])(
    "a guest gets no space through a group (guests marked: %s)",
    async (marksGuests) => {
      const { fake, readers } = await open("cloud");
      fake.marksGuests = marksGuests;
      fake.setUser("guest", { guest: true, email: undefined });
      fake.setUser("visitor", { guest: true });
      for (const name of ["staff", "admins"]) fake.setGroup(name, ["u1", "guest", "visitor"]);
      fake.setSpace("PROJECT", { users: ["visitor"], groups: ["staff"] });
      fake.setSpace("ADMIN", { accessClasses: ["ALL_PRODUCT_ADMINS"] });
      expect(await readers(fake.add({ space: "PROJECT" }))).toEqual(["u1", "visitor"]);
      expect(await readers(fake.add({ space: "ENG" }))).toEqual(["u1"]);
      expect(await readers(fake.add({ space: "ADMIN" }))).toEqual(["u1"]);
    },
  );

  test("somebody who may be a guest gets nothing through a group", async () => {
    const { fake, readers, warnings } = await open("cloud");
    fake.marksGuests = false;
    fake.setUser("u3", { guest: true });
    fake.fail({ match: /externalCollaborator/, answer: 403, times: Infinity });
    expect(await readers(fake.add())).toEqual(["u1", "u2"]);
    expect(warnings).toEqual([expect.stringContaining("Guests")]);
  });

  test("the class authenticated-users admits the site's people, but no guest", async () => {
    const { fake, readers, warnings } = await open("cloud");
    fake.roleMode = "ROLES";
    fake.setUser("guest", { guest: true });
    fake.setUser("u3", { active: false });
    fake.setSpace("ENG", { accessClasses: ["authenticated-users"] });
    expect(await readers(fake.add())).toEqual(["u1", "u2"]);
    expect(warnings).toEqual([]);
  });

  test("people beyond the 10,000 that user search gives are found through their groups", async () => {
    const { fake, entry, connector, warnings } = await open("cloud");
    for (let n = 0; n < fake.userSearchLimit; n++) fake.setUser(`early-${n}`);
    fake.setUser("former", { active: false });
    fake.setGroup("confluence-users", ["late", "former"]);
    fake.setSpace("ENG", { accessClasses: ["ALL_LICENSED_USERS"] });
    const { access } = await entry(fake.add());
    const directory = await connector.directory!(signal);
    const may = (id: string) => admits(access, principalsOf(readerOf(id), "wiki", directory));
    expect(["u1", "late", "former"].filter(may)).toEqual(["u1", "late"]);
    expect(warnings).toEqual([expect.stringContaining("stops at 10,000")]);
  });

  test("without search, restrictions are read one by one", async () => {
    const { fake, readers, warnings } = await open("cloud");
    const folder = fake.add({ type: "folder", read: { users: ["u2"] } });
    fake.fail({ match: /content\/search/, answer: 403, times: Infinity });
    expect(await readers(fake.add({ parent: folder }))).toEqual(["u2"]);
    expect(warnings).toEqual([expect.stringContaining("Without search")]);
  });

  test("a group whose members are refused admits nobody", async () => {
    const { fake, readers, warnings } = await open("cloud");
    fake.fail({ match: /membersByGroupId/, answer: 403 });
    expect(await readers(fake.add())).toEqual([]);
    expect(warnings).toEqual([expect.stringContaining("admits nobody")]);
  });
});

describe("Confluence Data Center permissions", () => {
  test("before 9.1 they come from JSON-RPC, unless that shows a sign-in page", async () => {
    const { fake, readers, entry } = await open("data-center");
    fake.setGroup("ops", ["u1"]);
    fake.setSpace("ENG", { groups: ["ops"], users: ["u3"] });
    fake.fail({ match: /permissions/, answer: 404, times: Infinity });
    const id = fake.add();
    expect(await readers(id)).toEqual(["u1", "u3"]);
    fake.fail({ match: /json-rpc/, answer: () => new Response("<p>Sign in</p>"), times: Infinity });
    expect((await entry(id)).access).toEqual(NOBODY);
  });

  test("members that cannot be listed are found through each person's groups", async () => {
    const { fake, readers } = await open("data-center");
    fake.setUser("outsider");
    fake.fail({ match: /\/member\?/, answer: 403 });
    expect(await readers(fake.add())).toEqual(["u1", "u2", "u3"]);
  });
});
