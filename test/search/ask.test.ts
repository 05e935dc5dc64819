import { beforeAll, describe, expect, test } from "vitest";
import { HANDBOOK } from "../support/handbook.js";
import { open, openSynced, project } from "../support/kb.js";

const care = "Check the screen twice before you go on, and write the result down in the logbook.";
const STEPS = Array.from({ length: 14 }, (_, n) => `${n + 1}. Turn valve ${n + 1}. ${care}`);
const FILES = {
  ...HANDBOOK,
  "boiler.md": `# Boiler\n\n## Restarting the boiler\n\nTo restart the boiler:\n\n${STEPS.join("\n")}\n`,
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

  test("steps stay whole and in order, across passages", async () => {
    const { answer, citations, passages } = await base.ask({
      question: "How do I restart the boiler?",
    });
    expect(answer.match(/valve \d+/g)).toEqual(STEPS.map((_, n) => `valve ${n + 1}`));
    expect(citations.length).toBeGreaterThan(1);
    for (const { quote } of citations)
      expect(passages.some(({ text }) => text.includes(quote))).toBe(true);
  });

  test.each([
    "What is the capital of Mongolia?",
    "How do I reset my Salesforce password?",
    "火星上有没有液态水？",
    "What did DEC-0055 choose?",
  ])("%s is refused", async (question) => {
    expect(await base.ask({ question })).toMatchObject({ status: "not_found", citations: [] });
  });

  test("a refusal gives the nearest passages, marked as such", async () => {
    const { passages, notes } = await base.ask({
      question: "Who won the football world cup in 1998?",
    });
    expect(passages.length).toBeGreaterThan(0);
    expect(notes.join()).toContain("only the nearest");
  });
});

test("a standard's name is answered however it is spaced", async () => {
  const base = await openSynced(
    project({ "audit.md": "# Audits\n\nWe are certified to ISO 27001." }),
  );
  const status = async (name) => (await base.ask({ question: `Are we ${name} certified?` })).status;
  expect([await status("ISO-27001"), await status("ISO-9001")]).toEqual(["answered", "not_found"]);
});
