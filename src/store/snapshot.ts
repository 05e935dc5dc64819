import type { Filters, Rule } from "../core/passage.js";
import type { Recipe } from "../core/recipe.js";
import { rowsOf, type Table } from "./lance.js";
import { allOf, is, isIn, matching } from "./predicate.js";
import type { Row } from "./rows.js";
import { type RuleGroup, Scope, type Summary } from "./scope.js";

/** One version of the index. Nothing in it changes. */
export class Snapshot {
  readonly table: string;
  readonly version: number;
  readonly recipe: Recipe;
  readonly #table: Table;
  /** By hash, so what an earlier version has read stays true. */
  #rules: Map<string, Rule>;
  #summary: Promise<Summary> | undefined;

  constructor(table: Table, version: number, recipe: Recipe, earlier?: Snapshot) {
    this.table = table.name;
    this.version = version;
    this.recipe = recipe;
    this.#table = table;
    this.#rules = earlier ? earlier.#rules : new Map();
  }

  /** The only way to rows: those whose rule passes, narrowed by the filters. */
  async scope(permits: (rule: Rule) => boolean, filters: Filters = {}): Promise<Scope> {
    this.#summary ??= this.#summarize();
    const summary = await this.#summary;
    const groups = summary.groups.filter(({ rule }) => permits(rule));
    const hashes = groups.map(({ hash }) => hash);
    // The rules were read from this very version, so if all of them pass, all rows do.
    const access = groups.length === summary.groups.length ? undefined : isIn("rule", hashes);
    return new Scope(this.#table, summary, groups, allOf(access, matching(filters)));
  }

  async #summarize(): Promise<Summary> {
    const table = this.#table;
    const documents = is("kind", "document");
    const [heads, rows, passages, pending, index] = await Promise.all([
      rowsOf<Row>(table.query().where(documents).select(["rule", "vector_state"])),
      table.countRows(),
      table.countRows(is("kind", "passage")),
      table.countRows(is("vector_state", "pending")),
      table.indexStats("terms_idx"),
    ]);
    const hashes = new Set(heads.map(({ rule }) => rule));
    const rules = new Map([...this.#rules].filter(([hash]) => hashes.has(hash)));
    const unknown = [...hashes].filter((hash) => !rules.has(hash));
    if (unknown.length > 0) {
      const query = table.query().where(documents).where(isIn("rule", unknown));
      for (const { rule, entry } of await rowsOf<Row>(query.select(["rule", "entry"]))) {
        if (!rules.has(rule)) rules.set(rule, JSON.parse(entry as string).rule);
      }
    }
    this.#rules = rules;

    const groups = new Map<string, RuleGroup>();
    for (const [hash, rule] of rules) groups.set(hash, { hash, rule, documents: 0, unreadable: 0 });
    for (const { rule, vector_state } of heads) {
      const group = groups.get(rule) as RuleGroup;
      group.documents++;
      if (vector_state === "unreadable") group.unreadable++;
    }
    const hasKeywordIndex = Boolean(index?.numIndexedRows);
    return { groups: [...groups.values()], rows, passages, pending, hasKeywordIndex };
  }
}
