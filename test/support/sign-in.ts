import {
  Client,
  StreamableHTTPClientTransport,
  UnauthorizedError,
} from "@modelcontextprotocol/client";

/** Nothing listens here: the address that a browser is sent to is read, not opened. */
export const CLIENT_CALLBACK = "http://127.0.0.1:9/callback";

/** A browser reduced to cookies and redirects. It follows none that leaves loopback. */
export function visitor() {
  const cookies = new Map<string, string>();
  async function send(url: string, init: RequestInit = {}) {
    const cookie = [...cookies].map((pair) => pair.join("=")).join("; ");
    const headers = { cookie, accept: "text/html", ...init.headers };
    const response = await fetch(url, { ...init, headers, redirect: "manual" });
    for (const line of response.headers.getSetCookie()) {
      const [, name, value] = /^([^=]+)=([^;]*)/.exec(line)!;
      if (value) cookies.set(name!, value);
      else cookies.delete(name!);
    }
    return response;
  }
  async function open(url: string, init?: RequestInit) {
    const response = await send(url, init);
    const location = response.headers.get("location");
    const page = { url, status: response.status, text: await response.text() };
    if (!location) return page;
    const next = new URL(location, url);
    const isOurs = next.hostname === "127.0.0.1" && !next.href.startsWith(CLIENT_CALLBACK);
    return isOurs ? open(next.href) : { ...page, url: next.href };
  }
  const decide = (url: string, decision: string) =>
    open(url, { method: "POST", body: new URLSearchParams({ decision }) });
  /** From an authorization's address to wherever allowing it leads. */
  const allow = async (url: string) => decide((await open(url)).url, "allow");
  return { cookies, send, open, decide, allow };
}

/** What an MCP client keeps between its requests. */
export function clientState(changes = {}) {
  const kept: any = {};
  return {
    kept,
    redirectUrl: CLIENT_CALLBACK,
    clientMetadata: {
      client_name: "An assistant",
      redirect_uris: [CLIENT_CALLBACK],
      token_endpoint_auth_method: "none",
      grant_types: ["authorization_code", "refresh_token"],
    },
    clientInformation: () => kept.client,
    saveClientInformation: (client) => void Object.assign(kept, { client }),
    tokens: () => kept.tokens,
    saveTokens: (tokens) => void Object.assign(kept, { tokens }),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: (verifier) => void Object.assign(kept, { verifier }),
    discoveryState: () => kept.discovery,
    saveDiscoveryState: (discovery) => void Object.assign(kept, { discovery }),
    redirectToAuthorization: (url) => void Object.assign(kept, { authorization: url.href }),
    ...changes,
  };
}

function transportTo(url: string, authProvider) {
  return new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { authProvider });
}

export async function connectWith(url: string, state) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(transportTo(url, state));
  return client;
}

/** Has the official client find the server's sign-in, and gives the address that it would open. */
export async function beginSignIn(url: string, state): Promise<string> {
  const error = await connectWith(url, state).catch((thrown) => thrown);
  if (!(error instanceof UnauthorizedError)) throw error;
  return state.kept.authorization;
}

export function finishSignIn(url: string, state, answer: string) {
  return transportTo(url, state).finishAuth(new URL(answer).searchParams);
}

export async function signIn(url: string, state = clientState()) {
  const end = await visitor().allow(await beginSignIn(url, state));
  if (!end.url.includes("code=") || end.status !== 303) throw new Error(end.text);
  await finishSignIn(url, state, end.url);
  return state;
}

export async function postForm(url: string, fields: Record<string, string>) {
  const response = await fetch(url, { method: "POST", body: new URLSearchParams(fields) });
  const text = await response.text();
  return { status: response.status, ...(text && JSON.parse(text)) };
}

export async function refresh(url: string, { kept }, refresh_token = kept.tokens.refresh_token) {
  const fields = { grant_type: "refresh_token", client_id: kept.client.client_id, refresh_token };
  const reply = await postForm(`${url}/oauth/token`, fields);
  if (reply.access_token) kept.tokens = { ...kept.tokens, ...reply };
  return reply;
}
