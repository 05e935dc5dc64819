import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { SHAPES, startIdentityProvider } from "../fakes/identity-provider.js";
import { CHROMIUM, FIREFOX, launchChromium, launchFirefox } from "../support/browser.js";
import { atEnd, eventually } from "../support/kb.js";
import { lacks } from "../support/programs.js";
import {
  BOB,
  EVE,
  holdReply,
  newPage,
  PHONE,
  SCRIPT_LINE,
  signIn,
  startSite,
  violations,
} from "./site.js";

const LLAMAS = "/?q=When+are+llamas+shorn%3F";
const ASK = "**/ask_knowledge";

let place;
let server;
beforeAll(async () => {
  ({ place, server } = await startSite());
});

test("the page's routes refuse forbidden pages, bad input and those who are not operators", async () => {
  const plans = { document: "board:plans.md" };
  const statusOf = async (path, body, token = BOB) => (await server.post(path, body, token)).status;
  expect([await statusOf("/api/page", plans), await statusOf("/api/page", plans, EVE)]).toEqual([
    404, 200,
  ]);
  const documents = ["board:plans.md", "docs:ops/restore.md"];
  const links = await (await server.post("/api/links", { documents }, BOB)).json();
  expect(Object.keys(links)).toEqual(["docs:ops/restore.md"]);
  expect(await statusOf("/api/feedback", { question: "Why?", helpful: "no" })).toBe(400);
  expect(await statusOf("/api/gaps/dismiss", { question: "Why?" })).toBe(403);
  expect((await server.get("/api/gaps", BOB)).status).toBe(403);
  expect((await server.get("/api/session")).status).toBe(401);
});

test.skipIf(lacks("Firefox", FIREFOX))(
  "in Firefox: sign in, ask, read, follow a link, go back and sign out",
  async () => {
    const browser = await launchFirefox();
    atEnd(() => browser.connected && browser.close());
    const page = await browser.newPage();
    const textOf = async (selector) =>
      (await page.waitForSelector(selector)).evaluate((element) => element.textContent);
    await page.goto(server.url);
    await (await page.waitForSelector("[type=password]")).type(`${BOB}\n`);
    await (await page.waitForSelector("#question")).type("When are llamas shorn?\n");
    expect(await textOf(".answer")).toContain("shorn in June");
    await page.click("a.cite");
    expect(await textOf("article .cited")).toBe("Llamas are shorn in June.");
    expect(await page.evaluate("scrollY")).toBeGreaterThan(1000);
    await page.keyboard.press("Escape");
    expect(await textOf("a.cite:focus")).toBe("1");
    await page.click("#sign-out");
    expect(await textOf(".sign-in h1")).toBe("Sign in");
    await browser.close();
  },
);

