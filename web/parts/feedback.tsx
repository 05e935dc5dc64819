import type { Citation } from "../../src/core/passage.js";
import { route } from "../state/history.js";
import { useAction } from "../state/hooks.js";
import { api, keep, recall, session } from "../state/session.js";
import { Failure } from "./states.js";

export function Feedback({ question, citations }: { question: string; citations: Citation[] }) {
  const action = useAction();
  const name = `feedback ${route.value.key}`;
  const given = recall<boolean>(name);
  if (!session().takes_feedback) return null;

  const send = (helpful: boolean): Promise<void> =>
    action.run(async () => {
      const documents = [...new Set(citations.map(({ document }) => document))];
      await api("feedback", { body: { question, helpful, documents } });
      keep(name, helpful);
    });
  if (given !== undefined) {
    return (
      <p class="feedback">
        {given ? "Thank you." : "Thank you. Those who look after these pages will see it."}
      </p>
    );
  }
  return (
    <>
      <div class="feedback">
        <button type="button" disabled={action.isRunning} onClick={() => send(true)}>
          This helped
        </button>
        <button type="button" disabled={action.isRunning} onClick={() => send(false)}>
          This is wrong
        </button>
      </div>
      {action.error && <Failure error={action.error} />}
    </>
  );
}
