import { beforeAll, describe, expect, test } from "vitest";
import { CHROMIUM, launchChromium } from "../support/browser.js";
import { HANDBOOK } from "../support/handbook.js";
import { atEnd, eventually, openSynced, project, serveHttp } from "../support/kb.js";
import { freePort } from "../support/loopback.js";
import { AUDIENCE, startProvider } from "../support/oidc.js";

const HOSTILE = `---
title: <img src=x onerror="window.owned=1"> Zebra care
---
Zebras <script>window.owned=1</script> need [hay](javascript:window.owned=1) daily.

![pixel](https://tracker.example/p.png) <iframe src="https://tracker.example/"></iframe>

<div onclick="window.owned=1" style="position:fixed">Zebras kick.</div>
`;

describe.skipIf(!CHROMIUM)("the web page, in Chromium", () => {
  let browser;
  let server;
  let provider;
  beforeAll(async () => {
    const port = await freePort();
    provider = await startProvider(`http://127.0.0.1:${port}/`);
    const folder = (path) => ({ type: "markdown", path, readers: "everyone" });
    const filler = "Nothing happened on this day.\n\n".repeat(80);
    const place = project(
      {
        ...HANDBOOK,
        "zebras.md": HOSTILE,
        "empty.md": "",
        "diary.md": `# Diary\n\n${filler}## Llamas\n\nLlamas are shorn in June.\n`,
        "board.md": "---\nreaders: [group:board]\n---\nWe buy Initech.",
      },
      {
        sources: {
          docs: { ...folder("docs"), exclude: ["people"] },
          people: folder("docs/people"),
        },
        users: { "ada@example.com": { operator: true }, bob: { token: "token-of-bob" } },
        http: { oidc: { issuer: provider.issuer, audience: AUDIENCE, clientId: "page" } },
      },
    );
    await openSynced(place);
    server = await serveHttp(place, "--http", `${port}`);
    browser = await launchChromium();
    atEnd(() => browser.close());
  });

  async function visit(path, options = {}) {
    const page = await (await browser.newContext(options)).newPage();
    const faults: string[] = [];
    page.on("pageerror", ({ message }) => faults.push(message));
    page.on(
      "console",
      (line) => /Content Security|Trusted/i.test(line.text()) && faults.push(line.text()),
    );
    page.on(
      "request",
      (request) => request.url().startsWith("http://127.0.0.1:") || faults.push(request.url()),
    );
    await page.goto(server.url + path);
    return { page, faults };
  }

  async function visitAsBob(path, options = {}) {
    const visited = await visit(path, options);
    await visited.page.getByLabel("Your token").fill("token-of-bob");
    await visited.page.keyboard.press("Enter");
    return visited;
  }

  test("by keyboard alone: search, open the reader at the cited lines, and go back", async () => {
    const { page, faults } = await visitAsBob("/");
    await page.locator("#question:focus").waitFor();
    await page.keyboard.type("When are llamas shorn?\n");
    expect(await page.locator(".answer").innerText()).toMatch(/shorn in June\.\s*1/);
    expect(await page.locator(".passage").first().locator("mark").allInnerTexts()).toEqual([
      "Llamas",
      "shorn",
    ]);
    expect(page.url()).toContain("?q=When+are+llamas");

    await page.keyboard.press("ArrowDown");
    await page.keyboard.press("Enter");
    const cited = page.locator("p.cited");
    expect(await cited.innerText()).toBe("Llamas are shorn in June.");
    expect((await cited.boundingBox()).y).toBeLessThan(page.viewportSize().height);
    await page.keyboard.press("Escape");
    await page.locator(".answer").waitFor();
    expect(faults).toEqual([]);
  });

  test("a shared address keeps its search and filter through sign-in, on a dark phone", async () => {
    const phone = { viewport: { width: 360, height: 700 }, colorScheme: "dark" };
    const { page } = await visitAsBob("/?q=canary+timeout&source=docs", phone);
    expect(await page.locator(".answer table").innerText()).toContain("45 minutes");
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(360);
    expect(await page.evaluate("getComputedStyle(document.body).backgroundColor")).toBe(
      "rgb(18, 22, 21)",
    );
    await page.getByLabel("people").click();
    await page.getByLabel("docs").click();
    await page.locator(".answer.missing").waitFor();
  });

  test("a page's markup runs nothing and fetches nothing", async () => {
    const { page, faults } = await visitAsBob("/?q=zebras");
    await page.locator(".passage h3 a").first().click();
    await eventually(() => page.locator(".reader").innerText()).toContain("Zebras kick.");
    expect(
      await page
        .locator("main :is(script, img, iframe, [onclick], [style], [href^=javascript])")
        .count(),
    ).toBe(0);
    expect([await page.evaluate("window.owned"), faults]).toEqual([undefined, []]);
    expect((await server.get("/")).headers.get("content-security-policy")).toContain(
      "default-src 'none'",
    );
  });

  test("a reader sees no forbidden page and no operator's details, and can copy a configuration", async () => {
    const { page } = await visitAsBob("/?document=docs:board.md");
    expect(await page.getByRole("alert").innerText()).toContain("There is no document");
    await page.getByRole("link", { name: "Status" }).click();
    await page.locator(".card").first().waitFor();
    expect(await page.locator("main").textContent()).not.toMatch(/empty.md|Questions without/);
    await page.getByRole("link", { name: "Connect" }).click();
    expect(await page.locator("pre").first().innerText()).toContain(`${server.url}/mcp`);
  });

  test("an operator signs in through the provider, and sees skipped pages and gaps", async () => {
    await server.post("/api/tools/ask_knowledge", { question: "Is there a gym?" }, "token-of-bob");
    const { page, faults } = await visit("/?view=status");
    await page.getByRole("button", { name: "Use single sign-on" }).click();
    await eventually(() => page.locator("main").textContent()).toMatch(
      /empty.md.*Is there a gym\?/,
    );
    expect(faults).toEqual([]);
  });

  test("a wrong token is told so", async () => {
    const { page } = await visit("/");
    await page.getByLabel("Your token").fill("wrong");
    await page.keyboard.press("Enter");
    expect(await page.getByRole("alert").innerText()).toBe("The token is not known.");
  });
});
