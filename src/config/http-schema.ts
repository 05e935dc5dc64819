import { z } from "zod";
import { text, webAddress } from "./values.js";

const oidc = z.strictObject({
  issuer: webAddress.describe("The provider's issuer, exactly as its tokens state it."),
  audience: text.describe("The audience that access tokens must name."),
  jwksUrl: webAddress.optional().describe("The provider's keys. Left out: found by discovery."),
  emailClaim: text.default("email").describe("The claim that names the person."),
  groupsClaim: text.default("groups").describe("The claim that lists their groups."),
  clientId: text.optional().describe("A public client, for signing in on the web page."),
  scopes: z.array(text).default(["openid", "email"]).describe("What clients are told to ask for."),
});

const address = z.union([z.ipv4(), z.ipv6(), z.cidrv4(), z.cidrv6()], {
  error: "write an IP address or a range such as 10.0.0.0/8",
});

export const http = z.strictObject({
  publicUrl: webAddress.optional().describe("The address that people use. Its host is allowed."),
  allowedHosts: z
    .array(text)
    .default([])
    .describe("More host names for the Host and Origin checks."),
  allowedIps: z.array(address).optional().describe("Addresses or ranges that may connect."),
  trustedProxies: z.array(address).default([]).describe("Peers whose X-Forwarded-For is believed."),
  requestsPerMinute: z.int().positive().default(600).describe("For each person."),
  maxWaiting: z.int().positive().default(64).describe("Requests in progress before 503."),
  timeoutSeconds: z.number().positive().default(30).describe("For one request."),
  auditLog: text.optional().describe("A file for the audit log. Left out: standard error."),
  operatorGroups: z.array(text).default([]).describe("Groups whose members are operators."),
  oidc: oidc.optional().describe("Accept access tokens of an OpenID Connect provider."),
});
