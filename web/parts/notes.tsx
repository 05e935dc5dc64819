import { useRef } from "preact/hooks";
import type { Notes as ResultNotes } from "../../src/core/results.js";
import { withReadableTimes } from "../format.js";
import { session, state } from "../state/session.js";

/** The notes that concern this person. Those for assistants concern nobody here. */
function notesFor({ notes, note_kinds }: ResultNotes): string[] {
  return notes.filter((_, index) => {
    const kind = note_kinds?.[index] ?? "reader";
    return kind === "reader" || (kind === "operator" && session().operator);
  });
}

export function Notes({ of }: { of: ResultNotes }) {
  return notesFor(of).map((note) => (
    <p key={note} class="note">
      {withReadableTimes(note)}
    </p>
  ));
}

/** The state of the index as it is now, and what else a result has to say. */
export function LiveNotes({ result }: { result?: ResultNotes }) {
  // A result repeats the warnings of its time, perhaps with other counts. They must not outlive their cause.
  const withoutCounts = (note: string): string => note.replace(/\d+/g, "");
  const followed = useRef(new Set<string>()).current;
  for (const note of session().notes) followed.add(withoutCounts(note));
  const own = result ? notesFor(result).filter((note) => !followed.has(withoutCounts(note))) : [];
  const { error } = state.value;
  const failed = error ? [`Counts and warnings could not be refreshed. ${error.message}`] : [];
  return <Notes of={{ notes: [...failed, ...notesFor(session()), ...own] }} />;
}
