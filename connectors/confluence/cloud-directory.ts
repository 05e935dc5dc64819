import type { Directory } from "../../src/core/access.js";
import type { Api } from "./api.js";
import { LICENSED_USERS, type Named, PRODUCT_ADMINS, SITE_USERS } from "./edition.js";
import { warnOfHiddenEmails } from "./emails.js";
import type { V1Group, V1User } from "./v1.js";

type Users = Map<string, V1User>;

/** The people that user search gave. Only a complete search shows who is not among them. */
interface Search {
  found: Users;
  complete: boolean;
}

const USER_SEARCH_LIMIT = 10_000;

/** A Cloud site's accounts, and the members of the groups that its rules name. */
export async function cloudDirectory(api: Api, named: Named): Promise<Directory> {
  const licensed = await searchUsers(api, "none");
  const guests = await searchUsers(api, "externalCollaborator");
  const users = new Map([...guests.found, ...licensed.found]);
  const add = (more: Users): void => {
    for (const [id, user] of more) {
      const known = users.get(id);
      users.set(id, { ...known, ...user, email: known?.email || user.email });
    }
  };
  if (licensed.found.size > 0 && !licensed.complete) {
    add(await membersOfAll(api, await groupsOf(api, "user")));
  }

  const allGroups = named.groups.length > 0 ? await groupsOf(api) : [];
  const names = new Map(allGroups.map(({ id, name }) => [id, name]));
  const groups: Directory["groups"] = [];
  for (const id of named.groups) {
    if (id === SITE_USERS || id === LICENSED_USERS) continue;
    const members = await (id === PRODUCT_ADMINS ? admins(api, allGroups) : membersOf(api, id));
    add(members);
    groups.push({ id, name: names.get(id), members: [...members.keys()] });
  }
  for (const accountId of named.accounts.filter((id) => !users.has(id))) {
    const user = await api.find<V1User>("/rest/api/user", { accountId, expand: "operations" });
    if (user) users.set(accountId, user);
  }

  // Groups and restrictions keep naming people who have lost access to the site.
  const admitted = [...users].filter(([id, { operations }]) => {
    if (operations) return operations.some(({ operation }) => operation === "use");
    return licensed.found.has(id) || guests.found.has(id);
  });
  // A guest has the one space that names them. Confluence gives them nothing through a group.
  const isNoGuest = (id: string): boolean => {
    const { isGuest, isExternalCollaborator } = users.get(id) as V1User;
    if (isGuest || isExternalCollaborator || guests.found.has(id)) return false;
    const isMarked = (isGuest ?? isExternalCollaborator) === false;
    return isMarked || guests.complete || licensed.found.has(id);
  };
  const people = admitted.map(([, user]) => user).filter((user) => user.accountType !== "app");
  warnOfHiddenEmails(api, people);
  const admittedIds = admitted.map(([id]) => id);
  return {
    accounts: [...users].map(([id, { email }]) => ({ id, email: email || undefined })),
    groups: [
      { id: SITE_USERS, members: admittedIds },
      { id: LICENSED_USERS, members: admittedIds.filter(isNoGuest) },
      ...groups.map((group) => ({ ...group, members: group.members.filter(isNoGuest) })),
    ],
  };
}

async function searchUsers(api: Api, filter: "none" | "externalCollaborator"): Promise<Search> {
  const query = {
    cql: "type=user",
    sitePermissionTypeFilter: filter,
    expand: "operations",
    limit: 200,
  };
  const paging = { unlinked: true, most: USER_SEARCH_LIMIT };
  const rows = await api.unlessRefused(
    api.all<{ user: V1User }>("/rest/api/search/user", query, paging),
    filter === "none"
      ? "Spaces that are open to all licensed users admit only people whom some other rule names."
      : "Guests cannot be listed, so anybody who may be one gets no access through a group.",
  );
  const isCut = rows !== undefined && rows.length >= USER_SEARCH_LIMIT;
  if (isCut) {
    api.warnOnce(
      "Confluence's user search stops at 10,000 people, so the others are read from the groups " +
        "that give access to Confluence. If somebody finds no pages, add them to such a group.",
    );
  }
  return {
    found: byAccountId(rows?.map(({ user }) => user) ?? []),
    complete: rows !== undefined && !isCut,
  };
}

async function groupsOf(api: Api, accessType?: "user" | "admin"): Promise<V1Group[]> {
  const groups = await api.unlessRefused(
    api.all<V1Group>("/rest/api/group", { accessType, limit: 200 }),
    "Groups will have no names, and access for all product admins will admit nobody.",
  );
  return groups ?? [];
}

async function admins(api: Api, allGroups: V1Group[]): Promise<Users> {
  const groups = await groupsOf(api, "admin");
  if (groups.length > 0 && groups.length === allGroups.length) {
    api.warnOnce("The site calls every group an admin group, so none is taken for one.");
    return new Map();
  }
  return membersOfAll(api, groups);
}

async function membersOfAll(api: Api, groups: V1Group[]): Promise<Users> {
  const members = await Promise.all(groups.flatMap(({ id }) => (id ? membersOf(api, id) : [])));
  return new Map(members.flatMap((group) => [...group]));
}

async function membersOf(api: Api, id: string): Promise<Users> {
  const path = `/rest/api/group/${encodeURIComponent(id)}/membersByGroupId`;
  const members = await api.unlessRefused(
    api.all<V1User>(path, { expand: "operations", limit: 200 }),
    `Group ${id} admits nobody until its members can be read.`,
  );
  return byAccountId(members ?? []);
}

function byAccountId(users: V1User[]): Users {
  return new Map(users.flatMap((user) => (user.accountId ? [[user.accountId, user]] : [])));
}
