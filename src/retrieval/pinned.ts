import { findSection, outlineOf } from "../navigation/outline.js";
import type { Scope, StoredPassage } from "../store/scope.js";
import { lacksCodes } from "./literals.js";
import { coverage, type Query, toQuery } from "./query.js";
import type { QuestionEmbedder } from "./question-embedder.js";

/** An entry under `answers` in kb.yaml. */
export interface PinnedAnswer {
  /** One wording, or several. */
  question: string | string[];
  /** A document's name, perhaps with `#section`. */
  document: string;
}

/** The similarity from which two wordings ask the same. */
const PARAPHRASE = 0.7;
const MOST_PASSAGES = 40;

/** The pinned questions are embedded once for each model and configuration. */
const embedded = new WeakMap<
  PinnedAnswer[],
  WeakMap<QuestionEmbedder, (Float32Array | undefined)[]>
>();

/** The passages of the answer that is pinned to this question, if the reader may see them. */
export async function pinnedPassages(
  scope: Scope,
  answers: PinnedAnswer[],
  query: Query,
  similarities: number[] = [],
): Promise<StoredPassage[]> {
  const matches = wordingsOf(answers)
    .map(({ wording, document }, index) => {
      return { document, fit: fitOf(query, toQuery(wording), similarities[index] ?? 0) };
    })
    .filter(({ fit }) => fit >= PARAPHRASE)
    .sort((a, b) => b.fit - a.fit);
  for (const { document } of matches) {
    const passages = await passagesAt(scope, document);
    if (passages.length > 0) return passages.slice(0, MOST_PASSAGES);
  }
  return [];
}

/** How similar each pinned wording is to a question's vector. */
export async function pinnedSimilarities(
  embedder: QuestionEmbedder,
  answers: PinnedAnswer[],
  vector: Float32Array,
): Promise<number[]> {
  const known = embedded.get(answers) ?? new WeakMap();
  embedded.set(answers, known);
  const wordings = wordingsOf(answers).map(({ wording }) => toQuery(wording).typed);
  const vectors: (Float32Array | undefined)[] =
    known.get(embedder) ?? (await embedder.of(wordings));
  known.set(embedder, vectors);
  return vectors.map((other) => (other ? embedder.similarity(vector, other) : 0));
}

/** The passages of `source:id` or `source:id#section`, with the section's subsections. */
export async function passagesAt(scope: Scope, name: string): Promise<StoredPassage[]> {
  const whole = await scope.passagesOf(name);
  const mark = name.lastIndexOf("#");
  if (whole.length > 0 || mark < 0) return whole.filter(({ isFrontMatter }) => !isFrontMatter);

  const stored = await scope.document(name.slice(0, mark));
  const section = stored && findSection(stored, outlineOf(stored), name.slice(mark + 1));
  if (!section) return [];
  const [first, last] = section.lines;
  const passages = await scope.passagesOf(stored.document);
  return passages.filter(({ passage: { lines } }) => lines[1] >= first && lines[0] <= last);
}

function wordingsOf(answers: PinnedAnswer[]): { wording: string; document: string }[] {
  return answers.flatMap(({ question, document }) =>
    [question].flat().map((wording) => ({ wording, document })),
  );
}

function fitOf(query: Query, pinned: Query, similarity: number): number {
  const addsNothing = coverage(query, pinned.terms) === 1;
  if (addsNothing && coverage(pinned, query.terms) === 1) return 1;
  // "How do I deploy?" is near "How do I roll back a deploy?", and asks something else.
  return addsNothing || lacksCodes(query.typed, [pinned.typed]) ? 0 : similarity;
}
