import {
  Client,
  ClientCredentialsProvider,
  StreamableHTTPClientTransport,
} from "@modelcontextprotocol/client";
import { decodeJwt, SignJWT, UnsecuredJWT } from "jose";
import { beforeAll, expect, test } from "vitest";
import { call, eventually, openSynced, project, serveHttp } from "../support/kb.js";
import { freePort } from "../support/loopback.js";
import { startProvider } from "../support/oidc.js";

const only = (reader) => `---\nreaders: [${reader}]\n---\nFor ${reader}.`;
const place = project({
  "a.md": "Open.",
  "b.md": only("group:board"),
  "c.md": only("user:ada@example.com"),
});

let provider;
let server;
let audience;
beforeAll(async () => {
  provider = await startProvider();
  const port = await freePort();
  audience = `http://127.0.0.1:${port}/mcp`;
  place.configure({ http: { oidc: { issuer: provider.issuer, audience } } });
  await openSynced(place);
  server = await serveHttp(place, "--http", `${port}`, "--read-only");
});

test("an MCP client finds the provider and signs in by itself", async () => {
  const counts = [];
  for (const clientId of ["ada", "bob"]) {
    const authProvider = new ClientCredentialsProvider({ clientId, clientSecret: "s" });
    const client = new Client({ name: "test", version: "1" });
    await client.connect(new StreamableHTTPClientTransport(new URL(audience), { authProvider }));
    counts.push((await call(client, "list_sources")).sources[0].documents);
    await client.close();
  }
  expect(counts).toEqual([3, 1]);
});

test("a token is refused unless its issuer, audience, expiry, key and email are right", async () => {
  const claims = decodeJwt(await provider.token("ada", audience));
  const signed = (changes, key = provider.privateKey) =>
    new SignJWT({ ...claims, ...changes })
      .setProtectedHeader({ alg: "RS256", kid: "one" })
      .sign(key);
  const status = async (token) => (await server.get("/api/status", await token)).status;
  expect(await status(signed({}))).toBe(200);

  const bad = {
    audience: provider.token("ada", "https://other.example/"),
    issuer: signed({ iss: "https://other.example" }),
    expired: signed({ exp: claims.iat! - 60 }),
    eternal: signed({ exp: undefined }),
    key: signed({}, (await startProvider()).privateKey),
    unsigned: new UnsecuredJWT(claims).encode(),
    unverified: provider.token("unverified", audience),
    nameless: provider.token("nameless", audience),
  };
  for (const [fault, token] of Object.entries(bad))
    expect([fault, await status(token)]).toEqual([fault, 401]);
});

test("an unverified email can be allowed, and group overage is reported", async () => {
  const oidc = { issuer: provider.issuer, audience, allowUnverifiedEmail: true };
  place.configure({ http: { oidc } });
  const unverified = await provider.token("unverified", audience);
  await eventually(async () => (await server.get("/api/status", unverified)).status).toBe(200);

  const status = await server.get("/api/status", await provider.token("overage", audience));
  expect((await status.json()).notes).toEqual([expect.stringContaining("group overage")]);
});

test("the provider's tokens are accepted beside single sign-on", async () => {
  const oidc = { issuer: provider.issuer, audience, clientId: "kb", clientSecret: "s" };
  place.configure({ http: { oidc } });
  await eventually(async () => (await (await server.get("/api/sign-in")).json()).session).toBe(
    true,
  );
  const status = async (token) => (await server.get("/api/status", token)).status;
  expect([await status(await provider.token("ada", audience)), await status("a.b.c")]).toEqual([
    200, 401,
  ]);
});

test("a provider that is down is told apart from a bad token", async () => {
  const token = await provider.token("ada", audience);
  provider.close();
  const second = await serveHttp(place, "--read-only");
  expect((await second.get("/api/status", token)).status).toBe(503);
});
