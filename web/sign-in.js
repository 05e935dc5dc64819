import { api, token } from "./api.js";
import { el, failure } from "./dom.js";

const ATTEMPT = "kb-sign-in";

export async function signInView(main, refusal, signedIn) {
  const { provider } = await api("sign-in");
  const field = el("input", {
    type: "password",
    required: true,
    pattern: "\\s*[!-~]+\\s*",
    autocomplete: "current-password",
    placeholder: "Your token",
    "aria-label": "Your token",
  });
  const submit = (event) => {
    event.preventDefault();
    token.set(field.value.trim());
    signedIn();
  };
  const toProvider = () => startSignIn().catch((error) => main.append(failure(error)));
  main.replaceChildren(
    el(
      "form",
      { class: "search empty", onsubmit: submit },
      el("h1", {}, "Sign in"),
      refusal && failure(refusal),
      provider &&
        el(
          "button",
          { type: "button", class: "primary wide", onclick: toProvider },
          "Use single sign-on",
        ),
      el(
        "div",
        { class: "box" },
        field,
        el("button", { class: provider ? "" : "primary" }, "Sign in"),
      ),
    ),
  );
  field.focus();
}

/** The authorization code flow, with PKCE. */
async function startSignIn() {
  if (!crypto.subtle) throw new Error("Single sign-on needs this page to be served over HTTPS.");
  const random = () => base64url(crypto.getRandomValues(new Uint8Array(32)));
  const attempt = { state: random(), verifier: random(), search: location.search };
  sessionStorage.setItem(ATTEMPT, JSON.stringify(attempt));
  const hash = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(attempt.verifier));
  const query = { state: attempt.state, code_challenge: base64url(new Uint8Array(hash)) };
  location.assign(`api/sign-in/start?${new URLSearchParams(query)}`);
}

/** Does nothing unless the provider has just sent the browser back. */
export async function finishSignIn() {
  const query = new URLSearchParams(location.search);
  const attempt = JSON.parse(sessionStorage.getItem(ATTEMPT));
  if (!attempt || query.get("state") !== attempt.state) return;
  sessionStorage.removeItem(ATTEMPT);
  history.replaceState(null, "", attempt.search || "./");
  if (query.has("error"))
    throw new Error(`The provider refused the sign-in: ${query.get("error")}`);
  const grant = { code: query.get("code"), code_verifier: attempt.verifier };
  token.set((await api("sign-in/finish", grant)).token);
}

function base64url(bytes) {
  const base64 = btoa(String.fromCharCode(...bytes));
  return base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}
