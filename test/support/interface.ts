import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";

/** Every key and every allowed value of a JSON Schema, as paths. */
export function keysOf(schema, path: string): string[] {
  if (typeof schema !== "object" || schema === null) return [];
  const variants = ["anyOf", "oneOf", "allOf"].flatMap((key) => schema[key] ?? []);
  const type = schema.properties?.type?.const ?? schema.if?.properties?.type?.const;
  const here = type ? `${path}(${type})` : path;
  return [
    ...Object.entries(schema.properties ?? {}).flatMap(([name, inner]) => [
      `${here}.${name}`,
      ...keysOf(inner, `${here}.${name}`),
    ]),
    ...(schema.enum ?? []).map((value) => `${here} = ${value}`),
    ...[...variants, schema.then].flatMap((inner) => keysOf(inner, here)),
    ...keysOf(schema.items, `${here}[]`),
    ...keysOf(schema.additionalProperties, `${here}.*`),
  ];
}

/** The exported values and types, the library's methods, the flags and the keys of kb.yaml. */
export async function staticInterface(root: string): Promise<string[]> {
  const read = (...parts) => readFileSync(join(root, ...parts), "utf8");
  const manifest = JSON.parse(read("package.json"));
  const exported = Object.entries<any>(manifest.exports).flatMap(([entry, { types }]) => {
    const pattern = /^export (?:type )?\{([^}]*)\}|^export (?:declare )?\w+ (\w+)/gm;
    return [...(types ? read(types) : "").matchAll(pattern)]
      .flatMap(([, list, name]) => list?.split(",") ?? name!)
      .flatMap((name) => /\w+$/.exec(name.trim()) ?? [])
      .map((name) => `export ${entry} ${name}`);
  });
  const methods = [...read("dist/src/knowledge-base.d.ts").matchAll(/^ {4}(\w+)\(/gm)];

  const help = async (...args) => {
    const kb = join(root, "dist/src/cli/kb.js");
    return (await promisify(execFile)(process.execPath, [kb, ...args, "--help"])).stdout;
  };
  const commands = (await help()).split("Commands:")[1]!.match(/(?<=^ {2})(?!help)\w+/gm)!;
  const flags = await Promise.all(
    commands.map(async (command) =>
      (await help(command))
        .match(/(?<=^ {2}(?:-\w, )?)--[\w-]+/gm)!
        .map((flag) => `kb ${command} ${flag}`),
    ),
  );
  return [
    ...Object.keys(manifest.bin).map((name) => `bin ${name}`),
    ...exported,
    ...methods.map(([, name]) => `method ${name}`),
    ...flags.flat(),
    ...keysOf(JSON.parse(read("kb.schema.json")), "kb.yaml "),
  ];
}

export function toolInterface(tools): string[] {
  return tools.flatMap(({ name, inputSchema, outputSchema }) => [
    ...keysOf(inputSchema, `tool ${name} takes `),
    ...keysOf(outputSchema, `tool ${name} gives `),
  ]);
}

/** Whether the manual shows a line's last name as code. Whatever it does not show may change. */
export function documentedIn(root: string): (line: string) => boolean {
  const pages = readdirSync(join(root, "docs"), { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".md") && !/^(architecture|benchmarks)/.test(name))
    .map((name) => join("docs", name));
  const manual = ["README.md", ...pages].map((page) => readFileSync(join(root, page), "utf8"));
  const code = manual.flatMap((text) => text.match(/```.*?```|`[^`\n]+`/gs) ?? []).join(" ");
  const words = new Set(code.match(/[\w-]+/g));
  // The manual promises every flag of --help, and the types of all requests and results.
  return (line) =>
    /^kb |^export \. \w+(Request|Result)$/.test(line) || words.has(/([\w-]+)\W*$/.exec(line)![1]!);
}
