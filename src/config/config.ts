import { existsSync } from "node:fs";
import { realpath, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, resolve } from "node:path";
import { ANONYMOUS, foldName, type Principal, type Reader } from "../core/access.js";
import type { ConnectorDefinition } from "../core/connector.js";
import { messageOf, UsageError } from "../core/errors.js";
import { fingerprint } from "../core/hash.js";
import type { Logger } from "../core/log.js";
import { cachePath } from "../core/paths.js";
import { loadConnector } from "./connectors.js";
import { DEFAULT_RERANKER } from "./model-schema.js";
import { configSchema, type Settings } from "./schema.js";
import { YamlFile } from "./yaml-file.js";

/** Where the configuration comes from. With neither: KB_CONFIG, then ./kb.yaml. */
export interface ConfigOrigin {
  /** The path of a kb.yaml. */
  config?: string;
  /** A Markdown folder to serve with no configuration. */
  dir?: string;
}

export interface Source {
  name: string;
  type: string;
  /** Absent if kb.yaml does not say, which means everyone. */
  readers?: "inherit" | Principal[];
  schedule?: string;
  description?: string;
  definition: ConnectorDefinition;
  options: unknown;
}

/** Checked settings, with absolute paths and loaded connectors. */
export interface Config extends Omit<Settings, "sources" | "rerank" | "workDir"> {
  origin: ConfigOrigin;
  /** kb.yaml as it was read. */
  text: string;
  baseDir: string;
  workDir: string;
  rerank: false | { model: string };
  sources: Source[];
}

/** A program's own connectors, by the `type` that names them. */
type Connectors = ReadonlyMap<string, ConnectorDefinition>;

/** `text` stands in for the content of the file. */
export async function loadConfig(
  { config, dir }: ConfigOrigin = {},
  text?: string,
  connectors?: Connectors,
): Promise<Config> {
  if (dir !== undefined && config !== undefined) {
    throw new UsageError("Use --dir or --config, not both.");
  }
  if (dir !== undefined) return folderConfig(dir);
  const path = resolve(config ?? (process.env.KB_CONFIG || "kb.yaml"));
  const file = text === undefined ? await YamlFile.read(path) : new YamlFile(path, text);
  return interpret(file, file.values(), { config: path }, dirname(path), connectors);
}

/** From the values that a kb.yaml would hold. They are taken as they are, without `${NAME}`. */
export function configFromObject(
  values: object,
  baseDir: string,
  connectors?: Connectors,
): Promise<Config> {
  return interpret(new YamlFile("config", ""), values, {}, resolve(baseDir), connectors);
}

async function folderConfig(dir: string): Promise<Config> {
  if (!existsSync(dir) || !(await stat(dir)).isDirectory()) {
    throw new UsageError(`--dir ${dir} is not a folder. Name a folder of Markdown files.`);
  }
  const path = await realpath(dir);
  const name =
    basename(path)
      .match(/[\p{L}\p{N}][\p{L}\p{N}_.-]*/gu)
      ?.join("-") ?? "docs";
  const values = {
    store: cachePath("stores", `${name}-${fingerprint(path).slice(0, 12)}`),
    sources: { [name]: { type: "markdown", path, readers: "everyone" } },
  };
  return interpret(new YamlFile("--dir", ""), values, { dir: path }, path);
}

