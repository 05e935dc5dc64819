// Similar texts share some of their very lowest hashes, so an index finds the pairs to compare.
import { type Phrases, phrasesOf } from "../../text/phrases.js";

export type Signature = Phrases;

const SKETCH_SIZE = 256;
const INDEXED_HASHES = 12;
/** A hash that many texts have is boilerplate, and must not make the work quadratic. */
const MOST_PER_HASH = 16;
/** The share of word runs that two near-duplicates have in common (their Jaccard index). */
const SIMILAR = 0.5;
const LEAST_PHRASES = 10;

/** Undefined for a text that is too short to call a copy. All numbers count as one word. */
export function signatureOf(text: string): Signature | undefined {
  const phrases = phrasesOf(text.replace(/\d+/g, "0"));
  return phrases.length < LEAST_PHRASES ? undefined : phrases.slice(0, SKETCH_SIZE);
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
