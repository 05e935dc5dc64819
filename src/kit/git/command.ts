import { spawn } from "node:child_process";
import { once } from "node:events";
import { buffer } from "node:stream/consumers";
import { codeOf, KbError, messageOf } from "../../core/errors.js";

export interface GitCall {
  /** A bare repository. */
  gitDir?: string;
  /** A folder in a checkout, for git to find the repository from. */
  cwd?: string;
  signal: AbortSignal;
  input?: string;
  env?: NodeJS.ProcessEnv;
  /** Passed in the environment, which keeps it out of the process list and off the disk. */
  config?: [key: string, value: string][];
  /** Masked in errors, since git repeats what a server says. */
  secrets?: string[];
  timeoutMs?: number;
}

/** Git ran and failed. The message is what it said. */
export class GitError extends KbError {
  override name = "GitError";
}

const DEFAULT_TIMEOUT_MS = 30 * 60_000;

/** Set when kb runs in a git hook, where they would point git at the hook's repository. */
const REPOSITORY_VARIABLE =
  /^GIT_(WORK_TREE|COMMON_DIR|INDEX_FILE|NAMESPACE|QUARANTINE_PATH|\w*OBJECT_DIRECTOR\w+)$/;
/** Traces can copy the environment and request headers to a file. */
const TRACE_VARIABLE = /^GIT_(TRACE|CURL_VERBOSE)/;

export function git(args: string[], call: GitCall): Promise<Buffer> {
  return buffer(gitOutput(args, call));
}

/** Git's output as it comes. Leaving the loop early ends the process. */
async function* gitOutput(args: string[], call: GitCall): AsyncGenerator<Buffer> {
  call.signal.throwIfAborted();
  const child = spawn("git", args, { cwd: call.cwd, env: environment(call), windowsHide: true });
  await once(child, "spawn").catch((error: unknown) => {
    const remedy = codeOf(error) === "ENOENT" ? " Install git 2.31 or later, on the PATH." : "";
    throw new KbError(`Cannot run git (${messageOf(error)}).${remedy}`);
  });

  let complaint = "";
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    complaint += text;
  });
  // Git only stops reading when it fails, and its exit status then says why.
  child.stdin.on("error", () => {}).end(call.input);
  const closed = new Promise((resolve) => child.on("close", resolve));

  const timeoutMs = call.timeoutMs ?? DEFAULT_TIMEOUT_MS;
  let timedOut = false;
  const stop = (): void => {
    child.kill();
    // Git's own children may outlive it and hold the pipes open.
    child.stdout.destroy();
    child.stderr.destroy();
  };
  const timer = setTimeout(() => {
    timedOut = true;
    stop();
  }, timeoutMs);
  call.signal.addEventListener("abort", stop);

  try {
    call.signal.throwIfAborted();
    yield* child.stdout;
    const status = await closed;
    if (status !== 0) {
      const reason = summary(complaint, call.secrets ?? []);
      throw new GitError(reason || `git ${args[0]} ended with ${status ?? child.signalCode}`);
    }
  } catch (error) {
    call.signal.throwIfAborted();
    throw timedOut ? new GitError(`git ${args[0]} timed out after ${timeoutMs} ms`) : error;
  } finally {
    clearTimeout(timer);
    call.signal.removeEventListener("abort", stop);
    stop();
  }
}

/** The fields of a command that was given `-z`, as they come. */
export async function* gitFields(args: string[], call: GitCall): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  let unfinished = "";
  for await (const bytes of gitOutput(args, call)) {
    const parts = (unfinished + decoder.decode(bytes, { stream: true })).split("\0");
    unfinished = parts.pop() ?? "";
    yield* parts;
  }
}

function environment({ gitDir, env, config = [] }: GitCall): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !REPOSITORY_VARIABLE.test(name) && !TRACE_VARIABLE.test(name),
  );
  const variables: NodeJS.ProcessEnv = {
    ...Object.fromEntries(inherited),
    ...env,
    GIT_DIR: gitDir,
    // Failures are told apart by their English text.
    LC_ALL: "C",
  };
  let count = Number(variables.GIT_CONFIG_COUNT ?? 0);
  for (const [key, value] of config) {
    variables[`GIT_CONFIG_KEY_${count}`] = key;
    variables[`GIT_CONFIG_VALUE_${count}`] = value;
    count++;
  }
  return { ...variables, GIT_CONFIG_COUNT: String(count) };
}

function summary(complaint: string, secrets: string[]): string {
  const masked = secrets.reduce((text, secret) => text.replaceAll(secret, "***"), complaint);
  return masked.replace(/\s+/g, " ").trim().slice(0, 500);
}
