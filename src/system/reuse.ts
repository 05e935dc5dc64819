import { isDeepStrictEqual } from "node:util";

/** Makes a value again only when its settings differ, so that its state outlives other edits. */
export function reusing<Settings, Value>(
  make: (settings: Settings) => Value,
): (settings: Settings) => Value {
  let last: { settings: Settings; value: Value } | undefined;
  return (settings) => {
    if (!last || !isDeepStrictEqual(last.settings, settings)) {
      last = { settings, value: make(settings) };
    }
    return last.value;
  };
}
