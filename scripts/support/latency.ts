import type { Config } from "../../src/config/config.js";
import { readerNamed } from "../../src/config/config.js";
import { SILENT } from "../../src/core/log.js";
import { percentiles } from "../../src/reports/measures.js";
import { Searcher } from "../../src/service/searcher.js";
import { evalset, timed } from "./bench.js";

export const QUERIES = evalset("aws-docs").questions.map(({ question }) => question);

/** The median milliseconds of a query, after a round that warms up. */
export async function medianOf(work: (query: string) => Promise<unknown>) {
  for (const query of QUERIES.slice(0, 30)) await work(`${query} today`);
  const times = [];
  for (const query of QUERIES) times.push((await timed(() => work(query))) * 10);
  return percentiles(times).median / 10;
}

export async function searchMedian(config: Config, user = "staff") {
  const searcher = new Searcher(config, { log: SILENT });
  const reader = readerNamed(config, user);
  return medianOf((query) => searcher.search(reader, { query })).finally(() => searcher.close());
}

export async function askMedian(config: Config, user = "staff") {
  const searcher = new Searcher(config, { log: SILENT });
  const reader = readerNamed(config, user);
  return medianOf((question) => searcher.ask(reader, { question })).finally(() => searcher.close());
}