describe.skipIf(lacks("Chromium", CHROMIUM))("in Chromium", () => {
  let browser;
  beforeAll(async () => {
    browser = await launchChromium();
    atEnd(() => browser.close());
  });

  async function visit(path, { token = BOB, ...options } = {}) {
    const page = await newPage(browser, options);
    await page.goto(server.url + path);
    if (token) await signIn(page, token);
    return page;
  }

  async function visitAsOperator(path) {
    const page = await visit(path, { token: "" });
    await page.getByRole("button", { name: "Use single sign-on" }).click();
    await page.locator("#sign-out").waitFor();
    return page;
  }

  const link = (page, name) => page.getByRole("link", { name, exact: true }).first();
  const textOf = (page, selector = "main") => page.locator(selector).first().innerText();
  const scrollOf = (page) => page.evaluate("Math.round(scrollY)");

  async function expectOnScreen(locator) {
    const { y } = await locator.boundingBox();
    expect(y).toBeGreaterThan(0);
    expect(y).toBeLessThan(locator.page().viewportSize().height);
  }

  async function ask(page, question) {
    await page.locator("#question").fill(question);
    await page.keyboard.press("Enter");
  }

  describe("finding and reading", () => {
    test("a first search by keyboard alone takes under 150 KB, and opens at the cited lines", async () => {
      const page = await newPage(browser);
      const sizes = [];
      page.on("requestfinished", (request) => sizes.push(request.sizes()));
      await page.goto(server.url);
      await signIn(page, BOB);
      await page.locator("#question:focus").waitFor();
      await page.keyboard.type("When are llamas shorn?\n");
      expect(await textOf(page, ".answer .cited")).toBe("Llamas are shorn in June.");
      const marks = await page.locator(".passage").first().locator("mark").allInnerTexts();
      expect(marks).toEqual(["Llamas", "shorn"]);
      const bytes = (await Promise.all(sizes)).reduce(
        (sum, size) => sum + size.responseHeadersSize + size.responseBodySize,
        0,
      );
      expect(bytes).toBeGreaterThan(50_000);
      expect(bytes).toBeLessThan(150_000);

      await page.keyboard.press("ArrowDown");
      await page.keyboard.press("Enter");
      expect(await textOf(page, "article p.cited")).toBe("Llamas are shorn in June.");
      await expectOnScreen(page.locator("p.cited"));
    });

    test("Back, Escape and reload return to the same position and passage", async () => {
      const page = await visit("/?q=timeout+restore+release", {
        viewport: { width: 900, height: 400 },
      });
      const second = page.locator(".passage h3 a").nth(1);
      await second.focus();
      const scroll = await scrollOf(page);
      expect(scroll).toBeGreaterThan(0);
      const expectSamePlace = async () => {
        await second.and(page.locator(":focus")).waitFor();
        expect(await scrollOf(page)).toBe(scroll);
      };
      for (const leave of [() => page.goBack(), () => page.keyboard.press("Escape")]) {
        await page.keyboard.press("Enter");
        await page.locator(".reader").waitFor();
        await leave();
        await expectSamePlace();
      }
      await page.reload();
      await expectSamePlace();
    });

    test("code past line 2,000 is exact in the results, on screen in the reader, and copied whole", async () => {
      const page = await visit("/?q=quokka", {
        permissions: ["clipboard-read", "clipboard-write"],
      });
      expect(await textOf(page, ".passage pre")).toContain(SCRIPT_LINE);
      await page.goto(`${server.url}/?document=docs:ops/script.md&lines=2104-2104`);
      expect((await textOf(page, "pre .cited")).trim()).toBe(SCRIPT_LINE);
      await expectOnScreen(page.locator("pre .cited"));
      await page.getByRole("button", { name: "Copy" }).click();
      await page.getByRole("button", { name: "Copied" }).waitFor();
      const copied = await page.evaluate("navigator.clipboard.readText()");
      expect(copied).toBe(":\n".repeat(2100) + SCRIPT_LINE);
    });

    test("suggestions, links, the outline, backlinks and the tree lead from page to page", async () => {
      const page = await visit("/");
      await page.locator("#question").fill("restor");
      await page.getByRole("option", { name: "Restoring" }).waitFor();
      expect(await violations(page)).toEqual([]);
      await page.keyboard.press("ArrowDown");
      await page.keyboard.press("Enter");
      expect(await textOf(page, ".reader header")).toMatch(
        /docs.*ops.*Restoring.*Edited.*Owner: Platform team/s,
      );
      await page.locator(".tree [aria-current]").waitFor();
      expect(await violations(page)).toEqual([]);

      await page.locator(".outline").getByText("Limits").click();
      await expectOnScreen(page.locator("h2:focus", { hasText: "Limits" }));
      await link(page, "how to roll back").click();
      await expectOnScreen(page.locator("h2:focus", { hasText: "Rolling back" }));
      expect(await page.locator(".backlinks a").allInnerTexts()).toEqual(["Restoring"]);
      await page.locator(".tree").getByText("Faxing").click();
      expect(await textOf(page, ".reader .note")).toContain("Outdated");
      await page.locator(".breadcrumbs").getByText("ops").click();
      expect(await textOf(page, ".documents")).toMatch(/Deploying.*Faxing Outdated.*Restoring/s);
      expect(await violations(page)).toEqual([]);
    });

    test("a link in a passage opens in the reader, though its target is written elsewhere", async () => {
      const page = await visit("/?q=read+before+you+restore");
      const found = page.locator(".passage").getByRole("link", { name: "how to roll back" });
      expect(await found.getAttribute("href")).toContain("deploy.md#rolling-back");
    });

    test("recent changes narrow by folder, tag and date", async () => {
      const page = await visit("/?view=recent");
      const count = () => page.locator(".documents li").count();
      await page.getByLabel("Folder").selectOption("docs:ops/");
      await eventually(count).toBe(4);
      await page.getByLabel("Tag").selectOption("runbook");
      await page.getByLabel("Date").selectOption("Past week");
      await eventually(count).toBe(2);
      expect(await violations(page)).toEqual([]);
      await page.goto(`${server.url}/?view=recent&after=2999-01-01`);
      expect(await textOf(page, ".nothing")).toBe("No page fits these filters.");
    });

    test("on a phone a shared address keeps its filter, tables say that they scroll, and targets are large", async () => {
      const page = await visit("/?q=canary+timeout&source=docs", PHONE);
      const smallTargets = () =>
        page
          .locator(":is(a, button, select, summary, .chip):not(.markdown a, .skip):visible")
          .evaluateAll((all) =>
            all
              .filter((one) => one.getBoundingClientRect().height < 44)
              .map((one) => one.outerHTML),
          );
      expect(await textOf(page, ".answer table")).toContain("45 minutes");
      expect(await page.getByLabel("docs").isChecked()).toBe(true);
      expect(await smallTargets()).toEqual([]);
      await page.goto(`${server.url}/?document=docs:ops/restore.md`);
      await page.getByText("Scroll sideways").waitFor();
      expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(360);
      expect(await smallTargets()).toEqual([]);
    });

    test("a page's markup runs nothing and fetches nothing", async () => {
      const page = await visit("/?q=zebras");
      await page.locator(".passage h3 a").first().click();
      expect(await textOf(page, ".reader")).toContain("Zebras kick.");
      const live = "main :is(script, img, iframe, [onclick], [style], [href^=javascript])";
      expect([await page.locator(live).count(), await page.evaluate("window.owned")]).toEqual([
        0,
        undefined,
      ]);
      const policy = (await server.get("/")).headers.get("content-security-policy");
      expect(policy).toContain("default-src 'none'");
    });

    test("after an edit a quote is found again or said to be gone, and counts follow without a reload", async () => {
      const page = await visit("/?q=How+many+days+of+holiday+do+employees+get%3F");
      const address = await page.locator("a.cite").first().getAttribute("href");
      const file = join(place.docs, "people/leave.md");
      const edit = async (from, to) => {
        writeFileSync(file, readFileSync(file, "utf8").replace(from, to));
        const read = () => server.post("/api/page", { document: "people:leave.md" }, BOB);
        await eventually(async () => (await (await read()).json()).text).toContain(to);
      };
      writeFileSync(join(place.docs, "people/pets.md"), "# Pets\n\nDogs are welcome.\n");
      await edit("The office", "Welcome.\n\nRead on.\n\nThe office");
      await eventually(async () => {
        await page.evaluate("document.dispatchEvent(new Event('visibilitychange'))");
        return page.locator(".chip", { hasText: "people" }).innerText();
      }).toMatch(/people\s*3/);

      await page.goto(`${server.url}/${address}`);
      expect(await textOf(page, ".cited")).toContain("27 days");
      await edit("27 days", "25 days");
      await page.reload();
      expect(await textOf(page, ".reader .note")).toContain("This page has changed");
      expect(await page.locator(".cited").count()).toBe(0);

      // Until the edits have their vectors, later tests would see a note about that.
      const search = () => server.post("/api/tools/search_knowledge", { query: "holiday" }, BOB);
      await eventually(async () => (await (await search()).json()).note_kinds).not.toContain(
        "reader",
      );
    });
  });

  describe("answers and gaps", () => {
    test("a sure match, a doubtful one and none look different, and notes go by their kind", async () => {
      const page = await visit(LLAMAS);
      expect(await textOf(page, ".answer h2")).toBe("BEST MATCH");
      expect(await violations(page)).toEqual([]);
      await ask(page, "Which tuba did Napoleon prefer?");
      expect(await textOf(page, ".answer.missing h2")).toBe("NO ANSWER");
      expect(await violations(page)).toEqual([]);

      // Which questions are doubtful depends on the model, so a real reply is made into one.
      await page.route(ASK, async (route) => {
        const sure = await (await route.fetch()).json();
        const notes = {
          notes: ["For all.", "Use from_line.", "Run it."],
          note_kinds: ["reader", "assistant", "operator"],
        };
        const doubt = { status: "not_found", citations: [], possible: sure.citations };
        await route.fulfill({ json: { ...sure, ...doubt, ...notes } });
      });
      await ask(page, "Where is the fax machine?");
      expect(await textOf(page, ".answer.possible")).toMatch(
        /BEST MATCH.*before you rely.*Outdated.*cellar/s,
      );
      expect(await page.locator(".note").allInnerTexts()).toEqual(["For all."]);
      expect(await violations(page)).toEqual([]);
    });

    test("an operator sees a reloaded question once, and wrong answers, and can dismiss them", async () => {
      const bob = await visit("/?q=Is+there+a+gym%3F");
      await bob.locator(".answer").waitFor();
      await bob.reload();
      await bob.locator(".answer").waitFor();
      await ask(bob, "When are llamas shorn?");
      await bob.getByRole("button", { name: "This is wrong" }).click();
      await bob.getByText("Thank you").waitFor();

      const page = await visitAsOperator("/?view=status");
      const gap = page.locator(".ranking li", { hasText: "Is there a gym?" });
      expect(await gap.innerText()).toMatch(/Asked 1 time, last (just now|\d+ minutes? ago)/);
      const status = await page.locator("main").textContent();
      expect(status).toMatch(/empty\.md.*1 document(?!s).*marked as wrong.*llamas shorn.*Diary/s);
      expect(status).toContain("Syncs at 03:00 AM");
      expect(status).not.toMatch(/\* \*|\dT\d\d:/);
      expect(await violations(page)).toEqual([]);
      await gap.getByRole("button").click();
      await gap.waitFor({ state: "detached" });

      await link(page, "Search").click();
      await page.locator(".chip").first().waitFor();
      expect(await textOf(page, ".filters")).not.toContain("board");
      await link(page, "Connect").click();
      expect(await textOf(page, "pre")).not.toContain("Authorization");
    });

    test("a reader sees who they are, no forbidden page or operator's details, and a header to connect with", async () => {
      const page = await visit("/?document=board:plans.md");
      expect(await page.getByRole("alert").innerText()).toContain("There is no document");
      expect(await textOf(page, ".account")).toContain("bob");
      expect(await violations(page)).toEqual([]);
      await link(page, "Status").click();
      await page.locator(".card").first().waitFor();
      expect(await page.locator("main").textContent()).not.toMatch(
        /board|empty.md|Questions without/,
      );
      await link(page, "Connect").click();
      expect(await textOf(page, "pre")).toContain(`${server.url}/mcp --header "Authorization`);
      expect(await violations(page)).toEqual([]);
    });
  });

  describe("failures and signing out", () => {
    const retry = (page) => page.locator("main").getByRole("button", { name: "Try again" }).click();

    async function expectNothingLeft(page) {
      await page.getByLabel("Your token").waitFor();
      expect([page.url(), await page.title()]).toEqual([`${server.url}/`, "Knowledge base"]);
      const kept = await page.evaluate(
        "JSON.stringify([sessionStorage, localStorage, history.state])",
      );
      expect(kept + (await page.content())).not.toMatch(/Initech|plans|token-of|tuba|ada@|\beve\b/);
    }

    test("every view says that it is loading, says why it failed, and can try again", async () => {
      const page = await visit("/?view=connect");
      await page.locator("#sign-out").waitFor();
      // Or Status would try again by itself, at the next refresh.
      await page.route("**/api/session", () => {});
      const views = [
        [() => link(page, "Recent").click(), "**/list_documents", ".documents"],
        [() => link(page, "Status").click(), "**/api/status", ".card"],
        [() => ask(page, "llamas"), ASK, ".answer"],
        [() => page.locator(".passage h3 a").first().click(), "**/api/page", ".reader"],
        [() => page.locator(".breadcrumbs a").nth(1).click(), "**/list_documents", ".documents"],
      ];
      for (const [open, pattern, content] of views) {
        const stopped = [];
        await page.route(pattern, (route) => stopped.push(route));
        await open();
        await page.locator("main .waiting").waitFor();
        await eventually(async () => {
          await Promise.all(stopped.splice(0).map((route) => route.abort()));
          return page.locator("main [role=alert]").allInnerTexts();
        }).toEqual(["The server cannot be reached."]);
        await page.unroute(pattern);
        await retry(page);
        await page.locator(content).first().waitFor();
      }
    });

    test("a silent server times out, and a 429 says how long to wait", async () => {
      const page = await newPage(browser);
      await page.clock.install();
      await page.route(ASK, () => {}, { times: 1 });
      await page.goto(server.url + LLAMAS);
      await Promise.all([page.waitForRequest(ASK), signIn(page, BOB)]);
      await page.clock.fastForward(36_000);
      expect(await textOf(page, "[role=alert]")).toBe(
        "The server did not answer within 35 seconds.",
      );

      const refusal = {
        status: 429,
        headers: { "retry-after": "50" },
        json: { error: "Too many." },
      };
      await page.route(ASK, (route) => route.fulfill(refusal), { times: 1 });
      await retry(page);
      await page.getByText(/Too many\. Wait [45]\d seconds\./).waitFor();
      expect(await page.getByRole("button", { name: "Try again" }).isDisabled()).toBe(true);
      await page.clock.fastForward(50_000);
      await retry(page);
      await page.locator(".answer").waitFor();
    });

    test("signing out aborts an answer that is loading, and the next person never sees it", async () => {
      const page = await visit("/?document=board:plans.md", { token: EVE });
      await page.locator(".reader").waitFor();
      const reply = await holdReply(page, ASK);
      await ask(page, "When will the company buy Initech?");
      await reply.held;
      await Promise.all([page.waitForEvent("requestfailed"), page.locator("#sign-out").click()]);
      await expectNothingLeft(page);
      await signIn(page, BOB);
      await page.locator(".documents").waitFor();
      reply.release();
      await page.goBack();
      await page.locator(".home .documents").waitFor();
      expect(page.url() + (await page.content())).not.toMatch(/Initech|plans/);
    });

    test("signing out while the gaps are loading prints nothing under the form", async () => {
      const page = await visitAsOperator("/");
      const reply = await holdReply(page, "**/api/gaps?*");
      await link(page, "Status").click();
      await reply.held;
      await Promise.all([page.waitForEvent("requestfailed"), page.locator("#sign-out").click()]);
      reply.release();
      await expectNothingLeft(page);
    });

    test("a wrong token is told so", async () => {
      const page = await visit("/", { token: "wrong" });
      expect(await page.getByRole("alert").innerText()).toBe("The token is not known.");
      expect(await violations(page)).toEqual([]);
    });

    test("a cookie's session ends at sign-out, and stays shut until the server has been told", async () => {
      const provider = await startIdentityProvider(SHAPES.auth0, `${server.url}/auth/callback`);
      atEnd(provider.close);
      place.configure({ http: { oidc: provider.oidc } });
      await eventually(async () => (await server.get("/api/sign-in")).json()).toMatchObject({
        session: true,
      });
      const page = await visitAsOperator(LLAMAS);
      expect(await textOf(page, ".answer")).toContain("shorn in June");

      await page.route("**/auth/sign-out", (route) => route.abort(), { times: 2 });
      await page.locator("#sign-out").click();
      await page.getByText("Signing out is not complete").waitFor();
      await page.reload();
      await expectNothingLeft(page);
      await Promise.all([page.waitForResponse("**/auth/sign-out"), retry(page)]);
      expect(await page.evaluate("fetch('api/session').then(({ status }) => status)")).toBe(401);
    });

    // Last, since it stops the server.
    test("with the server down, signing out clears the page and signing in keeps the form", async () => {
      const page = await visit("/?document=board:plans.md", { token: EVE });
      expect(await textOf(page, ".reader")).toContain("Initech");
      await server.stop();
      await page.locator("#sign-out").click();
      await expectNothingLeft(page);
      await signIn(page, BOB);
      expect(await page.getByRole("alert").innerText()).toBe("The server cannot be reached.");
      expect(await page.getByLabel("Your token").inputValue()).toBe(BOB);
    });
  });
});
