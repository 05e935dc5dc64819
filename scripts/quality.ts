// Ranking, answers and refusal on the public question sets. docs/benchmarks.md has the method.
import type { Config } from "../src/config/config.js";
import { ANONYMOUS } from "../src/core/access.js";
import { mean, rankScores } from "../src/reports/measures.js";
import type { Question } from "../src/reports/question-set.js";
import { type EvaluationOptions, evaluateAs } from "../src/service/evaluation.js";
import type { Searcher } from "../src/service/searcher.js";
import { evalset, printTable, runParts } from "./support/bench.js";
import { HANDBOOKS, indexOf, multilingualIndexOf, withSearcher } from "./support/sets.js";

const ENGLISH = ["aws-docs", "mtrag-cloud", "clapnq", "scifact"];
/** Both are manuals of cloud services, so each is asked all of the other's questions. */
const ALIKE = ["aws-docs", "mtrag-cloud"];
const SAMPLE = 30;

function answerable(set: string): Question[] {
  return evalset(set).questions.filter(({ relevant }) => relevant.length > 0);
}

/** Evenly spaced answerable questions. Asking every set all the others' would take an hour. */
function sampleOf(set: string): string[] {
  const all = answerable(set);
  const at = (n: number): string => all[Math.floor((n * all.length) / SAMPLE)]?.question ?? "";
  return Array.from({ length: SAMPLE }, (_, n) => at(n));
}

async function ndcgOf(config: Config, set: string): Promise<number | null> {
  return withSearcher(config, async (searcher) => {
    const scores = [];
    for (const { question, relevant } of answerable(set)) {
      const { passages } = await searcher.search(ANONYMOUS, { query: question, limit: 20 });
      scores.push(
        rankScores([...new Set(passages.map(({ document }) => document))], relevant).ndcg,
      );
    }
    return mean(scores);
  });
}

async function shareAnswered(searcher: Searcher, questions: string[]): Promise<number> {
  const answered = [];
  for (const question of questions) {
    answered.push((await searcher.ask(ANONYMOUS, { question })).status === "answered");
  }
  return mean(answered) as number;
}

/** What `kb eval` gives on these sets. */
async function evaluations(sets: string[]): Promise<void> {
  const rows = [];
  for (const set of sets) {
    const result = await withSearcher(await indexOf(set), (searcher) =>
      evaluateAs(searcher, ANONYMOUS, evalset(set).questions),
    );
    rows.push({
      Set: set,
      "nDCG@10": result.ndcg_at_10,
      Complete: result.complete_and_fits,
      Fits: result.fits,
      Right: result.right,
      "Right or offered": result.right_or_offered,
      Answered: result.answered,
      "Flatly denied": result.flatly_refused,
      "Near misses not answered": result.refused,
      "Median length": result.median_answer_length,
      "Search, ms": result.latency_ms.search.median,
      "Ask, ms": result.latency_ms.ask.median,
    });
  }
  printTable(rows);
}

/** The questions whose answers need several facts. */
async function tasks(): Promise<void> {
  const rows = [];
  for (const set of HANDBOOKS) {
    const { questions } = evalset(set, "tasks.jsonl");
    const row = await withSearcher(await indexOf(set), async (searcher) => {
      const run = (options: EvaluationOptions) =>
        evaluateAs(searcher, ANONYMOUS, questions, options);
      const usual = await run({});
      return {
        Set: set,
        Complete: usual.complete_and_fits,
        "With queries": (await run({ withQueries: true })).complete_and_fits,
        "In 20,000": (await run({ maxCharacters: 20_000 })).complete_and_fits,
        Fits: usual.fits,
        "Mean size": usual.mean_characters,
        "Flatly denied": usual.flatly_refused,
      };
    });
    rows.push(row);
  }
  printTable(rows);
}

async function ranking(): Promise<void> {
  const rows = [];
  for (const set of [...HANDBOOKS, ...ENGLISH, "stard-zh"]) {
    const config = await indexOf(set);
    rows.push({
      Set: set,
      "No reranker": await ndcgOf({ ...config, rerank: false }, set),
      "nDCG@10": await ndcgOf(config, set),
    });
  }
  printTable(rows);
}

/** The handbooks, asked in other languages with `languages` set. */
async function translated(): Promise<void> {
  const rows = [];
  for (const set of HANDBOOKS) {
    const result = await withSearcher(await multilingualIndexOf(set), (searcher) =>
      evaluateAs(searcher, ANONYMOUS, evalset(set, "translated.jsonl").questions),
    );
    rows.push({
      Set: set,
      "nDCG@10": result.ndcg_at_10,
      Complete: result.complete_and_fits,
      "Flatly denied": result.flatly_refused,
      "Ask, ms": result.latency_ms.ask.median,
    });
  }
  printTable(rows);
}

/** Swaps two letters in the middle of the longest plain word. */
function misspelt(question: string): string {
  const [word] = question.match(/\b[a-z]{5,}\b/g)?.sort((a, b) => b.length - a.length) ?? [];
  if (!word) return question;
  const at = word.length >> 1;
  return question.replace(
    word,
    word.slice(0, at - 1) + word[at] + word[at - 1] + word.slice(at + 1),
  );
}

async function spelling(): Promise<void> {
  const rows = [];
  for (const set of ALIKE) {
    const questions = sampleOf(set);
    const row = await withSearcher(await indexOf(set), async (searcher) => ({
      Set: set,
      Answered: await shareAnswered(searcher, questions),
      "Answered, misspelt": await shareAnswered(searcher, questions.map(misspelt)),
    }));
    rows.push(row);
  }
  printTable(rows);
}

async function refusal(): Promise<void> {
  const rows = [];
  for (const set of ENGLISH) {
    const row: Record<string, unknown> = { "Index, asked the questions of": set };
    await withSearcher(await indexOf(set), async (searcher) => {
      for (const other of ENGLISH) {
        const isAlike = ALIKE.includes(set) && ALIKE.includes(other);
        const questions = isAlike
          ? answerable(other).map(({ question }) => question)
          : sampleOf(other);
        row[other] = other === set ? "-" : 1 - (await shareAnswered(searcher, questions));
      }
    });
    rows.push(row);
  }
  printTable(rows);
}

await runParts({
  handbooks: () => evaluations(HANDBOOKS),
  tasks,
  ranking,
  translated,
  answers: () => evaluations(ENGLISH),
  refusal,
  spelling,
});
