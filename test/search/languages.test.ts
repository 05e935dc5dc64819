import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { isOtherThanEnglish } from "../../src/core/english.js";
import { modelCache } from "../../src/models/hub.js";
import { ENGLISH_PAIR, MULTILINGUAL_PAIR } from "../../src/models/known.js";
import { tempDir, writeFiles } from "../support/files.js";
import {
  documents,
  emptyHub,
  eventually,
  kb,
  open,
  openSynced,
  project,
  serveHttp,
  start,
} from "../support/kb.js";

const ENGLISH = {
  "training.md":
    "# Training\n\nEveryone has a training budget of 2,000 euros a year. It covers courses and books.\n",
  "leave.md": "# Holidays\n\nEvery employee gets 27 days of paid holiday a year.\n",
  "vpn.md": "# VPN\n\nThe network team runs the VPN. Ask in Slack if it is down.\n",
};
const OTHERS = {
  "报销.md": "# 差旅报销\n\n出差期间的住宿费每晚不得超过五百元。发票须在三十天内交给财务部。\n",
  "勤務.md":
    "# 在宅勤務\n\n在宅勤務は週に三日まで認められています。前日までに上司に連絡してください。\n",
  "주차.md": "# 주차 안내\n\n직원은 지하 2층 주차장을 무료로 이용할 수 있습니다.\n",
  "frist.md":
    "# Kündigung\n\nDie Kündigungsfrist beträgt drei Monate und beginnt mit dem Ende des Monats.\n",
};
const modelsOf = async (place) => {
  const { model, reranker } = (await kb(place, "status", "--json")).json().index;
  return { embedder: model, reranker };
};

test.each([
  ["Wie hoch ist mein Weiterbildungsbudget?", true],
  ["¿Cuántos días de vacaciones tengo?", true],
  ["Quel est le délai de préavis ?", true],
  ["How do I expense a trip to Los Angeles or Las Vegas?", false],
  ["Is the café à la carte?", false],
  ["kubectl get pods -n de --context es", false],
  [
    "José Núñez; María de la Cruz; Zoë van der Berg; Smith; Jones; Brown; Lee; Kim; Chen; Wu",
    false,
  ],
])("%j is in another language than English: %s", (text, isOther) => {
  expect(isOtherThanEnglish(text)).toBe(isOther);
});

test("an English wiki keeps its models, and tells whoever asks in another language", async () => {
  const place = project(ENGLISH);
  const base = await openSynced(place);
  expect(await modelsOf(place)).toEqual(ENGLISH_PAIR);
  for (const question of ["Wie hoch ist mein Budget für das VPN?", "VPN 是谁负责的？"]) {
    expect(await base.ask({ question })).toMatchObject({
      status: "not_found",
      answer: expect.stringMatching(/pages are in English.*Ask again in English/),
      possible: [],
      passages: [],
    });
    expect((await base.search({ query: question })).notes.join()).toContain("in English");
  }
  expect((await kb(place, "gaps", "--json")).json().gaps).toEqual([]);
  const reworded = { question: "VPN 是谁负责的？", queries: ["Who runs the VPN?"] };
  expect(JSON.stringify((await base.ask(reworded)).possible)).toContain("network team");
});

test("a wiki that gains other languages changes its models once, and says so", {
  timeout: 300_000,
}, async () => {
  const place = project(ENGLISH);
  await kb(place, "sync");
  writeFiles(place.docs, OTHERS);
  const { stderr, code } = await kb(place, "sync");
  expect([code, stderr]).toEqual([
    0,
    expect.stringMatching(/% of the text is in .*takes the multilingual/),
  ]);
  expect(await modelsOf(place)).toEqual(MULTILINGUAL_PAIR);

  const base = await open(place);
  for (const [question, fact] of [
    ["住宿费每晚最多多少钱？", "五百元"],
    ["在宅勤務は週に何日までできますか？", "三日"],
    ["직원은 어디에 주차할 수 있나요?", "지하 2층"],
    ["Wie lang ist die Kündigungsfrist?", "drei Monate"],
    ["Wie hoch ist mein Weiterbildungsbudget?", "2,000 euros"],
    ["员工每年有多少天带薪假期？", "27 days"],
  ]) {
    const { status, answer } = await base.ask({ question });
    expect([question, status, answer]).toEqual([
      question,
      "answered",
      expect.stringContaining(fact),
    ]);
  }

  writeFiles(
    place.docs,
    Object.fromEntries(Object.keys(OTHERS).map((name) => [name, "It has moved."])),
  );
  expect((await kb(place, "sync")).stderr).not.toMatch(/multilingual|Re-indexing/);
  expect(await modelsOf(place)).toEqual(MULTILINGUAL_PAIR);
});

test("languages gives a server's first index the multilingual models", {
  timeout: 300_000,
}, async () => {
  const server = await serveHttp(project(ENGLISH, { languages: ["en", "zh-CN"] }));
  await eventually(() => server.found("每年有多少天带薪假期"), 120_000).toMatch(/^# Holidays/);
  expect(server.output.stderr).toContain("lists Chinese under languages");
  expect(server.output.stderr).not.toContain("Re-indexing");
});

test("a server changes its models by itself, and answers meanwhile", {
  timeout: 300_000,
}, async () => {
  const place = project(ENGLISH);
  await kb(place, "sync");
  writeFiles(place.docs, OTHERS);
  const server = await serveHttp(place);
  await eventually(async () => {
    expect(await server.found("paid holiday")).toContain("27 days");
    return (await modelsOf(place)).embedder;
  }, 120_000).toBe(MULTILINGUAL_PAIR.embedder);
});

test("if the download fails, the sync keeps its models and says so", async () => {
  const cache = tempDir();
  symlinkSync(join(modelCache(), "Xenova"), join(cache, "Xenova"));
  const place = project({ ...ENGLISH, ...OTHERS }, { rerank: false });
  const env = { KB_MODEL_DIR: cache, HF_ENDPOINT: await emptyHub() };
  const { code, stdout, stderr } = await start(["sync"], { cwd: place.dir, env }).ended;
  expect(stderr).toMatch(/a download of 2\d\d MB/);
  expect([code, stdout]).toEqual([0, expect.stringContaining("the English ones are kept")]);
  expect((await modelsOf(place)).embedder).toBe(ENGLISH_PAIR.embedder);
  expect(documents(await (await open(place)).search({ query: "住宿费" }))[0]).toBe("docs:报销.md");
});

test("a model that kb.yaml names is never replaced", async () => {
  const place = project(OTHERS, { embedding: { model: ENGLISH_PAIR.embedder }, rerank: false });
  await openSynced(place);
  expect((await modelsOf(place)).embedder).toBe(ENGLISH_PAIR.embedder);
});
