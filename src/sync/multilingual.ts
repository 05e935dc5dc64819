import type { Config } from "../config/config.js";
import { otherLanguages, unnamedOfPair } from "../config/models.js";
import { messageOf } from "../core/errors.js";
import type { Logger } from "../core/log.js";
import { PINNED } from "../models/cache/pinned.js";
import { fetchModel, findModel } from "../models/hub.js";
import type { IndexTable } from "../store/index-table.js";
import type { State } from "../store/state.js";
import { languagesNamed, sharesOf } from "../text/page-languages.js";

// The choice is made once and recorded in the store, so that a wiki near the mark never goes back
// and forth.

/** The share of the text from which the multilingual models are worth their cost. */
const LEAST_SHARE = 0.2;

/** Why the store should take the multilingual models now, if it should. */
export async function reasonForMultilingual(
  config: Config,
  { isMultilingual, sources }: State,
  index?: IndexTable,
): Promise<string | undefined> {
  if (isMultilingual || unnamedOfPair(config).length === 0) return undefined;
  const listed = otherLanguages(config);
  if (listed.length > 0) return `kb.yaml lists ${languagesNamed(listed)} under languages`;

  // A small source that happens to be read first must not decide for the rest.
  if (
    config.sources.some(({ name }) => !sources.get(name)?.syncedAt && !sources.get(name)?.error)
  ) {
    return undefined;
  }
  const others = [...sharesOf((await index?.languagesIfMixed()) ?? [])].filter(
    ([code]) => code !== "en",
  );
  const share = others.reduce((sum, [, one]) => sum + one, 0);
  if (share < LEAST_SHARE) return undefined;
  const names = languagesNamed(others.slice(0, 3).map(([code]) => code));
  return `${Math.round(share * 100)}% of the text is in ${names}`;
}

/** Says what was chosen, and gets it. Returns what to tell the operator if that fails. */
export async function fetchMultilingual(
  config: Config,
  reason: string,
  log: Logger,
): Promise<string | undefined> {
  const models = unnamedOfPair(config);
  const files = models
    .filter((name) => !findModel(name))
    .flatMap((name) => PINNED.get(name)?.files ?? []);
  const megabytes = Math.round(files.reduce((sum, { size }) => sum + size, 0) / 1e6);
  const download = megabytes > 0 ? ` That is a download of ${megabytes} MB.` : "";
  log.info(
    {},
    `${reason}, so this store takes the multilingual ${models.join(" and ")}.${download}`,
  );
  try {
    for (const name of models) await fetchModel(name, log);
    return undefined;
  } catch (error) {
    return (
      `${reason}, but the multilingual models could not be downloaded, so the English ones are ` +
      `kept. The next sync tries again. ${messageOf(error)}`
    );
  }
}
