import { OWNER, visibleTo } from "../../access/gate.js";
import type { Config } from "../../config/config.js";
import { KbError } from "../../core/errors.js";
import { passagesAt } from "../../retrieval/pinned.js";
import { Store } from "../../store/store.js";
import type { Check } from "./check.js";

/** A search cannot say that a pinned page is missing, as a forbidden one must look the same. */
export function pinnedAnswerChecks(config: Config): Check[] {
  return config.answers.length > 0 ? [["pinned answers", () => checkPinned(config)]] : [];
}

function checkPinned(config: Config): Promise<string> {
  return new Store(config).read(async (view) => {
    const { scope } = await visibleTo(config, view, OWNER);
    if (!scope) return "not checked until kb sync has run";
    const missing: string[] = [];
    for (const { document } of config.answers) {
      if ((await passagesAt(scope, document)).length === 0) missing.push(document);
    }
    if (missing.length === 0) return "all are in the index";
    throw new KbError(
      `The index does not hold ${missing.join(", ")}. Check the names under answers in kb.yaml.`,
    );
  });
}
