/** Signing in at the company's provider from the page: the authorization code flow, with PKCE. */
import { go } from "./history.js";
import { request } from "./request.js";
import { signIn } from "./session.js";

const ATTEMPT = "kb-sign-in";

export async function startSignIn(): Promise<void> {
  if (!crypto.subtle) throw new Error("Single sign-on needs this page to be served over HTTPS.");
  const random = (): string => base64url(crypto.getRandomValues(new Uint8Array(32)));
  const attempt = { state: random(), verifier: random(), search: location.search + location.hash };
  sessionStorage.setItem(ATTEMPT, JSON.stringify(attempt));
  const hash = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(attempt.verifier));
  const query = { state: attempt.state, code_challenge: base64url(new Uint8Array(hash)) };
  location.assign(`api/sign-in/start?${new URLSearchParams(query)}`);
}

/** False unless the provider has just sent the browser back. */
export async function finishSignIn(): Promise<boolean> {
  const query = new URLSearchParams(location.search);
  const attempt = JSON.parse(sessionStorage.getItem(ATTEMPT) ?? "null");
  if (!attempt || query.get("state") !== attempt.state) return false;
  sessionStorage.removeItem(ATTEMPT);
  go(attempt.search || "./", { replace: true });
  if (query.has("error")) {
    const reason = query.get("error_description") || query.get("error");
    throw new Error(`The provider refused the sign-in: ${reason}`);
  }
  const body = { code: query.get("code"), code_verifier: attempt.verifier };
  const { token } = await request<{ token: string }>("api/sign-in/finish", { body });
  await signIn(token, "provider");
  return true;
}

function base64url(bytes: Uint8Array): string {
  const base64 = btoa(String.fromCharCode(...bytes));
  return base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}
