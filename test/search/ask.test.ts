import { beforeAll, describe, expect, test } from "vitest";
import { HANDBOOK } from "../support/handbook.js";
import { open, openSynced, project } from "../support/kb.js";

const care = "Check the screen twice before you go on, and write the result down in the logbook.";
const STEPS = Array.from({ length: 14 }, (_, n) => `${n + 1}. Turn valve ${n + 1}. ${care}`);
const FILES = {
  ...HANDBOOK,
  "boiler.md": `# Boiler\n\n## Restarting the boiler\n\nTo restart the boiler:\n\n${STEPS.join("\n")}\n`,
  "hello.md": "# Hello world\n\nHello, and thanks for being there.\n",
  "vpn.md":
    "# VPN\n\nIt is run by the network team. Connect to the VPN with this command:\n\n```sh\ntunnel up --profile office\n```\n",
};

const place = project(FILES);
beforeAll(() => openSynced(place));

describe.each([true, false])("with rerank: %s", (rerank) => {
  let base;
  beforeAll(async () => {
    place.configure({ rerank });
    base = await open(place);
  });

  test.each([
    ["How many days of paid holiday do employees get?", "27 days", "office is closed"],
    ["How many days of paid holdiay do emplyees get?", "27 days", "office is closed"],
    ["What is the canary timeout?", "| Canary | 45 minutes |", "Releases go out"],
    ["Which command connects to the VPN?", "tunnel up --profile office", "holiday"],
    ["住宿费每晚不得超过多少？", "五百元", "发票"],
    ["DEC-0054", "PostgreSQL", "queue"],
  ])("%s is answered by %j", async (question, wanted, unwanted) => {
    const { status, answer, citations, passages } = await base.ask({ question });
    expect([status, answer]).toEqual(["answered", expect.stringContaining(wanted)]);
    expect(answer).not.toContain(unwanted);
    for (const { n, document, quote, lines } of citations) {
      expect(answer).toContain(`[${n}]`);
      expect(passages.some((one) => one.document === document && one.text.includes(quote))).toBe(
        true,
      );
      const file = FILES[document.replace("docs:", "")];
      expect(
        file
          .split("\n")
          .slice(lines[0] - 1, lines[1])
          .join("\n"),
      ).toContain(quote);
    }
  });

  test("a long procedure is whole in one passage, and the answer says that it has only a part", async () => {
    const { answer, passages } = await base.ask({ question: "How do I restart the boiler?" });
    expect(passages[0].text).toBe(FILES["boiler.md"].trim());
    const quoted = answer.match(/valve \d+/g);
    expect(quoted).toEqual(quoted.map((_, n) => `valve ${n + 1}`));
    expect(answer).toContain("only part of a procedure");
  });

  test("a short procedure is quoted whole, and not called a part", async () => {
    const { answer } = await base.ask({ question: "How do I roll back a release?" });
    expect(answer).toMatch(/shipit history[\s\S]*shipit revert/);
    expect(answer).not.toContain("only part");
  });

  test.each([
    "What is the capital of Mongolia?",
    "How do I reset my Salesforce password?",
    "火星上有没有液态水？",
    "What did DEC-0055 choose?",
    "hello",
    "Hi there, thanks!",
  ])("%s is refused", async (question) => {
    expect(await base.ask({ question })).toMatchObject({ status: "not_found", citations: [] });
  });

  test("a refusal is a few words, and claims only that nothing was found", async () => {
    const result = await base.ask({ question: "Who won the football world cup in 1998?" });
    expect(result.possible).toEqual([]);
    expect(JSON.stringify(result).length).toBeLessThan(1000);
    expect(result.answer).toBe("Nothing that was found seems to answer this question.");
  });
});

test("a standard's name is answered however it is spaced", async () => {
  const base = await openSynced(
    project({ "audit.md": "# Audits\n\nWe are certified to ISO 27001." }),
  );
  const status = async (name) => (await base.ask({ question: `Are we ${name} certified?` })).status;
  expect([await status("ISO-27001"), await status("ISO-9001")]).toEqual(["answered", "not_found"]);
});
