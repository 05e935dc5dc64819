import type { Visible } from "../access/gate.js";
import type { Meaning } from "../retrieval/meaning.js";
import type { QuestionLog } from "../store/question-log.js";
import { queryTerms } from "../text/terms.js";

export interface Gap {
  /** The wording that was asked most. */
  question: string;
  count: number;
  last_asked: string;
  /** Other wordings. */
  variants: string[];
}

export interface NeglectedPage {
  document: string;
  title: string;
  url: string;
  updated_at: string;
  citations: number;
}

export interface Gaps {
  gaps: Gap[];
  /** The most cited of the pages that nobody has edited for a year. */
  neglected: NeglectedPage[];
  notes: string[];
}

/** Grouping compares each wording with each group. */
const MOST_WORDINGS = 1000;
const SAME_MEANING = 0.55;
const SAME_TERMS = 0.5;
const YEAR_MS = 365 * 86_400_000;

export async function findGaps(
  log: QuestionLog,
  visible: Visible,
  meaning: Meaning | undefined,
  limit: number,
): Promise<Gaps> {
  const wordings = new Map<string, Gap>();
  const citations = new Map<string, number>();
  for await (const record of log.records()) {
    if ("cited" in record) {
      for (const name of record.cited) citations.set(name, (citations.get(name) ?? 0) + 1);
      continue;
    }
    const key = record.refused
      .toLowerCase()
      .replace(/[\s?？.!]+/g, " ")
      .trim();
    const { question = record.refused, count = 0 } = wordings.get(key) ?? {};
    wordings.set(key, { question, count: count + 1, last_asked: record.at, variants: [] });
  }

  const ranked = [...wordings.values()].sort(byDemand);
  const gaps = await grouped(ranked.slice(0, MOST_WORDINGS), meaning);
  const pages = citations.size > 0 ? ((await visible.scope?.catalogue()) ?? []) : [];
  const neglected = pages
    .filter(
      ({ document, updated_at }) => citations.has(document) && Date.now() - updated_at > YEAR_MS,
    )
    .map((page) => ({
      ...page,
      updated_at: new Date(page.updated_at).toISOString(),
      citations: citations.get(page.document) ?? 0,
    }))
    .sort((a, b) => b.citations - a.citations);
  const notes =
    ranked.length > MOST_WORDINGS
      ? [`Only the ${MOST_WORDINGS} most asked of ${ranked.length} wordings were grouped.`]
      : [];
  return { gaps: gaps.sort(byDemand).slice(0, limit), neglected: neglected.slice(0, limit), notes };
}

function byDemand(a: Gap, b: Gap): number {
  return b.count - a.count || b.last_asked.localeCompare(a.last_asked);
}

/** Each wording joins the first group whose leading wording means the same. */
async function grouped(wordings: Gap[], meaning: Meaning | undefined): Promise<Gap[]> {
  const groups: { gap: Gap; vector?: Float32Array; terms: Set<string> }[] = [];
  const vectors = await meaning?.of(wordings.map(({ question }) => question));
  for (const [index, gap] of wordings.entries()) {
    const vector = vectors?.[index];
    const terms = new Set(queryTerms(gap.question));
    const group = groups.find((other) =>
      meaning && vector && other.vector
        ? meaning.similarity(vector, other.vector) >= SAME_MEANING
        : overlap(terms, other.terms) >= SAME_TERMS,
    )?.gap;
    if (!group) {
      groups.push({ gap, vector, terms });
      continue;
    }
    group.count += gap.count;
    group.variants.push(gap.question);
    if (gap.last_asked > group.last_asked) group.last_asked = gap.last_asked;
  }
  return groups.map(({ gap }) => gap);
}

function overlap(a: Set<string>, b: Set<string>): number {
  return [...a].filter((term) => b.has(term)).length / Math.sqrt(a.size * b.size || 1);
}
