// Ranking, answers and refusal on the five public question sets. docs/benchmarks.md has the method.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Config } from "../src/config/config.js";
import { ANONYMOUS } from "../src/core/access.js";
import { SILENT } from "../src/core/log.js";
import {
  holdsEvidence,
  mean,
  parseQuestions,
  type Question,
  rankScores,
} from "../src/reports/evaluate.js";
import { senseOf } from "../src/retrieval/find.js";
import { Models } from "../src/retrieval/models.js";
import { type Lead, retrieve } from "../src/retrieval/retrieve.js";
import { Searcher } from "../src/service/searcher.js";
import { Store } from "../src/store/store.js";
import { plainText } from "../src/text/plain-text.js";
import { sentencesOf } from "../src/text/sentences.js";
import { queryTerms } from "../src/text/terms.js";
import {
  evalset,
  folderSource,
  printTable,
  ROOT,
  runParts,
  synced,
  writeConfig,
} from "./support/bench.js";

const ENGLISH = ["aws-docs", "mtrag-cloud", "clapnq", "scifact"];
/** Both are manuals of cloud services, so each is asked all of the other's questions. */
const ALIKE = ["aws-docs", "mtrag-cloud"];
const MULTILINGUAL = { model: "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2" };
const SAMPLE = 30;
const RUNS = [
  ...[...ENGLISH, "stard-zh"].map((set) => ({ name: set, set, embedding: {} })),
  { name: "stard-zh-multilingual", set: "stard-zh", embedding: MULTILINGUAL },
];

async function withSearcher<Result>(config: Config, work: (searcher: Searcher) => Promise<Result>) {
  const searcher = new Searcher(config, { log: SILENT });
  return work(searcher).finally(() => searcher.close());
}

function indexOf({ name, set, embedding }: (typeof RUNS)[number]) {
  return synced(writeConfig(name, { embedding, ...folderSource(evalset(set).docs) }));
}

function answerable(set: string) {
  return evalset(set).questions.filter(({ relevant }) => relevant.length > 0);
}

/** Each index by itself, with nothing added. */
async function singleIndexes(config: Config, questions: Question[]) {
  const models = new Models(config, SILENT);
  const scores = await new Store(config).read(async ({ snapshot }) => {
    const scope = await snapshot!.scope(() => true);
    const rows = [];
    for (const { question, relevant } of questions) {
      const ndcg = (leads: Lead[], score: (lead: Lead) => number) => {
        const documents = leads.sort((a, b) => score(b) - score(a)).map(({ document }) => document);
        return rankScores([...new Set(documents)], relevant).ndcg;
      };
      const sense = senseOf(question, snapshot!.recipe.embedding, models);
      const byWords = await retrieve(scope, queryTerms(question), Promise.resolve(undefined), 10);
      rows.push({
        keyword: ndcg(byWords, ({ keyword }) => keyword),
        vector: ndcg(await retrieve(scope, [], sense, 10), ({ similarity = 0 }) => similarity),
      });
    }
    return rows;
  });
  models.close();
  return {
    Keyword: mean(scores.map(({ keyword }) => keyword)),
    Vector: mean(scores.map(({ vector }) => vector)) || "-",
  };
}

async function ndcgs(searcher: Searcher, questions: Question[]) {
  const scores = [];
  for (const { question, relevant } of questions) {
    const { passages } = await searcher.search(ANONYMOUS, { query: question, limit: 20 });
    scores.push(rankScores([...new Set(passages.map(({ document }) => document))], relevant).ndcg);
  }
  return scores;
}

async function ranking() {
  const rows = [];
  for (const run of RUNS) {
    const config = await indexOf(run);
    const questions = answerable(run.set);
    const fused = await withSearcher({ ...config, rerank: false }, (one) => ndcgs(one, questions));
    const whole = await withSearcher(config, (one) => ndcgs(one, questions));
    const half = (parity: number) => mean(whole.filter((_, index) => index % 2 === parity));
    rows.push({
      Set: run.name,
      ...(await singleIndexes(config, questions)),
      Fused: mean(fused),
      Whole: mean(whole),
      "Odd half": half(0),
      "Even half": half(1),
    });
  }
  printTable(rows);
}

