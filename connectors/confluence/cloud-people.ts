import type { Directory, Principal } from "../../src/core/access.js";
import type { Api } from "./api.js";
import { cloudDirectory } from "./cloud-directory.js";
import { LICENSED_USERS, type Named, type People, PRODUCT_ADMINS, type Space } from "./edition.js";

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

  directory(named: Named): Promise<Directory> {
    return cloudDirectory(this.#api, named);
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
    // Atlassian does not say whether this class holds guests, so they are left out.
    if (accessClass === "AUTHENTICATED_USERS") return [`team:${LICENSED_USERS}`];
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
}