async function interpret(
  file: YamlFile,
  values: unknown,
  origin: ConfigOrigin,
  baseDir: string,
  connectors?: Connectors,
): Promise<Config> {
  const settings = file.parse(configSchema, values);
  checkUsers(file, settings);
  const local = (path: string): string => resolve(baseDir, path.replace(/^~(?=\/)/, homedir()));
  const model = (name: string): string => {
    const isFolder = /^[.~]/.test(name) || isAbsolute(name) || existsSync(local(name));
    return isFolder ? local(name) : name;
  };

  const { embedding, rerank, http } = settings;
  const isRemote = settings.store.startsWith("s3://");
  if (!isRemote && settings.store.includes("://")) {
    throw file.fault(["store"], "write a folder or s3://bucket/prefix");
  }
  const store = isRemote ? settings.store : local(settings.store);
  const workDir = settings.workDir ?? (isRemote ? cachePath("stores", fingerprint(store)) : store);
  return {
    ...settings,
    origin,
    text: file.text,
    baseDir,
    store,
    workDir: local(workDir),
    embedding: embedding.url ? embedding : { ...embedding, model: model(embedding.model) },
    rerank: rerank && { model: rerank === true ? DEFAULT_RERANKER : model(rerank.model) },
    http: { ...http, auditLog: http.auditLog && local(http.auditLog) },
    sources: await loadSources(file, settings, baseDir, connectors),
  };
}

async function loadSources(
  file: YamlFile,
  settings: Settings,
  baseDir: string,
  connectors?: Connectors,
): Promise<Source[]> {
  const sources: Source[] = [];
  for (const [name, { type, readers, schedule, description, ...own }] of Object.entries(
    settings.sources,
  )) {
    const at = ["sources", name];
    const definition =
      connectors?.get(type) ??
      (await loadConnector(type, baseDir).catch((error) => {
        throw file.fault([...at, "type"], messageOf(error));
      }));
    if (readers === "inherit" && definition.inherit !== true) {
      const reason = definition.inherit ?? `${type} cannot copy permissions. List the readers.`;
      throw file.fault([...at, "readers"], reason);
    }
    const options = file.parse(definition.options, own, at);
    sources.push({ name, type, readers, schedule, description, definition, options });
  }
  return sources;
}

function checkUsers(file: YamlFile, { users, sources }: Settings): void {
  const names = new Set<string>();
  const tokens = new Set<string>();
  for (const [name, { token, accounts }] of Object.entries(users)) {
    if (names.has(foldName(name)))
      throw file.fault(["users", name], "is listed twice. Merge the two.");
    names.add(foldName(name));
    const at = ["users", name, "token"];
    if (token?.startsWith("sha256:") && !/^sha256:[0-9a-f]{64}$/i.test(token)) {
      throw file.fault(at, "write sha256: and 64 hex digits. kb token makes one.");
    }
    if (token && tokens.has(token))
      throw file.fault(at, "is another user's too. Give each their own.");
    if (token) tokens.add(token);

    const known = Object.keys(sources);
    const stray = Object.keys(accounts ?? {}).find((source) => !known.includes(source));
    if (stray && known.length > 0) {
      throw file.fault(
        ["users", name, "accounts", stray],
        `name one of the sources: ${known.join(", ")}`,
      );
    }
  }
}

export function unknownSource(name: string, known: string[]): UsageError {
  const choice = known.length > 0 ? `Use one of: ${known.join(", ")}.` : "There are no sources.";
  return new UsageError(`There is no source named ${JSON.stringify(name)}. ${choice}`);
}

/** The reader with this name. Someone whom kb.yaml does not list has only the groups given here. */
export function readerNamed(
  config: Config,
  name: string | undefined,
  claimed: string[] = [],
): Reader {
  if (name === undefined) return ANONYMOUS;
  const user = Object.entries(config.users).find(([key]) => foldName(key) === foldName(name))?.[1];
  const groups = [...(user?.groups ?? []), ...claimed];
  const operator =
    user?.operator || groups.some((group) => config.http.operatorGroups.includes(group));
  return { name: foldName(name), groups, accounts: user?.accounts, operator };
}

/** The settings as the file now has them. A faulty edit must not stop syncs, and so revocations. */
export function reloadConfig(lastGood: Config, log: Logger): Promise<Config> {
  return loadConfig(lastGood.origin).catch((error) => {
    log.error({}, `Syncs go on with the last good settings. ${messageOf(error)}`);
    return lastGood;
  });
}
