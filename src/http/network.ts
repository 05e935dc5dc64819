import { isIPv6 } from "node:net";
import { hostname, networkInterfaces } from "node:os";
import {
  hostHeaderValidationResponse,
  localhostAllowedHostnames,
  originValidationResponse,
} from "@modelcontextprotocol/server";
import type { Context, MiddlewareHandler } from "hono";
import type { Config } from "../config/config.js";
import { isLoopback, ranges } from "../system/addresses.js";
import { type Env, refuse } from "./context.js";

export function inUrl(host: string): string {
  return isIPv6(host) ? `[${host}]` : host;
}

export function clientAddress({
  trustedProxies,
}: Config["http"]): (context: Context<Env>) => string {
  const isProxy = ranges(trustedProxies);
  return (context) => {
    // Each proxy appends its peer, so only the hops after the last stranger can be believed.
    const forwarded = context.req.header("x-forwarded-for")?.split(",") ?? [];
    const hops = [
      ...forwarded.map((hop) => hop.trim()),
      context.env.incoming.socket.remoteAddress ?? "",
    ];
    return hops.findLast((hop) => !isProxy(hop)) ?? hops[0] ?? "";
  };
}

export function allowIps(http: Config["http"]): MiddlewareHandler<Env> {
  const isAllowed = http.allowedIps && ranges(http.allowedIps);
  const addressOf = clientAddress(http);
  return async (context, next) =>
    !isAllowed || isAllowed(addressOf(context))
      ? next()
      : refuse(context, 403, "This address is not in http.allowedIps.");
}

/** Stops another site's page from reaching this server through a visitor's browser. */
export function checkHostAndOrigin(http: Config["http"], host: string): MiddlewareHandler<Env> {
  const interfaces = Object.values(networkInterfaces()).flatMap((addresses) => addresses ?? []);
  const own = isLoopback(host) ? [] : [hostname(), ...interfaces.map(({ address }) => address)];
  const stated = http.publicUrl ? [new URL(http.publicUrl).hostname] : [];
  const names = [...localhostAllowedHostnames(), host, ...own, ...stated, ...http.allowedHosts];
  const allowed = names.map((name) => inUrl(name).toLowerCase());
  return async (context, next) => {
    const { raw } = context.req;
    if (hostHeaderValidationResponse(raw, allowed) ?? originValidationResponse(raw, allowed)) {
      const remedy = "If the name is this server's, add it to http.publicUrl or http.allowedHosts.";
      return refuse(context, 403, `The Host or Origin is not allowed. ${remedy}`);
    }
    return next();
  };
}
