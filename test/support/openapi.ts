import { readFileSync } from "node:fs";
import { Ajv } from "ajv";
import { Ajv2020 } from "ajv/dist/2020.js";
import addFormats from "ajv-formats";

export interface SentRequest {
  method: string;
  /** A whole URL, or a path with its query. */
  url: string | URL;
  /** Parsed JSON. */
  body?: unknown;
}

/**
 * Checks requests against an OpenAPI 3 document: path, method, parameters and JSON body.
 * `prefix` is what precedes the document's paths in a request. The returned function gives a
 * sentence for each fault, so a test expects `requests.flatMap(check)` to be empty.
 */
export function openApiChecker(file: string, prefix = "") {
  const document = JSON.parse(readFileSync(file, "utf8"), withoutBareNullable);
  const bodies = validator(document, false);
  const parameters = validator(document, true);

  /** Follows `$ref`, and keeps the JSON pointer by which ajv finds the same place. */
  function at(pointer: string): { pointer: string; value: any } {
    const keys = pointer.split("/").slice(1);
    const value = keys.reduce((node, key) => node?.[unescapeKey(key)], document);
    return value?.$ref ? at(value.$ref) : { pointer, value };
  }

  function parameterFaults(route: string, method: string, given: Record<string, URLSearchParams>) {
    const declared = [route, `${route}/${method}`].flatMap((owner) =>
      (at(owner).value.parameters ?? []).map((_: unknown, n: number) =>
        at(`${owner}/parameters/${n}`),
      ),
    );
    const faults: string[] = [];
    for (const name of new Set(given.query!.keys())) {
      const known = declared.some(({ value }) => value.in === "query" && value.name === name);
      if (!known) faults.push(`unknown parameter ${name}`);
    }
    for (const { pointer, value: parameter } of declared) {
      const values = given[parameter.in]?.getAll(parameter.name);
      if (!values) continue;
      if (values.length === 0) {
        if (parameter.required && parameter.in === "query") faults.push(`no ${parameter.name}`);
        continue;
      }
      if (!parameter.schema) continue;
      const isList = at(`${pointer}/schema`).value.type === "array";
      const sent = isList ? values.flatMap((one) => one.split(",")) : values[0];
      const fault = parameters(`${pointer}/schema`, sent);
      if (fault) faults.push(`${parameter.name}: ${fault}`);
    }
    return faults;
  }

  function bodyFaults(operation: string, body: unknown) {
    const { pointer, value: declared } = at(`${operation}/requestBody`);
    if (body === undefined) return declared?.required ? ["no body"] : [];
    if (!declared?.content?.["application/json"]) return ["it takes no JSON body"];
    const fault = bodies(`${pointer}/content/application~1json/schema`, body);
    return fault ? [`body: ${fault}`] : [];
  }

  // A literal segment wins over a parameter: /content/search is not /content/{id}.
  const templates = Object.keys(document.paths).sort(
    (a, b) => a.split("{").length - b.split("{").length,
  );

  return (request: SentRequest): string[] => {
    const url = new URL(request.url, "http://127.0.0.1");
    const method = request.method.toLowerCase();
    const named = (fault: string) => `${request.method} ${url.pathname}: ${fault}`;
    if (!url.pathname.startsWith(prefix)) return [named(`not under ${prefix}`)];

    for (const template of templates) {
      const path = matchPath(template, url.pathname.slice(prefix.length));
      if (!path || !document.paths[template][method]) continue;
      const route = `#/paths/${escapeKey(template)}`;
      return [
        ...parameterFaults(route, method, { path, query: url.searchParams }),
        ...bodyFaults(`${route}/${method}`, request.body),
      ].map(named);
    }
    return [named("no such operation")];
  };
}

function validator(document: any, coerceTypes: boolean) {
  const options = { strict: false, validateSchema: false, logger: false as const, coerceTypes };
  const ajv = document.openapi.startsWith("3.0") ? new Ajv(options) : new Ajv2020(options);
  (addFormats as any)(ajv);
  ajv.addSchema({ paths: document.paths, components: document.components }, "api");
  return (pointer: string, value: unknown) => {
    const validate = ajv.getSchema(`api${pointer}`)!;
    return validate(value) ? undefined : ajv.errorsText(validate.errors);
  };
}

export function matchPath(template: string, path: string) {
  const expected = template.split("/");
  const segments = path.split("/");
  if (expected.length !== segments.length) return undefined;
  const values = new URLSearchParams();
  for (const [n, segment] of segments.entries()) {
    const name = /^\{(.+)\}$/.exec(expected[n]!)?.[1];
    if (name && segment) values.set(name, decodeURIComponent(segment));
    else if (expected[n] !== segment) return undefined;
  }
  return values;
}

/** OpenAPI 3.0 documents put `nullable` on schemas without a `type`, which ajv refuses. */
function withoutBareNullable(this: any, key: string, value: unknown) {
  return key === "nullable" && typeof value === "boolean" && !this.type ? undefined : value;
}

function escapeKey(key: string) {
  return encodeURIComponent(key.replaceAll("~", "~0").replaceAll("/", "~1"));
}

function unescapeKey(key: string) {
  return decodeURIComponent(key).replaceAll("~1", "/").replaceAll("~0", "~");
}
