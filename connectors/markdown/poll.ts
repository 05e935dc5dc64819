import { messageOf } from "../../src/core/errors.js";
import type { Listener } from "./origin.js";

const POLL_MS = 60_000;

/** Asks for the branch's latest commit until the signal aborts, and reports when it moves. */
export function pollRemote(
  head: () => Promise<string>,
  listener: Listener,
  signal: AbortSignal,
): void {
  // Unknown at first, so that a push right after the first sync is not missed.
  let seen: string | undefined;
  let isFailing = false;
  let timer = setTimeout(poll, POLL_MS);
  signal.addEventListener("abort", () => clearTimeout(timer), { once: true });

  async function poll(): Promise<void> {
    try {
      const commit = await head();
      if (commit !== seen && !signal.aborted) listener.changed("everything");
      [seen, isFailing] = [commit, false];
    } catch (error) {
      if (!isFailing && !signal.aborted)
        listener.warn(`Cannot look for new commits. ${messageOf(error)}`);
      isFailing = true;
    }
    if (!signal.aborted) timer = setTimeout(poll, POLL_MS);
  }
}
