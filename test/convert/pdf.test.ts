import { PDFDocument } from "pdf-lib";
import { expect, test } from "vitest";
import { converted } from "../support/convert.js";

type Text = [text: string, x: number, y: number];

async function read(pages: Text[][], title?: string) {
  const document = await PDFDocument.create();
  if (title) document.setTitle(title);
  for (const texts of pages) {
    const page = document.addPage();
    for (const [text, x, y] of texts) page.drawText(text, { x, y, size: 10 });
  }
  return converted("pdf", await document.save());
}

/** Drawn row by row, with a column for each cell. */
function rows(...lines: (string | string[])[]) {
  return lines.flatMap((line, row) =>
    [line].flat().map((text, column): Text => [text, 40 + column * 180, 700 - row * 13]),
  );
}

async function linesOf(...pages: Text[][]) {
  return (await read(pages)).markdown.split("\n").filter(Boolean);
}

test("a sentence that crosses a page is whole, without the header and footer between", async () => {
  const bodies = [
    rows("For flights longer than eight hours, staff may book"),
    rows("premium economy. Taxis need the approval of the"),
    rows("Finance Director. Keep receipts."),
  ];
  const pages = bodies.map((body, index): Text[] => [
    ["Travel policy", 40, 800],
    ...body,
    [`Page ${index + 1} of 3`, 40, 40],
  ]);
  expect(await linesOf(...pages)).toEqual([
    "## Page 1",
    "For flights longer than eight hours, staff may book premium economy.",
    "## Page 2",
    "Taxis need the approval of the Finance Director.",
    "## Page 3",
    "Keep receipts.",
    "## Headers and footers",
    "Travel policy",
  ]);
});

test("a heading at the top of a page is neither a header nor the end of a sentence", async () => {
  const pages = [1, 2, 3].map((step): Text[] => [
    [`Step ${step}`, 40, 780],
    ...rows("Things to bring along to the meeting"),
  ]);
  const steps = (await linesOf(...pages)).filter((line) => line.includes("Step"));
  expect(steps).toEqual(["Step 1", "Step 2", "Step 3"]);
});

test.each([
  [["Ask for reim-", "bursement."], "Ask for reimbursement."],
  [["Use the self-", "service desk."], "Use the self-service desk."],
  [["Sign-in is by sign-", "in link."], "Sign-in is by sign-in link."],
  [["Quote ticket INC-", "2291."], "Quote ticket INC-2291."],
  [["Both pre-", "and post-tax."], "Both pre- and post-tax."],
])("a hyphen at the end of a line: %j", async (lines, joined) => {
  expect(await linesOf(rows(...lines))).toEqual(["## Page 1", joined]);
});

test("columns that are drawn row by row stay apart", async () => {
  const page = rows(
    "Notices for everyone who works in the two buildings by the river, from the caretaker",
    [
      "Couriers ring at the side door and",
      "Bicycles are stored in the cellar",
      "Visitors sign in at the desk",
    ],
    ["leave parcels in the steel cage by", "and need a sticker.", "and wear a badge."],
    ["the stairs."],
  );
  expect((await linesOf(page)).slice(2)).toEqual([
    "Couriers ring at the side door and leave parcels in the steel cage by the stairs.",
    "Bicycles are stored in the cellar and need a sticker.",
    "Visitors sign in at the desk and wear a badge.",
  ]);
});

test("a table's rows stay together", async () => {
  const short = [
    ["Taxi to the airport or station", "40 euros."],
    ["Hotel in a capital city", "180 euros."],
  ];
  expect((await linesOf(rows(...short))).slice(1)).toEqual(short.map((row) => row.join(" ")));
  const long = rows(
    ["Who pays for the hotel over a", "The employee pays for the"],
    ["weekend?", "extra nights."],
    [],
    ["Who books it when the portal", "The office manager books"],
    ["is down?", "it by phone."],
  );
  expect((await linesOf(long)).slice(1)).toEqual([
    "Who pays for the hotel over a weekend?",
    "The employee pays for the extra nights.",
    "Who books it when the portal is down?",
    "The office manager books it by phone.",
  ]);
});

test("a placeholder is no title", async () => {
  for (const title of ["(anonymous)", "Untitled-1", "Document1", "Corporate template", "a.docx"]) {
    expect.soft((await read([rows("Text")], title)).title).toBeUndefined();
  }
  for (const title of ["Anonymous reporting", "差旅政策", "Document retention"]) {
    expect.soft((await read([rows("Text")], title)).title).toBe(title);
  }
});
