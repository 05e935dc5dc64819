/** About what one result may take of an assistant's context. */
export const MAX_RESULT_CHARACTERS = 20_000;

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
