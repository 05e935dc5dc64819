import { readFileSync } from "node:fs";
import { matchPath } from "../support/openapi.js";
import { shared } from "../support/shared.js";

let operations: { template: string; scopes: string[] }[] | undefined;

function operationsOf(name: string, prefix: string) {
  const file = shared("services/data/openapi", `confluence-cloud-${name}.json`);
  const { paths } = JSON.parse(readFileSync(file, "utf8"));
  return Object.entries<any>(paths).flatMap(([path, { get }]) => {
    const current = get?.["x-atlassian-oauth2-scopes"]?.find(
      ({ state }: { state: string }) => state === "Current",
    );
    return current ? { template: prefix + path, scopes: current.scopes } : [];
  });
}

/** The scopes that Atlassian's OpenAPI documents ask of a GET on Cloud. */
export function scopesFor(path: string) {
  // A literal segment wins over a parameter: /content/search is not /content/{id}.
  operations ??= [...operationsOf("v1", ""), ...operationsOf("v2", "/wiki/api/v2")].sort(
    (a, b) => a.template.split("{").length - b.template.split("{").length,
  );
  const own = path.slice(path.indexOf("/wiki/"));
  const operation = operations.find(({ template }) => matchPath(template, own));
  return operation?.scopes ?? ["an operation that Atlassian does not describe"];
}
