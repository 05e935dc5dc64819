// Fits the weights of the confidence on the handbook sets, and reports each set with that set left
// out of the fit. With --write, it stores the weights that all three give. Models may be
// named, to fit only those. See docs/search.md.

import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { ANSWER_DEPTH } from "../src/answer/answer.js";
import { citationsOf } from "../src/answer/citations.js";
import { chanceFrom, type Features } from "../src/answer/confidence.js";
import { hitsOf } from "../src/answer/evidence.js";
import { findingOf } from "../src/answer/finding.js";
import { readAround, textOf } from "../src/answer/parts.js";
import { quotedAnswer } from "../src/answer/quoted.js";
import type { Config } from "../src/config/config.js";
import { SILENT } from "../src/core/log.js";
import { RESULT_CHARACTERS } from "../src/core/results.js";
import { FITS } from "../src/models/confidence-fits.js";
import { ENGLISH_PAIR, type Fit, MULTILINGUAL_PAIR } from "../src/models/known.js";
import { outcomeOf } from "../src/reports/evaluate.js";
import { holdsEvidence, mean, percentiles } from "../src/reports/measures.js";
import type { Question } from "../src/reports/question-set.js";
import { Models } from "../src/retrieval/models.js";
import { type RankOptions, rank } from "../src/retrieval/rank.js";
import { Store } from "../src/store/store.js";
import { evalset, printTable, ROOT } from "./support/bench.js";
import { fitLogistic } from "./support/logistic.js";
import { HANDBOOKS, indexOf, multilingualIndexOf } from "./support/sets.js";

type Name = keyof Features;

/** What is fitted: a model's weights, on an index of its pair, with these features. */
interface Basis {
  model: string;
  isMultilingual?: boolean;
  reranker?: string;
  features: Name[];
}

const BASES: Basis[] = [
  ...[ENGLISH_PAIR, MULTILINGUAL_PAIR].flatMap(({ embedder, reranker }, index): Basis[] => [
    {
      model: reranker,
      isMultilingual: index > 0,
      reranker,
      features: ["passageLogit", "quoteLogit", "pageHoldsAll"],
    },
    {
      model: embedder,
      isMultilingual: index > 0,
      features: ["similarity", "coverage", "pageHoldsAll"],
    },
  ]),
  { model: "keywords", features: ["coverage", "sharedWords", "pageHoldsAll"] },
];
/** The bar leaves this share of the near misses unanswered, and the floor denies that of the others. */
const NEAR_MISSES_BELOW_BAR = 0.905;
const ANSWERABLE_BELOW_FLOOR = 0.005;

interface Sample {
  set: string;
  isAnswerable: boolean;
  isRight: boolean;
  isOffered: boolean;
  length: number;
  features: Features;
  /** Set if a rule decides, whatever the weights. */
  ruled?: number;
}

/** What would be answered and offered, if the confidence allowed. */
async function sampleOf(
  set: string,
  asked: Question,
  options: RankOptions & { config: Config },
): Promise<Sample[]> {
  const ranking = await rank(asked.question, options);
  const characters = RESULT_CHARACTERS.usual;
  const pieces = await readAround(options.scope, hitsOf(ranking), characters);
  const finding = await findingOf(ranking, pieces, { ...options, characters });
  if (!finding) return [];
  const { features, rule, value } = finding.confidence;
  const answer = quotedAnswer(ranking.query, finding.key);
  const answered = { status: "answered", answer, citations: citationsOf(finding.key) } as const;
  return [
    {
      set,
      isAnswerable: asked.relevant.length > 0,
      isRight: outcomeOf(asked, answered) === "right",
      isOffered: holdsEvidence(finding.possible.map(textOf), asked.evidence),
      length: answer.length,
      features,
      ruled: rule && value,
    },
  ];
}

async function samplesFor(basis: Basis): Promise<Sample[]> {
  const samples: Sample[] = [];
  for (const set of HANDBOOKS) {
    const config = await (basis.isMultilingual ? multilingualIndexOf(set) : indexOf(set));
    const models = new Models(config, SILENT);
    await new Store(config).read(async ({ snapshot }) => {
      if (!snapshot) throw new Error(`${set} has no index.`);
      const { embedding } = snapshot.recipe;
      // A model that reads no script leaves the keywords alone.
      const profile = basis.model === "keywords" ? { ...embedding, scripts: [] } : embedding;
      const options = {
        config,
        scope: await snapshot.scope(() => true),
        profile,
        reranker: basis.reranker,
        models,
        ...ANSWER_DEPTH,
      };
      for (const asked of evalset(set).questions)
        samples.push(...(await sampleOf(set, asked, options)));
    });
    await models.close();
  }
  return samples;
}

