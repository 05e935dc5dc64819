import type { Config, Source } from "../config/config.js";
import { createConnector } from "../config/connectors.js";
import type { Connector } from "../core/connector.js";
import type { Logger } from "../core/log.js";
import type { Diagnostic } from "../core/passage.js";
import type { StoredEntry } from "../store/rows.js";

type Indexed = (source: string) => Promise<Map<string, StoredEntry>>;

/** One connector a source, kept between syncs so that rate limits and clones carry over. */
export class Connections {
  /** Tells connectors what the index holds. Set by whoever has it open. */
  indexed: Indexed = async () => new Map();
  readonly #config: Config;
  readonly #log: Logger;
  readonly #connectors = new Map<string, Connector>();
  readonly #warnings = new Map<string, Set<string>>();

  constructor(config: Config, log: Logger) {
    this.#config = config;
    this.#log = log;
  }

  async to(source: Source): Promise<Connector> {
    const { name } = source;
    const connector =
      this.#connectors.get(name) ??
      (await createConnector(this.#config, source, {
        indexed: async () => [...(await this.indexed(name)).values()],
        warn: (message) => {
          this.#log.debug({ source: name }, message);
          this.#warnings.set(name, (this.#warnings.get(name) ?? new Set()).add(message));
        },
      }));
    this.#connectors.set(name, connector);
    return connector;
  }

  /** What the connector has said about no single document since the last call. */
  takeWarnings(source: string): Diagnostic[] {
    const warnings = [...(this.#warnings.get(source) ?? [])];
    this.#warnings.delete(source);
    return warnings.map((reason) => ({ id: "", reason }));
  }
}
