import { type Context, Hono } from "hono";
import { errors, type Interaction, type InteractionResults, type Provider } from "oidc-provider";
import { SignInError } from "../../auth/claims.js";
import { keepClient } from "../../auth/sso/adapter.js";
import { ATTEMPT_SECONDS, SCOPE } from "../../auth/sso/authorization-server.js";
import { type Checks, ProviderError, type Tokens } from "../../auth/sso/company-provider.js";
import { type Cookies, SESSION_COOKIE } from "../../auth/sso/cookies.js";
import { consentPage, failurePage, PAGE_HEADERS } from "../../auth/sso/pages.js";
import {
  randomId,
  SIGN_IN_SECONDS,
  type SignIns,
  type SsoServices,
} from "../../auth/sso/sign-ins.js";
import { type Env, refuse } from "../context.js";

export interface SsoParts {
  services: SsoServices;
  server: Provider;
  cookies: Cookies;
  browsers: SignIns;
  clients: SignIns;
}

/** Why the browser went to the provider: for the web page, or for an MCP client's authorization. */
type Purpose = { returnTo: string } | { interaction: string };
type Attempt = Purpose & { checks: Checks };

const EXPIRED = "This sign-in has expired, was used already, or began in another browser.";

/** The pages and redirects that a person passes through, under `/auth`. */
export function browserRoutes(sso: SsoParts): Hono<Env> {
  const { base, records, provider } = sso.services;
  const { server, cookies, browsers, clients } = sso;
  const callback = new URL("auth/callback", base);
  const routes = new Hono<Env>();

  /** The cookie ties the provider's answer to this browser. Each tab's attempt has its own. */
  async function toProvider(context: Context, purpose: Purpose): Promise<Response> {
    const { url, checks } = await provider.start(callback);
    const id = randomId();
    await records.set("Attempt", id, { ...purpose, checks }, ATTEMPT_SECONDS);
    cookies.set(context, checks.expectedState, id, ATTEMPT_SECONDS);
    return context.redirect(url.href, 303);
  }

  async function takeAttempt(context: Context): Promise<Attempt> {
    const state = context.req.query("state") ?? "";
    const id = cookies.get(context, state);
    const attempt = id && (await records.get<Attempt>("Attempt", id));
    if (!attempt) throw new SignInError(EXPIRED);
    await records.delete("Attempt", id);
    cookies.delete(context, state);
    return attempt;
  }

  async function grant({ params }: Interaction, tokens: Tokens): Promise<InteractionResults> {
    const clientId = String(params.client_id);
    const accountId = await clients.add(tokens);
    const granted = new server.Grant({ accountId, clientId });
    for (const resource of [params.resource].flat()) granted.addResourceScope(`${resource}`, SCOPE);
    await keepClient(records, clientId);
    return { login: { accountId }, consent: { grantId: await granted.save() } };
  }

  async function toClient(
    context: Context,
    interaction: Interaction,
    result: InteractionResults,
  ): Promise<Response> {
    interaction.result = result;
    await interaction.persist();
    return context.redirect(interaction.returnTo, 303);
  }

  routes.onError((error, context) => {
    const [status, cause] = failureOf(error, context.var.requestId);
    if (status === 500) context.var.log.error({ err: error }, "Signing in failed");
    else context.var.log.warn(`Signing in failed. ${cause}`);
    return context.body(failurePage(cause, base), status, PAGE_HEADERS);
  });

  routes.post("*", async (context, next) => {
    const isOwn = (context.req.header("origin") ?? base.origin) === base.origin;
    return isOwn ? next() : refuse(context, 403, `Only pages of ${base.origin} may send this.`);
  });

  routes.get("/sign-in", (context) => {
    const asked = context.req.query("return_to") ?? "";
    const target = URL.canParse(asked, base.href) ? new URL(asked, base).href : "";
    return toProvider(context, { returnTo: target.startsWith(base.href) ? target : base.href });
  });

  routes.post("/sign-out", async (context) => {
    const id = cookies.get(context, SESSION_COOKIE);
    if (id) await browsers.end(id);
    cookies.delete(context, SESSION_COOKIE);
    return context.json({ signed_out: true });
  });

  // Consent comes before the provider, which would let a known person through without a word.
  routes.get("/consent/:uid", async (context) => {
    const { params } = await server.interactionDetails(context.env.incoming, context.env.outgoing);
    const id = String(params.client_id);
    const request = {
      name: (await server.Client.find(id))?.clientName,
      documentUrl: URL.canParse(id) ? id : undefined,
      redirectUri: String(params.redirect_uri),
    };
    return context.body(consentPage(request, base), 200, PAGE_HEADERS);
  });

  routes.post("/consent/:uid", async (context) => {
    const interaction = await server.interactionDetails(context.env.incoming, context.env.outgoing);
    const { decision } = await context.req.parseBody();
    if (decision === "allow") return toProvider(context, { interaction: interaction.uid });
    const refusal = { error: "access_denied", error_description: "The person denied access." };
    return toClient(context, interaction, refusal);
  });

  routes.get("/callback", async (context) => {
    const attempt = await takeAttempt(context);
    const answer = new URL(new URL(context.req.url).search, callback);
    const tokens = await provider.finish(answer, attempt.checks);
    if ("returnTo" in attempt) {
      cookies.set(context, SESSION_COOKIE, await browsers.add(tokens), SIGN_IN_SECONDS);
      return context.redirect(attempt.returnTo, 303);
    }
    const interaction = await server.Interaction.find(attempt.interaction);
    if (!interaction) throw new SignInError(EXPIRED);
    return toClient(context, interaction, await grant(interaction, tokens));
  });

  return routes;
}

function failureOf(error: Error, requestId: string): [403 | 500 | 502, cause: string] {
  if (error instanceof SignInError) return [403, error.message];
  if (error instanceof errors.SessionNotFound) return [403, EXPIRED];
  if (error instanceof ProviderError) return [502, error.message];
  return [500, `The server failed. The request's id in its log is ${requestId}.`];
}
