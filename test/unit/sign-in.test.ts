import { once } from "node:events";
import { readdirSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { personOf } from "../../src/auth/claims.js";
import { fetchPublic, isPublicAddress } from "../../src/auth/sso/public-fetch.js";
import { Records } from "../../src/auth/sso/records.js";
import { configFromObject } from "../../src/config/config.js";
import { oidc } from "../../src/config/oidc-schema.js";
import { SILENT } from "../../src/core/log.js";
import { checkExposure } from "../../src/http/exposure.js";
import { tempDir } from "../support/files.js";

const CLIENT = { issuer: "https://login.example.com", clientId: "kb", clientSecret: "s" };
const GOOGLE = { ...CLIENT, issuer: "https://accounts.google.com" };
const DOMAINS = { allowedDomains: ["example.com"] };

test.each([
  [{ oidc: { issuer: CLIENT.issuer } }, /clientSecret: is missing/],
  [{ oidc: { ...CLIENT, clientId: undefined } }, /clientId: is missing/],
  [{ oidc: { ...CLIENT, audience: "kb" } }, /audience: is the client's id/],
  [{ oidc: { ...CLIENT, clientSecret: undefined, audience: "a" } }, /or remove clientId/],
  [{ oidc: GOOGLE }, /allowedDomains: is needed/],
  [{ oidc: { ...CLIENT, issuer: "https://acme.eu.auth0.com/" } }, /allowedDomains: is needed/],
  [{ oidc: { ...GOOGLE, ...DOMAINS, allowUnverifiedEmail: true } }, /is not safe/],
  [{ oidc: { ...CLIENT, issuer: "https://login.microsoftonline.com/common/v2.0" } }, /tenant's id/],
  [{ oidc: { ...CLIENT, allowedDomains: ["@example.com"] } }, /without @/],
  [{ oidc: CLIENT }, /address in http.publicUrl/],
  [{ oidc: CLIENT, publicUrl: "http://kb.example.com" }, /http.publicUrl an https address/],
])("unsafe or incomplete settings are refused: %j", async (http, message) => {
  const checking = configFromObject({ http }, ".").then((config) => checkExposure(config, "::"));
  await expect(checking).rejects.toThrow(message);
});

describe("claims", () => {
  const person = (claims, settings) => () => personOf(claims, oidc.parse(settings));

  test.each(["a@other.example", "a@example.com.other.example", "a@sub.example.com", "example.com"])(
    "%s is outside example.com",
    (email) => expect(person({ email }, { ...CLIENT, ...DOMAINS })).toThrow("allowedDomains"),
  );

  const ENTRA = { ...CLIENT, issuer: "https://login.microsoftonline.com/t1/v2.0" };
  const member = {
    tid: "t1",
    oid: "o1",
    email: "ada@example.com",
    preferred_username: "a@example.com",
  };

  test.each([
    { acct: 1 },
    { idp: "https://sts.windows.net/t2/" },
    { idp: "live.com" },
    { idp: "mail" },
  ])("an Entra guest is refused unless allowed: %j", (marks) => {
    const guest = { ...member, xms_edov: true, ...marks };
    expect(person(guest, ENTRA)).toThrow("allowGuests");
    expect(person(guest, { ...ENTRA, allowGuests: true })().name).toBe(member.email);
  });

  test.each([
    [{ xms_edov: true, idp: "https://sts.windows.net/t1/" }, {}, member.email],
    [{ xms_edov: true, acct: 0, idp: "https://sts.windows.net/t2/" }, {}, member.email],
    [{}, {}, "o1"],
    [{ xms_edov: false }, {}, "o1"],
    [{ email: undefined }, {}, "o1"],
    [{}, { emailClaim: "preferred_username" }, "o1"],
    [{}, { allowUnverifiedEmail: true }, member.email],
  ])("an Entra member with %j under %j is %s", (claims, settings, name) => {
    expect(person({ ...member, ...claims }, { ...ENTRA, ...settings })().name).toBe(name);
  });

  test("an Entra address that is not vouched for does not pass allowedDomains", () => {
    expect(person(member, { ...ENTRA, ...DOMAINS })).toThrow("xms_edov");
  });

  test("a personal Google account with a work address is refused", () => {
    const settings = { ...GOOGLE, ...DOMAINS };
    expect(person({ email: "a@example.com" }, settings)).toThrow("personal Google account");
    expect(person({ email: "a@EXAMPLE.com", hd: "example.com" }, settings)().groups).toEqual([]);
  });
});

describe("the guard against private addresses", () => {
  test.each([
    ...["0.0.0.0", "127.0.0.1", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.0.1"],
    ...["100.64.0.1", "224.0.0.1", "255.255.255.255", "198.18.0.1", "::", "::1", "fe80::1"],
    ...["fd00::1", "::ffff:10.0.0.1", "::a00:1", "64:ff9b::a00:1", "2002:a00:1::", "fec0::1"],
  ])("%s is not public", (address) => expect(isPublicAddress(address)).toBe(false));

  test.each(["93.184.216.34", "::ffff:93.184.216.34", "2606:2800:220:1::1"])(
    "%s is public",
    (one) => expect(isPublicAddress(one)).toBe(true),
  );

  test("makes no connection to loopback, however it is spelt", async () => {
    let connections = 0;
    const server = createServer((socket) => {
      connections++;
      socket.destroy();
    }).listen(0, "127.0.0.1");
    await once(server, "listening");
    const { port } = server.address() as AddressInfo;
    for (const host of ["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"])
      await expect(fetchPublic(`https://${host}:${port}/a`)).rejects.toThrow(
        "not a public address",
      );
    await expect(fetchPublic(`http://127.0.0.1:${port}/a`)).rejects.toThrow("not an https address");
    server.close();
    expect(connections).toBe(0);
  });
});

test("a record is absent once it expires, is damaged, or the secret changes", async () => {
  const folder = tempDir();
  const records = new Records(folder, "secret", SILENT);
  await records.set("Kind", "live", { a: 1 }, 60);
  await records.set("Kind", "expired", { a: 2 }, -1);
  expect(await records.get("Kind", "live")).toEqual({ a: 1 });
  expect(await records.get("Kind", "expired")).toBeUndefined();
  expect(await new Records(folder, "other", SILENT).get("Kind", "live")).toBeUndefined();

  await records.sweep();
  const [name, ...others] = readdirSync(folder);
  expect(others).toEqual([]);
  writeFileSync(join(folder, name!), "cut");
  expect(await records.get("Kind", "live")).toBeUndefined();
});
