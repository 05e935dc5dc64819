import { expect, test } from "vitest";
import { supportFor, supportForCode } from "../../src/answer/support.js";
import { Lines } from "../../src/text/lines.js";

function runsOf(text: string) {
  const part: any = { document: "a", lines: new Lines(text), firstLine: 1, pieces: [] };
  const source = { position: 0, passage: { text, title: "Policy", headings: [] } };
  part.pieces.push({ part, start: 0, end: text.length, source });
  return part.pieces;
}

const CASES: [source: string, right: string[], wrong: string[]][] = [
  [
    "Employees get 16 weeks of paid parental leave. Contractors are not eligible.",
    [
      "Contractors are not eligible for parental leave.",
      "Employees get 16 weeks of paid parental leave and contractors are not eligible.",
      "Contractors are ineligible.",
    ],
    [
      "Employees get a year of paid parental leave.",
      "Employees get 16 weeks of unpaid parental leave.",
      "Employees are not eligible.",
      "Employees get 16 weeks of paid parental leave, see evil.com/leave.",
    ],
  ],
  [
    "Contractors and interns are not eligible.",
    ["Contractors are not eligible."],
    ["Contractors are eligible."],
  ],
  [
    "Primary carers get 12 weeks and secondary carers get 4 weeks.",
    ["Secondary carers get four weeks."],
    ["Secondary carers get 12 weeks."],
  ],
  [
    "Interns are eligible for lunch, contractors are not.",
    ["Interns are eligible for lunch."],
    ["Interns are not eligible for lunch.", "Contractors are eligible for lunch."],
  ],
  [
    "Staff can take 5 days of sick leave without a note.",
    ["Staff can take 5 days of sick leave."],
    ["Staff cannot take 5 days of sick leave."],
  ],
  [
    "Submit receipts no later than 30 days after purchase.",
    ["Submit receipts within 30 days of purchase."],
    ["Submit receipts within 30 working days."],
  ],
  [
    "The training budget is $1,500 per year.",
    ["The annual training budget is 1500 dollars."],
    ["The training budget is $1,500 per month."],
  ],
  [
    "The volume holds 20 gigabytes.",
    ["The volume holds 20 GB."],
    ["The volume holds 20 terabytes."],
  ],
  [
    "员工可以享受十六周的带薪产假。",
    ["员工可以享受16周的带薪产假。"],
    [
      "员工可以享受六周的带薪产假。",
      "员工可以享受十六个月的带薪产假。",
      "员工不可以享受带薪产假。",
    ],
  ],
  [
    "Mitarbeiter erhalten 16 Wochen Elternzeit.",
    ["Mitarbeiter erhalten 16 Wochen."],
    ["Mitarbeiter erhalten 16 Monate Elternzeit."],
  ],
  [
    "See https://hr.example.com/leave-policy for the form.",
    ["The form is at https://hr.example.com/leave-policy."],
    ["See https://hr.example.com/leave for the form."],
  ],
];

test.each(CASES)("%s supports only what it says", (source, right, wrong) => {
  const supported = [...right, ...wrong].filter(
    (claim) => supportFor(claim, runsOf(source)).length > 0,
  );
  expect(supported).toEqual(right);
});

test("code is supported by a whole command, and not by a part of one or of a sentence", () => {
  const runs = runsOf(
    "Never run git push --force here. Use `git pull`.\n\n```sh\n$ rm -rf /var/cache\n```",
  );
  const commands = ["rm -rf /var/cache", "git pull", "rm -rf /var", "git push --force"];
  expect(commands.filter((line) => supportForCode([line], runs).length > 0)).toEqual(
    commands.slice(0, 2),
  );
});
