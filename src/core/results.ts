/** A result's size, in characters. From 8,192 on, VS Code gives its assistant a file's path instead. */
export const RESULT_CHARACTERS = { least: 1000, usual: 8000, most: 50_000 };

/** How large a result may be. */
export interface Budget<Result> {
  characters: number;
  fits(result: Result): boolean;
}

/** The largest count up to `most` that passes, or 0. Smaller counts are taken to pass too. */
export function largest(most: number, passes: (count: number) => boolean): number {
  if (passes(most)) return most;
  let [low, high] = [0, most - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (passes(middle)) low = middle;
    else high = middle - 1;
  }
  return low;
}

export function sizeOf(value: unknown): number {
  return JSON.stringify(value).length;
}

/** Whom a note concerns: anyone who reads the result, a program that calls tools, or an operator. */
export type NoteKind = "reader" | "assistant" | "operator";

export interface Note {
  kind: NoteKind;
  text: string;
}

export interface Notes {
  notes: string[];
  /** The kind of each note, in the same order. Absent if there are no notes. */
  note_kinds?: NoteKind[];
}

/** Notes in the form that results carry them. */
export function toNotes(notes: Note[]): Notes {
  if (notes.length === 0) return { notes: [] };
  return { notes: notes.map(({ text }) => text), note_kinds: notes.map(({ kind }) => kind) };
}

/** The result with these notes before its own. */
export function withNotes<Result extends Notes>(result: Result, first: Note[]): Result {
  const own = result.notes.map((text, at) => ({ kind: result.note_kinds?.[at] ?? "reader", text }));
  return first.length > 0 ? { ...result, ...toNotes([...first, ...own]) } : result;
}
