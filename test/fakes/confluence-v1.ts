import { type Context, Hono } from "hono";
import { type Content, type FakeUser, type Grant, isPart, type Wiki } from "./confluence-wiki.js";

export interface Paging {
  /** The most rows in any answer, whatever its limit. */
  pageSize: number;
}

export const webui = ({ space, id, title }: Content) =>
  `/spaces/${space}/pages/${id}/${encodeURIComponent(title).replaceAll("%20", "+")}`;
export const savedAt = ({ version }: Content) =>
  new Date(Date.UTC(2026, 0, 1, 0, version)).toISOString();
export const groupId = (name: string) => `id-${name}`;
export const notFound = (c: Context) => c.json({ statusCode: 404, message: "Not found" }, 404);

/** The routes under /rest/api: Data Center's, or those that Cloud still has. */
export function v1Routes(wiki: Wiki, paging: Paging, mediaUrl: string) {
  const app = new Hono();
  const expanded = (c: Context) => c.req.query("expand")?.split(",") ?? [];

  function userJson(id: string, expand: string[] = []) {
    const user: FakeUser = wiki.users.get(id) ?? { id };
    const names = { type: "known", displayName: `Name of ${id}` };
    if (!wiki.cloud) {
      const status = user.active ? "current" : "deactivated";
      return {
        ...names,
        userKey: id,
        username: `login-${id}`,
        ...(expand.includes("status") && { status }),
      };
    }
    const operations = user.active ? [{ operation: "use", targetType: "application" }] : [];
    return {
      ...names,
      accountId: id,
      email: user.email ?? "",
      accountType: user.app ? "app" : "atlassian",
      ...(wiki.marksGuests && { isExternalCollaborator: Boolean(user.guest) }),
      ...(expand.includes("operations") && { operations }),
    };
  }

  const groupJson = (name: string) => ({
    type: "group",
    name,
    id: wiki.cloud ? groupId(name) : undefined,
  });

  function restrictionJson({ users = [], groups = [] }: Grant, start: number, limit: number) {
    const list = (rows: string[], json: (row: string) => unknown) => {
      const results = rows.slice(start, start + limit).map((row) => json(row));
      return { results, start, limit, size: results.length };
    };
    return { restrictions: { user: list(users, userJson), group: list(groups, groupJson) } };
  }

  function contentJson(content: Content, expand: string[]): object {
    const { id, type, status, title, labels, version, parent, bytes } = content;
    const has = (name: string) => expand.some((one) => one.startsWith(name));
    const by = content.editor && userJson(content.editor);
    const download = `/download/attachments/${parent}/${id}?version=${version}`;
    return {
      id,
      type,
      status,
      title,
      ...(has("space") && { space: { key: content.space } }),
      ...(has("version") && { version: { number: version, when: savedAt(content), by } }),
      ...(has("body.storage") && { body: { storage: { value: content.body } } }),
      ...(has("ancestors") && {
        ancestors: wiki.ancestors(content).map((one) => contentJson(one, [])),
      }),
      ...(has("container") && isPart(content) && { container: contentJson(wiki.get(parent!), []) }),
      ...(has("metadata.labels") && {
        metadata: { labels: { results: labels.map((name) => ({ prefix: "global", name })) } },
      }),
      ...(has("restrictions.read") && {
        restrictions: {
          read: restrictionJson(content.read, 0, 100),
          update: has("restrictions.update") ? restrictionJson(content.update, 0, 100) : undefined,
        },
      }),
      ...(bytes && { extensions: { fileSize: bytes.length } }),
      _links: { webui: webui(content), ...(bytes && { download }) },
    };
  }

  /** Next links omit the context path, and drop `expand`. */
  function page<Row>(c: Context, rows: Row[], json: (row: Row) => unknown, by = "start") {
    const url = new URL(c.req.url);
    const start = Number(c.req.query(by) ?? 0);
    const limit = Math.min(Number(c.req.query("limit") ?? 25), wiki.cloud ? 250 : 200);
    const results = rows
      .slice(start, start + Math.min(limit, paging.pageSize))
      .map((row) => json(row));
    const end = start + results.length;
    url.searchParams.set(by, String(end));
    url.searchParams.delete("expand");
    const next =
      end < rows.length ? url.pathname.replace(/^.*?\/rest\//, "/rest/") + url.search : undefined;
    return { results, start, limit, size: results.length, _links: { next } };
  }

  const contents = (c: Context, rows: Content[], by: string) =>
    c.json(page(c, rows, (row) => contentJson(row, expanded(c)), by));

  app.get("/user/current", (c) => c.json(userJson("connector")));
  app.get("/user", (c) => {
    const { accountId, key, username } = c.req.query();
    const id = accountId ?? key ?? username!.replace("login-", "");
    return wiki.users.has(id) ? c.json(userJson(id, expanded(c))) : notFound(c);
  });
  app.get("/content/search", (c) => {
    const [, type, key] =
      /^type=(\w+) and space="((?:[^"\\]|\\.)*)"$/.exec(c.req.query("cql")!) ?? [];
    if (!type) return c.json({ message: "Could not parse cql" }, 400);
    const space = key!.replace(/\\(.)/g, "$1");
    const rows = wiki.select(
      (one) =>
        one.type === type && one.space === space && one.status === "current" && !one.unindexed,
    );
    return contents(c, rows, wiki.cloud ? "cursor" : "start");
  });
  app.get("/content/:id/restriction/byOperation/:operation{read|update}", (c) => {
    const content = wiki.visible(c.req.param("id"));
    if (!content) return notFound(c);
    const { start = 0, limit = 100 } = c.req.query();
    const grant = content[c.req.param("operation") as "read" | "update"];
    return c.json(
      restrictionJson(grant, Number(start), Math.min(Number(limit), wiki.cloud ? 100 : 1000)),
    );
  });

  if (wiki.cloud) {
    app.get("/content/:id", (c) => c.json({ message: "This endpoint has been removed." }, 410));
    app.get("/content/:page/child/attachment/:id/download", (c) =>
      c.redirect(`${mediaUrl}/${c.req.param("id")}?token=signed`),
    );
    app.get("/search/user", (c) => {
      const guests = c.req.query("sitePermissionTypeFilter") === "externalCollaborator";
      const users = [...wiki.users.values()]
        .filter((one) => one.active && Boolean(one.guest) === guests)
        .slice(0, wiki.userSearchLimit);
      return c.json({
        ...page(c, users, ({ id }) => ({ user: userJson(id, expanded(c)) })),
        _links: {},
      });
    });
    app.get("/group", (c) => {
      const wanted = { admin: "admins", user: "confluence-users" }[c.req.query("accessType") ?? ""];
      const names = [...wiki.groups.keys()].filter((name) => !wanted || name === wanted);
      return c.json(page(c, names, groupJson));
    });
    app.get("/group/:id/membersByGroupId", (c) => {
      const members = wiki.groups.get(c.req.param("id").replace(/^id-/, "")) ?? [];
      return c.json(page(c, members, (id) => userJson(id, expanded(c))));
    });
    return app;
  }

  app.get("/space", (c) => {
    const keys = c.req.queries("spaceKey");
    const status = c.req.query("status");
    const spaces = [...wiki.spaces.values()].filter(
      (space) => (!keys || keys.includes(space.key)) && (!status || space.status === status),
    );
    return c.json(
      page(c, spaces, ({ id, key, name, status }) => ({ id: Number(id), key, name, status })),
    );
  });
  app.get("/space/:key/permissions/:anonymous?", (c) => {
    const { users = [], groups = [], anonymous } = wiki.spaces.get(c.req.param("key"))!.viewers;
    const named = [
      ...users.map((userKey) => ({ type: "user", userKey })),
      ...groups.map((name) => ({ type: "group", name })),
    ];
    const grants = (operationKey: string, subjects: object[]) =>
      subjects.map((subject) => ({ operation: { operationKey, targetType: "space" }, subject }));
    if (c.req.param("anonymous"))
      return c.json(grants("read", anonymous ? [{ type: "anonymous" }] : []));
    return c.json([
      ...grants("read", named),
      ...grants("export", [{ type: "group", name: "staff" }]),
    ]);
  });
  const isBefore = (release: string) =>
    wiki.release.localeCompare(release, "en", { numeric: true }) < 0;
  app.get("/content/scan", (c) => {
    if (isBefore("7.18")) return notFound(c);
    const { type: asked = "page", spaceKey } = c.req.query();
    const type = isBefore("8.3") ? "page" : asked;
    const rows = wiki.select(
      (one) => one.type === type && one.space === spaceKey && one.status === "current",
    );
    return contents(c, rows, "cursor");
  });
  app.get("/content", (c) => {
    const { type = "page", spaceKey } = c.req.query();
    const rows = wiki.select(
      (one) => one.type === type && one.space === spaceKey && one.status === "current",
    );
    return contents(c, rows, "start");
  });
  app.get("/server-information", (c) => c.json({ version: wiki.release }));
  app.get("/content/:id", (c) => {
    const content = wiki.visible(c.req.param("id").replace(/^att/, ""));
    return content?.status === "current" ? c.json(contentJson(content, expanded(c))) : notFound(c);
  });
  app.get("/content/:id/child/comment", (c) => {
    const { depth } = c.req.query();
    const rows = wiki.select(
      ({ type, parent, status, replyTo }) =>
        type === "comment" &&
        parent === c.req.param("id") &&
        status === "current" &&
        (depth || !replyTo),
    );
    return contents(c, rows, "start");
  });
  app.get("/user/list", (c) =>
    c.json(page(c, [...wiki.users.keys()], (id) => userJson(id, expanded(c)))),
  );
  app.get("/user/memberof", (c) => {
    const names = [...wiki.groups].filter(([, members]) => members.includes(c.req.query("key")!));
    return c.json(page(c, names, ([name]) => groupJson(name)));
  });
  app.get("/group/:name/member", (c) => {
    const name = c.req.param("name");
    if (name.includes("/")) return c.text("Invalid URI", 400);
    const members = [...wiki.groups].find(([one]) => one.toLowerCase() === name.toLowerCase())?.[1];
    return members ? c.json(page(c, members, (id) => userJson(id, expanded(c)))) : notFound(c);
  });
  return app;
}