/** The first two sentences of a passage, below its headings. */
function openingOf(passage = "") {
  const text = plainText(passage.replace(/^(#.*\n+)+/, ""));
  return text.slice(0, sentencesOf(text, { start: 0, end: text.length }).slice(0, 2).at(-1)?.end);
}

/** Evenly spaced answerable questions. Asking every set all the others' would take an hour. */
function sampleOf(set: string) {
  const all = answerable(set);
  const at = (n: number) => all[Math.floor((n * all.length) / SAMPLE)]!.question;
  return Array.from({ length: SAMPLE }, (_, n) => at(n));
}

async function shareAnswered(searcher: Searcher, questions: string[]) {
  const answered = [];
  for (const question of questions) {
    answered.push((await searcher.ask(ANONYMOUS, { question })).status === "answered");
  }
  return mean(answered) as number;
}

/** Swaps two letters in the middle of the longest plain word. */
function misspelt(question: string) {
  const [word] = question.match(/\b[a-z]{5,}\b/g)?.sort((a, b) => b.length - a.length) ?? [];
  if (!word) return question;
  const at = word.length >> 1;
  return question.replace(
    word,
    word.slice(0, at - 1) + word[at] + word[at - 1] + word.slice(at + 1),
  );
}

async function answerScores(searcher: Searcher, questions: Question[]) {
  const rows = [];
  for (const { question, relevant, evidence } of questions) {
    const { status, citations, passages } = await searcher.ask(ANONYMOUS, { question });
    const quotes = citations.map(({ quote }) => quote);
    rows.push({
      isAnswerable: relevant.length > 0,
      hasEvidence: relevant.length > 0 && evidence.length > 0,
      answered: status === "answered",
      cited: holdsEvidence(quotes, evidence),
      opening: holdsEvidence([openingOf(passages[0]?.text)], evidence),
    });
  }
  const evidenced = rows.filter(({ hasEvidence }) => hasEvidence);
  return {
    "Evidence cited": mean(evidenced.map(({ cited }) => cited)),
    "Opening sentences": mean(evidenced.map(({ opening }) => opening)),
    Answered: mean(rows.filter((row) => row.isAnswerable).map((row) => row.answered)),
    "Unanswerable refused": mean(
      rows.filter((row) => !row.isAnswerable).map((row) => !row.answered),
    ),
  };
}

async function answers() {
  const rows = [];
  for (const run of RUNS) {
    const { questions } = evalset(run.set);
    const scores = await withSearcher(await indexOf(run), (one) => answerScores(one, questions));
    rows.push({ Set: run.name, ...scores });
  }
  printTable(rows);
}

/** A small knowledge base: this project's own docs, with model-labelled questions. */
async function manual() {
  const file = join(ROOT, "scripts/manual-questions.jsonl");
  const questions = parseQuestions(file, readFileSync(file, "utf8"));
  const config = await synced(writeConfig("manual", folderSource(join(ROOT, "docs"))));
  printTable([await withSearcher(config, (searcher) => answerScores(searcher, questions))]);
}

async function spelling() {
  const rows = [];
  for (const run of RUNS.slice(0, 2)) {
    const questions = sampleOf(run.set);
    const row = await withSearcher(await indexOf(run), async (searcher) => ({
      Set: run.name,
      Answered: await shareAnswered(searcher, questions),
      "Answered, misspelt": await shareAnswered(searcher, questions.map(misspelt)),
    }));
    rows.push(row);
  }
  printTable(rows);
}

async function refusal() {
  const rows = [];
  for (const run of RUNS.filter(({ set }) => ENGLISH.includes(set))) {
    const row: Record<string, unknown> = { "Index, asked the questions of": run.name };
    await withSearcher(await indexOf(run), async (searcher) => {
      for (const other of ENGLISH) {
        const isAlike = ALIKE.includes(run.set) && ALIKE.includes(other);
        const questions = isAlike
          ? answerable(other).map(({ question }) => question)
          : sampleOf(other);
        row[other] = other === run.set ? "-" : 1 - (await shareAnswered(searcher, questions));
      }
    });
    rows.push(row);
  }
  printTable(rows);
}

await runParts({ ranking, answers, refusal, spelling, manual });
