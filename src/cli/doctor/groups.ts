import type { Config, Source } from "../../config/config.js";
import type { Entry } from "../../core/document.js";

/** A warning for each group in the source's rules that nobody can be in. */
export function emptyGroups(config: Config, source: Source, entries: Entry[]): string[] {
  const principals = [
    ...(Array.isArray(source.readers) ? source.readers : []),
    ...source.folders.all.flatMap(({ readers }) => readers),
    ...entries.flatMap(({ access }) => access.flat()),
  ];
  const named = new Set(principals.flatMap((one) => /^group:(.*)/.exec(one)?.[1] ?? []));
  const known = new Set(Object.values(config.users).flatMap(({ groups }) => groups));
  const { oidc } = config.http;
  const canComeFromProvider = oidc && new URL(oidc.issuer).host !== "accounts.google.com";
  return [...named].flatMap((group) => {
    if (known.has(group)) return [];
    const lookalike = [...known].find((one) => one.toLowerCase() === group.toLowerCase());
    const finding = `A rule names group:${group}, and no user in kb.yaml is in it.`;
    if (lookalike) return `${finding} Letter case matters: did you mean group:${lookalike}?`;
    return canComeFromProvider ? [] : `${finding} Correct the name, or add it to a user's groups.`;
  });
}
