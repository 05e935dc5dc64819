import { OWNER, visibleTo } from "../../access/gate.js";
import type { Config } from "../../config/config.js";
import { KbError } from "../../core/errors.js";
import type { Logger } from "../../core/log.js";
import { Searcher } from "../../service/searcher.js";
import { Store } from "../../store/store.js";
import type { Remarks } from "./check.js";

const TITLES_TO_TRY = 3;

/** Searches for stored titles, by the way that every search takes. */
export async function checkSearch(config: Config, log: Logger, { warn }: Remarks): Promise<string> {
  const pages = await new Store(config).read(async (view) =>
    (await visibleTo(config, view, OWNER)).scope?.catalogue(),
  );
  const titles = pages?.map(({ title }) => title).filter((title) => /[\p{L}\p{N}]/u.test(title));
  if (!titles?.length) return "nothing to search until kb sync has indexed a document";

  const searcher = new Searcher(config, { log, readOnly: true });
  try {
    for (const query of titles.slice(0, TITLES_TO_TRY)) {
      const { passages, notes } = await searcher.search(OWNER, { query, limit: 1 });
      for (const note of notes) warn(note);
      if (passages[0]) return `${JSON.stringify(query)} finds ${passages[0].document}`;
    }
  } finally {
    searcher.close();
  }
  throw new KbError("Searches for stored titles find nothing. Run kb sync --rebuild.");
}
