// The REST API under /rest/api: all of Data Center's, and what Cloud's v2 has not replaced.
import { foldName, type Principal } from "../../src/core/access.js";
import type { Api, Results } from "./api.js";
import type { Space, TreeNode } from "./edition.js";

export interface V1User {
  accountId?: string;
  accountType?: string;
  userKey?: string;
  username?: string;
  displayName?: string;
  publicName?: string;
  email?: string | null;
  status?: string;
  isExternalCollaborator?: boolean;
  isGuest?: boolean;
  operations?: { operation: string; targetType: string }[] | null;
}

export interface V1Group {
  id?: string;
  name: string;
}

interface V1Restriction {
  restrictions?: { user?: Results<V1User>; group?: Results<V1Group> };
}

export interface V1Content {
  id: string;
  type: string;
  status: string;
  title: string;
  space?: { key: string };
  version: { number: number; when: string; by?: V1User };
  ancestors?: V1Content[];
  container?: { id: string | number; type?: string };
  body?: { storage?: { value: string } };
  metadata?: { labels?: Results<Label> };
  extensions?: { fileSize?: number };
  restrictions?: { read?: V1Restriction };
  _links: { webui: string; download?: string };
}

export interface Label {
  name: string;
  prefix?: string;
}

export const RESTRICTION_EXPANSIONS: string[] = [
  "restrictions.read.restrictions.user",
  "restrictions.read.restrictions.group",
];

const RESTRICTIONS_PER_CALL = 100;

/** Reads the search index, which trails edits: a row may be missing, or be there too long. */
export function search(
  api: Api,
  space: Space,
  type: string,
  expand: string[],
): Promise<V1Content[]> {
  const key = space.key.replace(/["\\]/g, "\\$&");
  return api.all<V1Content>("/rest/api/content/search", {
    cql: `type=${type} and space="${key}"`,
    expand: expand.join(","),
    limit: 250,
  });
}

/** Labels with the prefix `my` are private to whoever set them. */
export function labelNames(labels: Label[] = []): string[] {
  return labels
    .filter(({ prefix }) => prefix !== "my")
    .map(({ name }) => name)
    .sort();
}

export function nodeOf(api: Api, row: V1Content, parent = row.ancestors?.at(-1)): TreeNode {
  return {
    id: row.id,
    type: row.type,
    status: row.status,
    title: row.title,
    parent: parent && { id: parent.id, type: parent.type },
    viewers: embeddedViewers(api, row),
  };
}

/** Undefined unless the row holds the whole list. */
export function embeddedViewers(api: Api, row: V1Content): Principal[] | undefined {
  const { user, group } = row.restrictions?.read?.restrictions ?? {};
  if (!user?.results || !group?.results || mayGoOn(user) || mayGoOn(group)) return undefined;
  return principalsIn(api, user.results, group.results);
}

/** Who is listed for viewing this item alone. Undefined if the answer does not say. */
export async function readViewers(api: Api, id: string): Promise<Principal[] | undefined> {
  const path = `/rest/api/content/${id}/restriction/byOperation/read`;
  // Data Center loses entries when it pages (CONFSERVER-82460), so it is asked for all at once.
  const limit = api.site.isCloud ? RESTRICTIONS_PER_CALL : 1000;
  const listed = new Set<Principal>();
  let start = 0;
  for (;;) {
    const query = { expand: "restrictions.user,restrictions.group", start, limit };
    const { user, group } = (await api.get<V1Restriction>(path, query)).restrictions ?? {};
    if (!user?.results || !group?.results) return undefined;

    const before = listed.size;
    for (const principal of principalsIn(api, user.results, group.results)) listed.add(principal);
    if (listed.size === before || !(mayGoOn(user) || mayGoOn(group))) return [...listed];
    start += Math.max(user.results.length, group.results.length);
  }
}

/** Data Center knows a group by its name, in any case. */
export function teamNamed(name: string): Principal {
  return `team:${foldName(name)}`;
}

function mayGoOn({ results, limit, _links }: Results<unknown>): boolean {
  const most = Math.min(limit || RESTRICTIONS_PER_CALL, RESTRICTIONS_PER_CALL);
  return Boolean(_links?.next) || results.length >= most;
}

/** An entry without an id, such as a deleted account, still restricts: it matches nobody. */
function principalsIn(api: Api, users: V1User[], groups: V1Group[]): Principal[] {
  const { isCloud } = api.site;
  return [
    ...users.map((user): Principal => `account:${(isCloud ? user.accountId : user.userKey) ?? ""}`),
    ...groups.map(({ id, name }): Principal => (isCloud ? `team:${id ?? ""}` : teamNamed(name))),
  ];
}
