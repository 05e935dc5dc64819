import { once } from "node:events";
import { createServer } from "node:http";
import { exportJWK, generateKeyPair } from "jose";
import Provider from "oidc-provider";
import { atEnd } from "./kb.js";
import { freePort } from "./loopback.js";

const AUDIENCE = "https://kb.example.com/mcp";

/** The claims of each machine client. */
const PEOPLE = {
  ada: { email: "Ada@example.com", groups: ["board"] },
  bob: { email: "bob@example.com", groups: [] },
  unverified: { email: "ada@example.com", email_verified: false },
  overage: { email: "ada@example.com", _claim_names: { groups: "src1" } },
  nameless: { groups: ["board"] },
};

/** A real OpenID Connect provider on loopback. It issues access tokens to machines. */
export async function startProvider() {
  const port = await freePort();
  const issuer = `http://127.0.0.1:${port}`;
  const { privateKey } = await generateKeyPair("RS256", { extractable: true });
  const machine = { client_secret: "s", grant_types: ["client_credentials"], response_types: [] };
  const provider = new Provider(issuer, {
    jwks: { keys: [{ ...(await exportJWK(privateKey)), kid: "one" }] },
    cookies: { keys: ["test"] },
    clients: [...Object.keys(PEOPLE).map((client_id) => ({ client_id, ...machine }))],
    claims: { openid: ["sub"], email: ["email"] },
    findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub }) }),
    extraTokenClaims: (_, token) => PEOPLE[token.clientId],
    ttl: {
      AccessToken: 600,
      ClientCredentials: 600,
      Grant: 600,
      IdToken: 600,
      Interaction: 600,
      Session: 600,
    },
    features: {
      devInteractions: { enabled: false },
      clientCredentials: { enabled: true },
      resourceIndicators: {
        enabled: true,
        getResourceServerInfo: (_, audience) => ({ scope: "", audience, accessTokenFormat: "jwt" }),
      },
    },
  });
  const server = createServer(provider.callback()).listen(port, "127.0.0.1");
  await once(server, "listening");
  const close = () => {
    server.close();
    server.closeAllConnections();
  };
  atEnd(close);

  async function token(client: keyof typeof PEOPLE, resource = AUDIENCE) {
    const response = await fetch(`${issuer}/token`, {
      method: "POST",
      headers: { authorization: `Basic ${btoa(`${client}:s`)}` },
      body: new URLSearchParams({ grant_type: "client_credentials", resource }),
    });
    const reply = await response.json();
    if (!response.ok) throw new Error(JSON.stringify(reply));
    return reply.access_token as string;
  }
  return { issuer, privateKey, token, close };
}
