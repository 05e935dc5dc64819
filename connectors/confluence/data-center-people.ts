import type { LRUCache } from "lru-cache";
import { type Directory, foldName, type Principal } from "../../src/core/access.js";
import { KbError } from "../../src/core/errors.js";
import { HttpError } from "../../src/system/http.js";
import { type Api, isRefusal } from "./api.js";
import { type Named, type People, SITE_USERS, type Space } from "./edition.js";
import { warnOfHiddenEmails } from "./emails.js";
import { teamNamed, type V1Group, type V1User } from "./v1.js";

interface Subject {
  type: string;
  name?: string;
  userKey?: string;
}

interface Permission {
  operation: { operationKey: string; targetType: string };
  subject: Subject;
}

interface PermissionSet {
  type: string;
  spacePermissions: { userName?: string | null; groupName?: string | null }[];
}

const LIMIT = 200;

export class DataCenterPeople implements People {
  readonly #api: Api;
  readonly #emails: LRUCache<string, string>;

  /** `emails` outlives one sync, as each costs a request. */
  constructor(api: Api, emails: LRUCache<string, string>) {
    this.#api = api;
    this.#emails = emails;
  }

  async viewers(space: Space): Promise<Principal[]> {
    const path = `/rest/api/space/${encodeURIComponent(space.key)}`;
    const subjects = (await this.#permitted(path)) ?? (await this.#permittedBefore91(space));
    const principals: Principal[] = [];
    for (const { type, name, userKey } of subjects) {
      if (type === "user" && userKey) principals.push(`account:${userKey}`);
      else if (type === "group" && name) principals.push(teamNamed(name));
      else if (type === "anonymous") {
        // A space's anonymous access opens it to the world only if the site allows that too.
        const isPublic = await this.#api.site.isPublic(path, this.#api.signal);
        principals.push(isPublic ? "everyone" : `team:${SITE_USERS}`);
      } else {
        this.#api.warnOnce(
          `Space ${space.key} may be viewed by an unknown ${type}, who is left out.`,
        );
      }
    }
    return principals;
  }

  async directory(named: Named): Promise<Directory> {
    const everyone = await this.#api.unlessRefused(
      this.#api.all<V1User>("/rest/api/user/list", { expand: "status", limit: LIMIT }),
      "Only the people that permissions and their groups name are known.",
    );
    const users = byKey(everyone ?? []);

    const groups: Directory["groups"] = [];
    const unlisted: string[] = [];
    for (const name of named.groups.filter((one) => one !== SITE_USERS)) {
      const members = await this.#members(name);
      if (members) groups.push({ id: name, members: [...members.keys()] });
      else unlisted.push(name);
      for (const [key, user] of members ?? []) users.set(key, { ...user, ...users.get(key) });
    }
    for (const key of named.accounts.filter((one) => !users.has(one))) {
      const user = await this.#api.find<V1User>("/rest/api/user", { key, expand: "status" });
      if (user) users.set(key, user);
    }

    // Groups and restrictions keep naming people who are deactivated or have no licence.
    const active = [...users].filter(([, { status = "current" }]) =>
      /^(current|active)$/i.test(status),
    );
    const keys = active.map(([key]) => key);
    const accounts: Directory["accounts"] = [];
    for (const [id, user] of active) {
      accounts.push({
        id,
        login: user.username,
        email: user.email || (await this.#email(id, user)),
      });
    }
    warnOfHiddenEmails(this.#api, accounts);
    groups.push({ id: SITE_USERS, members: keys }, ...(await this.#byMembership(unlisted, keys)));
    return { accounts, groups };
  }

  async #permitted(spacePath: string): Promise<Subject[] | undefined> {
    const path = `${spacePath}/permissions`;
    const views = ({ operation }: Permission): boolean =>
      operation.operationKey === "read" && operation.targetType === "space";
    try {
      const named = await this.#api.find<Permission[]>(path);
      if (!named) return undefined;
      const anonymous = await this.#api.find<Permission[]>(`${path}/anonymous`);
      const subjects = named.filter(views).map(({ subject }) => subject);
      return anonymous?.some(views) ? [...subjects, { type: "anonymous" }] : subjects;
    } catch (error) {
      if (error instanceof HttpError && error.status === 500) {
        error.message += " Data Center also answers so to an account that is no administrator.";
      }
      throw error;
    }
  }

  /** Before version 9.1, only the JSON-RPC API tells a space's permissions. */
  async #permittedBefore91(space: Space): Promise<Subject[]> {
    const call = { jsonrpc: "2.0", id: 1, method: "getSpacePermissionSets", params: [space.key] };
    const path = "/rpc/json-rpc/confluenceservice-v2";
    const { result } = await this.#api.post<{ result?: PermissionSet[] }>(path, call);
    if (!Array.isArray(result)) {
      throw new KbError("Turn on the Remote API, and use the token of an administrator.");
    }
    const grants = result.find(({ type }) => type === "VIEWSPACE")?.spacePermissions ?? [];
    const subjects = grants.map(async ({ userName, groupName }): Promise<Subject> => {
      if (groupName) return { type: "group", name: groupName };
      if (!userName) return { type: "anonymous" };
      const user = await this.#api.find<V1User>("/rest/api/user", { username: userName });
      return { type: "user", userKey: user?.userKey };
    });
    return Promise.all(subjects);
  }

  /** Undefined where the listing fails: for a name with a slash, or without admin rights. */
  async #members(name: string): Promise<Map<string, V1User> | undefined> {
    if (/[/\\]|^\.+$/.test(name)) return undefined;
    const path = `/rest/api/group/${encodeURIComponent(name)}/member`;
    try {
      return byKey(await this.#api.all<V1User>(path, { expand: "status", limit: LIMIT }));
    } catch (error) {
      if (isRefusal(error)) return undefined;
      throw error;
    }
  }

  async #byMembership(names: string[], userKeys: string[]): Promise<Directory["groups"]> {
    if (names.length === 0) return [];
    this.#api.warnOnce(
      `The members of ${names.join(", ")} cannot be listed, so each person's groups are read instead.`,
    );
    const members = new Map<string, string[]>(names.map((name) => [name, []]));
    for (const key of userKeys) {
      const groups = await this.#api.unlessRefused(
        this.#api.all<V1Group>("/rest/api/user/memberof", { key, limit: LIMIT }),
        "People whose groups cannot be read get no access through them.",
      );
      for (const { name } of groups ?? []) members.get(foldName(name))?.push(key);
    }
    return [...members].map(([id, keys]) => ({ id, members: keys }));
  }

  /** Most versions show an email address only to the mobile app. */
  async #email(key: string, { username }: V1User): Promise<string | undefined> {
    if (username && !this.#emails.has(key)) {
      const path = `/rest/mobile/1.0/profile/${encodeURIComponent(username)}`;
      const profile = await this.#api.unlessRefused(
        this.#api.get<{ email?: string }>(path),
        "Email addresses are read from people's profiles, and some of those are refused.",
      );
      this.#emails.set(key, profile?.email ?? "");
    }
    return this.#emails.get(key) || undefined;
  }
}

function byKey(users: V1User[]): Map<string, V1User> {
  return new Map(users.flatMap((user) => (user.userKey ? [[user.userKey, user]] : [])));
}
