import { execFile } from "node:child_process";
import { createHmac, type KeyObject } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { jwtVerify } from "jose";
import { listen } from "../support/loopback.js";
import { wikiRepository } from "./github-repository.js";

export const GITHUB_TOKEN = "fake-github-token-4f9a1c";
export const GITHUB_WEBHOOK_SECRET = "fake-github-hook-secret";

const REPO = "acme/platform";
const COLLABORATORS_PER_PAGE = 2;

type Intercept = (request: Request) => Response | undefined | Promise<Response | undefined>;

export type FakeGitHub = Awaited<ReturnType<typeof fakeGitHub>>;

/** GitHub Enterprise Server with one repository: its wiki and files through real git, and REST. */
export async function fakeGitHub() {
  const root = mkdtempSync(join(tmpdir(), "kb-github-"));
  const repository = wikiRepository(join(root, "wiki.git"));
  const requests: { method: string; url: string; authorization: string | null }[] = [];
  const state = {
    /** The token that is accepted. Change it to revoke the one in `options`. */
    token: GITHUB_TOKEN,
    visibility: "private" as "private" | "internal" | "public",
    hasWiki: true,
    /** False until a first page is saved: GitHub has no git repository before that. */
    created: false,
    collaborators: [] as { id: number; login: string }[],
    tokenCanPush: true,
    /** With an App, only the tokens that it has been given are accepted, each for an hour. */
    app: undefined as { id: string; publicKey: KeyObject; installed: boolean } | undefined,
    tokenExpiresAt: Infinity,
    /** Answers in the fake's place when it returns a response. */
    intercept: undefined as Intercept | undefined,
  };

  async function handle(request: Request) {
    const url = new URL(request.url);
    const authorization = request.headers.get("authorization");
    requests.push({ method: request.method, url: url.pathname + url.search, authorization });
    const intercepted = await state.intercept?.(request);
    if (intercepted) return intercepted;
    if (Date.now() >= state.tokenExpiresAt) state.token = "expired";
    if (/\/installation(s\/|$)/.test(url.pathname)) return asApp(request, url.pathname);
    if (url.pathname.startsWith("/api/v3/")) return rest(url, authorization);

    const basic = `Basic ${btoa(`x-access-token:${state.token}`)}`;
    if (authorization ? authorization !== basic : state.visibility !== "public") {
      const headers = { "www-authenticate": 'Basic realm="GitHub"' };
      return new Response("Invalid username or token.", { status: 401, headers });
    }
    // The same commits serve as the repository's own files.
    const prefix = url.pathname.includes(".wiki.git") ? `/${REPO}.wiki.git` : `/${REPO}.git`;
    if (!url.pathname.startsWith(`${prefix}/`) || !state.created) {
      return new Response("Repository not found.", { status: 404 });
    }
    return httpBackend(request, root, url.pathname.replace(prefix, "/wiki.git"));
  }

  const refuse = (status: number, message: string) => Response.json({ message }, { status });

  async function asApp(request: Request, path: string) {
    const { app } = state;
    const jwt = request.headers.get("authorization")?.replace(/^bearer /i, "") ?? "";
    const rules = { algorithms: ["RS256"], maxTokenAge: 600 };
    const verified = app && (await jwtVerify(jwt, app.publicKey, rules).catch(() => undefined));
    if (!verified || String(verified.payload.iss) !== app.id) {
      return refuse(401, "A JSON web token could not be decoded");
    }
    const route = app.installed && `${request.method} ${path}`;
    if (route === `GET /api/v3/repos/${REPO}/installation`) return Response.json({ id: 77 });
    if (route !== "POST /api/v3/app/installations/77/access_tokens")
      return refuse(404, "Not Found");
    const { repositories } = await request.json();
    if (String(repositories) !== "platform") return refuse(422, "Ask for this repository only");
    state.token = `fake-installation-token-${requests.length}`;
    state.tokenExpiresAt = Date.now() + 3600_000;
    const expires_at = new Date(state.tokenExpiresAt).toISOString();
    return Response.json({ token: state.token, expires_at }, { status: 201 });
  }

  function rest(url: URL, authorization: string | null) {
    if (authorization && authorization !== `Bearer ${state.token}`) {
      return refuse(401, "Bad credentials");
    }
    const { visibility, hasWiki, collaborators } = state;
    if (!authorization && visibility !== "public") return refuse(404, "Not Found");
    if (url.pathname === `/api/v3/repos/${REPO}`) {
      const isPrivate = visibility !== "public";
      return Response.json({ full_name: REPO, private: isPrivate, visibility, has_wiki: hasWiki });
    }
    // Next links name the repository by its number.
    const byNumber = "/api/v3/repositories/1/collaborators";
    if (![`/api/v3/repos/${REPO}/collaborators`, byNumber].includes(url.pathname)) {
      return refuse(404, "Not Found");
    }
    if (!authorization || !state.tokenCanPush) {
      return refuse(403, "Must have push access to view repository collaborators.");
    }
    const page = Number(url.searchParams.get("page") ?? 1);
    const end = page * COLLABORATORS_PER_PAGE;
    const link = (to: number, rel: string) => `<${url.origin}${byNumber}?page=${to}>; rel="${rel}"`;
    const links = [link(1, "first")];
    if (end < collaborators.length) links.push(link(page + 1, "next"));
    return Response.json(collaborators.slice(end - COLLABORATORS_PER_PAGE, end), {
      headers: { link: links.join(", ") },
    });
  }

  const server = await listen(handle);
  return {
    url: server.url,
    /** A source's keys in kb.yaml. */
    options: {
      repo: REPO,
      url: server.url,
      token: GITHUB_TOKEN,
      webhookSecret: GITHUB_WEBHOOK_SECRET,
    },
    state,
    requests,
    handle,
    commit(...args: Parameters<typeof repository.commit>) {
      repository.commit(...args);
      state.created = true;
    },
    async close() {
      await server.close();
      rmSync(root, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}

/** A signed webhook delivery, for `fetch` or `new Request`. */
export function githubDelivery(
  event: string,
  json = "{}",
  { secret = GITHUB_WEBHOOK_SECRET, form = false } = {},
) {
  const body = form ? new URLSearchParams({ payload: json }).toString() : json;
  const headers = {
    "content-type": form ? "application/x-www-form-urlencoded" : "application/json",
    "x-github-event": event,
    "x-hub-signature-256": `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`,
  };
  return { method: "POST", headers, body };
}

async function httpBackend(request: Request, root: string, path: string) {
  const input = Buffer.from(await request.arrayBuffer());
  const env = {
    PATH: process.env.PATH,
    GIT_PROJECT_ROOT: root,
    GIT_HTTP_EXPORT_ALL: "1",
    GIT_PROTOCOL: request.headers.get("git-protocol") ?? "",
    PATH_INFO: path,
    QUERY_STRING: new URL(request.url).search.slice(1),
    REQUEST_METHOD: request.method,
    CONTENT_TYPE: request.headers.get("content-type") ?? "",
    HTTP_CONTENT_ENCODING: request.headers.get("content-encoding") ?? "",
  };
  const options = { env, encoding: "buffer", maxBuffer: 2 ** 30 } as const;
  const running = promisify(execFile)("git", ["http-backend"], options);
  if (input.length > 0) running.child.stdin!.write(input);
  running.child.stdin!.end();
  const { stdout } = await running;
  const split = stdout.indexOf("\r\n\r\n");
  const lines = stdout.toString("ascii", 0, split).split("\r\n");
  const headers = new Headers(lines.map((line) => line.split(": ") as [string, string]));
  const status = Number.parseInt(headers.get("status") ?? "200", 10);
  return new Response(stdout.subarray(split + 4), { status, headers });
}
