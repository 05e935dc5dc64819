import { spawn } from "node:child_process";
import { join } from "node:path";
import { vi } from "vitest";
import { bearer, follow } from "./kb.js";
import { freePort } from "./loopback.js";
import { postForm } from "./sign-in.js";

const ADMIN = { username: "admin", password: "admin" };
export const PASSWORD = "a-password";
export const START_MS = 900_000;

/** A new Keycloak with one realm, set up as the manual's recipe says and otherwise left alone. */
export async function startKeycloak(home: string, redirect: string) {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const args = ["start-dev", "--db=dev-mem", "--http-host=127.0.0.1", `--http-port=${port}`];
  const env = {
    ...process.env,
    KC_BOOTSTRAP_ADMIN_USERNAME: ADMIN.username,
    KC_BOOTSTRAP_ADMIN_PASSWORD: ADMIN.password,
  };
  const { output } = follow(spawn(join(home, "bin/kc.sh"), args, { env }));
  await vi.waitUntil(() => output.stdout.includes("Listening on"), START_MS);

  async function admin(method: string, path: string, body?: unknown) {
    const { access_token } = await postForm(`${url}/realms/master/protocol/openid-connect/token`, {
      grant_type: "password",
      client_id: "admin-cli",
      ...ADMIN,
    });
    const response = await fetch(`${url}/admin/realms${path}`, {
      method,
      headers: { ...bearer(access_token), "content-type": "application/json" },
      body: JSON.stringify(body),
    });
    if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
    return response.headers.get("location")?.split("/").at(-1);
  }

  const oidc = { issuer: `${url}/realms/acme`, clientId: "kb-mcp", clientSecret: "a-secret" };
  await admin("POST", "", { realm: "acme", enabled: true });
  await admin("POST", "/acme/groups", { name: "board" });
  await admin("POST", "/acme/clients", {
    clientId: oidc.clientId,
    secret: oidc.clientSecret,
    redirectUris: [redirect],
    protocolMappers: [
      {
        name: "groups",
        protocol: "openid-connect",
        protocolMapper: "oidc-group-membership-mapper",
        config: { "claim.name": "groups", "full.path": "false", "id.token.claim": "true" },
      },
    ],
  });

  return {
    oidc,
    /** Resolves to a function that disables the new user. */
    async addUser(username: string, details = {}) {
      const id = await admin("POST", "/acme/users", {
        username,
        email: `${username}@example.com`,
        firstName: username,
        lastName: "Example",
        enabled: true,
        credentials: [{ type: "password", value: PASSWORD }],
        ...details,
      });
      return () => admin("PUT", `/acme/users/${id}`, { enabled: false });
    },
  };
}
