// Bottom-k MinHash: a text is the set of its runs of three words, and the smallest hashes of that
// set stand in for it. Similar texts share some of their very smallest, so an index finds the pairs
// that are worth comparing.

/** Ascending. */
export type Signature = Uint32Array;

const SKETCH_SIZE = 256;
const INDEXED_HASHES = 12;
/** A hash that many texts have is boilerplate, and must not make the work quadratic. */
const MOST_PER_HASH = 16;
/** The share of word runs that two near-duplicates have in common (their Jaccard index). */
const SIMILAR = 0.5;
const RUN_LENGTH = 3;
const LEAST_WORDS = 12;

const WORD =
  /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}]|\p{N}+|[^\P{L}\p{Script=Han}]+/gu;

/** Undefined for a text that is too short to call a copy. All numbers count as one word. */
export function signatureOf(text: string): Signature | undefined {
  const words = (text.toLowerCase().match(WORD) ?? []).map((word) =>
    /^\d/.test(word) ? 1 : fnv(word),
  );
  if (words.length < LEAST_WORDS) return undefined;
  const runs = new Uint32Array(words.length - RUN_LENGTH + 1).map((_, start) => {
    let hash = 0;
    for (let at = start; at < start + RUN_LENGTH; at++) hash = mix(hash ^ (words[at] as number));
    return hash;
  });
  return runs
    .sort()
    .filter((hash, at) => hash !== runs[at - 1])
    .slice(0, SKETCH_SIZE);
}

/** The groups of two or more items whose texts are similar, directly or through another's. */
export function groupSimilar<Item>(signatures: Map<Item, Signature>): Item[][] {
  interface Member {
    item: Item;
    signature: Signature;
    group: Member[];
  }
  const byHash = new Map<number, Member[]>();
  const groups = new Set<Member[]>();
  for (const [item, signature] of signatures) {
    const member: Member = { item, signature, group: [] };
    member.group.push(member);
    const candidates = new Set<Member>();
    for (const hash of signature.subarray(0, INDEXED_HASHES)) {
      const earlier = byHash.get(hash) ?? [];
      for (const other of earlier) candidates.add(other);
      if (earlier.length < MOST_PER_HASH) byHash.set(hash, [...earlier, member]);
    }
    for (const other of candidates) {
      if (other.group === member.group || similarity(signature, other.signature) < SIMILAR)
        continue;
      const isLarger = other.group.length >= member.group.length;
      const [kept, joining] = isLarger ? [other.group, member.group] : [member.group, other.group];
      for (const one of joining) {
        one.group = kept;
        kept.push(one);
      }
      groups.delete(joining);
      groups.add(kept);
    }
  }
  return Array.from(groups, (group) => group.map(({ item }) => item));
}

/** The share of the smallest hashes of both texts together that both have. */
function similarity(a: Signature, b: Signature): number {
  let [inA, inB, seen, shared] = [0, 0, 0, 0];
  for (; seen < SKETCH_SIZE && (inA < a.length || inB < b.length); seen++) {
    const ofA = a[inA] ?? Infinity;
    const ofB = b[inB] ?? Infinity;
    if (ofA === ofB) shared++;
    if (ofA <= ofB) inA++;
    if (ofB <= ofA) inB++;
  }
  return shared / seen;
}

function fnv(word: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < word.length; at++) hash = Math.imul(hash ^ word.charCodeAt(at), 0x01000193);
  return hash;
}

function mix(value: number): number {
  const spread = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  return spread ^ (spread >>> 13);
}
