import type { Directory, Principal } from "../../src/core/access.js";
import type { Api } from "./api.js";
import { LICENSED_USERS, type People, PRODUCT_ADMINS, SITE_USERS, type Space } from "./edition.js";
import type { V1Group, V1User } from "./v1.js";

interface Grantee {
  type: string;
  id: string;
}

interface Permission {
  principal?: Grantee;
  operation?: { key: string; targetType: string };
}

interface RoleAssignment {
  principal: { principalType: string; principalId: string };
  roleId: string;
}

export class CloudPeople implements People {
  readonly #api: Api;
  #roleMode: Promise<{ mode: string } | undefined> | undefined;

  constructor(api: Api) {
    this.#api = api;
  }

  async viewers(space: Space): Promise<Principal[]> {
    this.#roleMode ??= this.#api.unlessRefused(
      this.#api.get<{ mode: string }>("/api/v2/space-role-mode"),
      "People who may view a space only through a role will not find its pages.",
    );
    const mode = (await this.#roleMode)?.mode ?? "PRE_ROLES";
    const grantees = await Promise.all([
      mode === "ROLES" ? [] : this.#permitted(space),
      mode === "PRE_ROLES" ? [] : this.#assigned(space),
    ]);
    const principals = grantees.flat().map((grantee) => this.#principals(grantee, space));
    return (await Promise.all(principals)).flat();
  }

  async directory(named: { groups: string[]; accounts: string[] }): Promise<Directory> {
    const licensed = await this.#searchUsers("none");
    const guests = licensed && (await this.#searchUsers("externalCollaborator"));
    const users = new Map([...(guests ?? []), ...(licensed ?? [])]);

    const groups: Directory["groups"] = [];
    const allGroups = named.groups.length > 0 ? await this.#groups() : [];
    const names = new Map(allGroups.map(({ id, name }) => [id, name]));
    for (const id of named.groups) {
      if (id === SITE_USERS || id === LICENSED_USERS) continue;
      const members =
        id === PRODUCT_ADMINS ? await this.#admins(allGroups) : await this.#members(id);
      for (const [accountId, user] of members) {
        if (!users.get(accountId)?.email) users.set(accountId, user);
      }
      groups.push({ id, name: names.get(id), members: [...members.keys()] });
    }
    for (const accountId of named.accounts.filter((id) => !users.has(id))) {
      const user = await this.#api.find<V1User>("/rest/api/user", {
        accountId,
        expand: "operations",
      });
      if (user) users.set(accountId, user);
    }

    // Groups and restrictions keep naming people who have lost access to the site.
    const admitted = [...users].filter(([id, { operations }]) => {
      if (operations) return operations.some(({ operation }) => operation === "use");
      return !licensed || licensed.has(id) || guests?.has(id);
    });
    const withLicence = admitted.filter(([id, user]) => {
      if (user.isExternalCollaborator || user.isGuest) return false;
      return licensed?.has(id) || (user.operations && guests && !guests.has(id));
    });
    return {
      accounts: [...users].map(([id, { email }]) => ({ id, email: email || undefined })),
      groups: [
        { id: SITE_USERS, members: admitted.map(([id]) => id) },
        { id: LICENSED_USERS, members: withLicence.map(([id]) => id) },
        ...groups,
      ],
    };
  }

  async #permitted(space: Space): Promise<Grantee[]> {
    const path = `/api/v2/spaces/${space.ref}/permissions`;
    const rows = await this.#api.all<Permission>(path, { limit: 250 });
    return rows
      .filter(({ operation }) => operation?.key === "read" && operation.targetType === "space")
      .flatMap(({ principal }) => principal ?? []);
  }

  async #assigned(space: Space): Promise<Grantee[]> {
    type Role = { id: string; spacePermissions?: string[] };
    const [roles, assignments] = await Promise.all([
      this.#api.all<Role>("/api/v2/space-roles", { "space-id": space.ref, limit: 250 }),
      this.#api.all<RoleAssignment>(`/api/v2/spaces/${space.ref}/role-assignments`, { limit: 250 }),
    ]);
    const viewing = roles.filter((role) =>
      role.spacePermissions?.some((id) => /^read.space$/.test(id)),
    );
    return assignments
      .filter(({ roleId }) => viewing.some(({ id }) => id === roleId))
      .map(({ principal }) => ({ type: principal.principalType, id: principal.principalId }));
  }

  async #principals({ type, id }: Grantee, space: Space): Promise<Principal[]> {
    if (type.toLowerCase() === "user") return [`account:${id}`];
    if (type.toLowerCase() === "group") return [`team:${id}`];

    const accessClass = id.toUpperCase().replaceAll("-", "_");
    if (accessClass === "ALL_LICENSED_USERS") return [`team:${LICENSED_USERS}`];
    if (accessClass === "ALL_PRODUCT_ADMINS") return [`team:${PRODUCT_ADMINS}`];
    if (accessClass.startsWith("ANONYMOUS")) {
      // A space's anonymous access opens it to the world only if the site allows that too.
      const isPublic = await this.#api.site.isPublic(
        `/api/v2/spaces/${space.ref}`,
        this.#api.signal,
      );
      return [isPublic ? "everyone" : `team:${LICENSED_USERS}`];
    }
    this.#api.warnOnce(
      `Space ${space.key} may be viewed by ${type} ${id}, whose members cannot be read. ` +
        "Give them access through a group.",
    );
    return [];
  }

  async #searchUsers(filter: string): Promise<Map<string, V1User> | undefined> {
    const query = {
      cql: "type=user",
      sitePermissionTypeFilter: filter,
      expand: "operations",
      limit: 200,
    };
    const rows = await this.#api.unlessRefused(
      this.#api.all<{ user: V1User }>("/rest/api/search/user", query, { unlinked: true }),
      "Spaces that are open to all licensed users will be found by nobody.",
    );
    return rows && byAccountId(rows.map(({ user }) => user));
  }

  async #groups(accessType?: string): Promise<V1Group[]> {
    const groups = await this.#api.unlessRefused(
      this.#api.all<V1Group>("/rest/api/group", { accessType, limit: 200 }),
      "Groups will have no names, and access for all product admins will admit nobody.",
    );
    return groups ?? [];
  }

  async #admins(allGroups: V1Group[]): Promise<Map<string, V1User>> {
    const groups = await this.#groups("admin");
    if (groups.length > 0 && groups.length === allGroups.length) {
      this.#api.warnOnce("The site calls every group an admin group, so none is taken for one.");
      return new Map();
    }
    const members = await Promise.all(groups.flatMap(({ id }) => (id ? this.#members(id) : [])));
    return new Map(members.flatMap((group) => [...group]));
  }

  async #members(id: string): Promise<Map<string, V1User>> {
    const path = `/rest/api/group/${encodeURIComponent(id)}/membersByGroupId`;
    const members = await this.#api.unlessRefused(
      this.#api.all<V1User>(path, { expand: "operations", limit: 200 }),
      `Group ${id} admits nobody until its members can be read.`,
    );
    return byAccountId(members ?? []);
  }
}

function byAccountId(users: V1User[]): Map<string, V1User> {
  return new Map(users.flatMap((user) => (user.accountId ? [[user.accountId, user]] : [])));
}
