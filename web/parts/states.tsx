import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { counted } from "../format.js";
import type { Loading } from "../state/hooks.js";
import { RequestError } from "../state/request.js";

export function Waiting({ children = "Loading…" }: { children?: string }) {
  return (
    <p class="waiting" role="status">
      {children}
    </p>
  );
}

export function Empty({ children }: { children: ComponentChildren }) {
  return <p class="nothing">{children}</p>;
}

export function Failure({ error, retry }: { error: Error; retry?: () => void }) {
  const wait = useCountdown(error instanceof RequestError ? error.retryAt : undefined);
  return (
    <div class="note error">
      <p role="alert">
        {error.message}
        {/* A screen reader would otherwise say every second. */}
        {wait > 0 && <span aria-live="off"> Wait {counted(wait, "second")}.</span>}
      </p>
      {retry && (
        <button type="button" disabled={wait > 0} onClick={retry}>
          Try again
        </button>
      )}
    </div>
  );
}

function useCountdown(until = 0): number {
  const [, setNow] = useState(0);
  const seconds = Math.ceil((until - Date.now()) / 1000);
  useEffect(() => {
    if (seconds <= 0) return;
    const timer = setInterval(() => setNow(Date.now()), 250);
    return () => clearInterval(timer);
  }, [seconds > 0]);
  return seconds;
}

/** What stands in for data that has not come. */
export function Pending({ of, children }: { of: Loading<unknown>; children?: string }) {
  if (of.error) return <Failure error={of.error} retry={of.retry} />;
  return of.data ? null : <Waiting>{children}</Waiting>;
}
