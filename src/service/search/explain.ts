import type { Answer } from "../../answer/answer.js";
import type { Features } from "../../answer/confidence.js";
import type { Candidate } from "../../retrieval/candidates.js";
import type { Expansion, Query } from "../../retrieval/query.js";
import { WEIGHTS } from "../../retrieval/signals.js";

/** What each named value adds to a sum. */
export type Terms = Record<string, { value: number; weight: number }>;

/** Why a result is as it is. Only the command line and the library give it. */
export interface Explanation {
  /** As the models read it. */
  query: string;
  terms: string[];
  expansions: Expansion[];
  passages: { document: string; lines: [number, number]; score: number; signals: Terms }[];
  confidence?: { value: number; bar: number; basis: string; rule?: string; features: Terms };
}

export function explanationOf(
  { text, terms, expansions }: Query,
  passages: Candidate[],
  confidence?: Answer["confidence"],
): Explanation {
  return {
    ...{ query: text, terms, expansions },
    passages: passages.map(({ passage: { document, lines }, score, signals }) => {
      return { document, lines, score, signals: weighted(signals, WEIGHTS) };
    }),
    confidence: confidence && {
      ...confidence,
      features: weighted<keyof Features>(confidence.features, confidence.weights),
    },
  };
}

export function renderExplanation({ query, terms, passages, confidence }: Explanation): string {
  const lines = [`Models read: ${query}`, `Keywords: ${terms.join(" ")}`];
  for (const { document, lines: place, score, signals } of passages) {
    lines.push("", `${document}, from line ${place[0]}: ${score.toFixed(2)}`, ...table(signals));
  }
  if (confidence) {
    const { value, bar, basis, rule, features } = confidence;
    const ground = rule ? `by the rule for ${rule}` : `from the weights for ${basis}`;
    lines.push(
      "",
      `Confidence ${value.toFixed(2)} ${ground}. The bar is ${bar}.`,
      ...table(features),
    );
  }
  return lines.join("\n");
}

function weighted<Name extends string>(
  values: Partial<Record<Name, number>>,
  weights: Partial<Record<Name, number>>,
): Terms {
  const names = Object.keys(values) as Name[];
  return Object.fromEntries(
    names.map((name) => [name, { value: values[name] ?? 0, weight: weights[name] ?? 0 }]),
  );
}

function table(terms: Terms): string[] {
  const column = (number: number): string => number.toFixed(2).padStart(6);
  return Object.entries(terms)
    .filter(([, { weight }]) => weight !== 0)
    .map(
      ([name, { value, weight }]) =>
        `  ${name.padEnd(19)}${column(value)} ×${column(weight)} =${column(value * weight)}`,
    );
}