function confidenceWith({ features, ruled }: Sample, weights: Fit["weights"]): number {
  return ruled ?? chanceFrom(weights, features);
}

function fitted(samples: Sample[], names: (keyof Features)[]): Fit {
  const coefficients = fitLogistic(
    samples.map(({ features }) => names.map((name) => features[name])),
    samples.map(({ isRight }) => isRight),
  );
  const rounded = (value = 0): number => Number(value.toFixed(3));
  const weights = Object.fromEntries(
    ["constant", ...names].map((name, at) => [name, rounded(coefficients[at])]),
  );
  const quantile = (isAnswerable: boolean, share: number): number => {
    const values = samples
      .filter((sample) => sample.isAnswerable === isAnswerable)
      .map((sample) => confidenceWith(sample, weights))
      .sort((a, b) => a - b);
    return rounded(values[Math.floor(share * values.length)]);
  };
  return {
    weights,
    // Results show two decimals.
    bar: Number(quantile(false, NEAR_MISSES_BELOW_BAR).toFixed(2)),
    floor: quantile(true, ANSWERABLE_BELOW_FLOOR),
  };
}

function report(basis: Basis, samples: Sample[]): void {
  const judged = HANDBOOKS.flatMap((set) => {
    const others = samples.filter((sample) => sample.set !== set);
    const { weights, bar, floor } = fitted(others, basis.features);
    return samples
      .filter((sample) => sample.set === set)
      .map((sample) => ({ ...sample, value: confidenceWith(sample, weights), bar, floor }))
      .map((one) => ({ ...one, isAnswered: one.value >= one.bar, isFlat: one.value < one.floor }));
  });
  const rowOf = (name: string, some: typeof judged): Record<string, unknown> => {
    const answerable = some.filter(({ isAnswerable }) => isAnswerable);
    const given = some.filter(({ isAnswered }) => isAnswered);
    return {
      [`Left out, ${basis.model}`]: name,
      Right: mean(answerable.map((one) => one.isAnswered && one.isRight)),
      "Right or offered": mean(
        answerable.map((one) => (one.isAnswered ? one.isRight : one.isOffered && !one.isFlat)),
      ),
      "Near misses not answered": mean(
        some.flatMap((one) => (one.isAnswerable ? [] : !one.isAnswered)),
      ),
      "Flatly denied": mean(answerable.map(({ isFlat }) => isFlat)),
      "Median length": percentiles(given.map(({ length }) => length)).median,
    };
  };
  const ofSet = (set: string): typeof judged => judged.filter((one) => one.set === set);
  printTable([...HANDBOOKS.map((set) => rowOf(set, ofSet(set))), rowOf("All", judged)]);

  const bands = [0, 0.3, 0.5, 0.7, 1.01];
  printTable(
    bands.slice(1).map((to, at) => {
      const band = judged.filter(({ value }) => value >= (bands[at] as number) && value < to);
      return {
        Confidence: `${bands[at]} to ${Math.min(to, 1)}`,
        Questions: band.length,
        "Mean confidence": mean(band.map(({ value }) => value)),
        Right: mean(band.map(({ isRight }) => isRight)),
      };
    }),
  );
}

const fits = { ...FITS };
const named = process.argv.slice(2).filter((word) => word !== "--write");
for (const basis of BASES.filter(({ model }) => named.length === 0 || named.includes(model))) {
  const samples = await samplesFor(basis);
  report(basis, samples);
  fits[basis.model] = fitted(samples, basis.features);
}

if (process.argv.includes("--write")) {
  const path = join(ROOT, "src/models/confidence-fits.ts");
  const lines = [
    "// Written by scripts/fit-confidence.ts. docs/search.md tells how.",
    'import type { Fit } from "./known.js";',
    "/** By the model whose scores they weigh. `keywords` are for when there is none. */\n" +
      `export const FITS: Record<string, Fit> = ${JSON.stringify(fits, null, 2)};`,
  ];
  writeFileSync(path, lines.join("\n\n"));
  execFileSync("npx", ["biome", "format", "--write", path], { cwd: ROOT });
}
