import { mkdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { rootCertificates } from "node:tls";
import writeFileAtomic from "write-file-atomic";
import { KbError, messageOf } from "../../core/errors.js";
import type { GitCall } from "./command.js";

type Transport = Required<Pick<GitCall, "env" | "config" | "secrets">>;

/** How git reaches a remote: with the token, with Node's proxy and certificates, and unattended. */
export async function transportTo(
  remote: string,
  token: string | undefined,
  cacheDir: string,
): Promise<Transport> {
  const transport: Transport = {
    env: { GIT_TERMINAL_PROMPT: "0", GIT_ASKPASS: "", GCM_INTERACTIVE: "never", ...proxies() },
    config: [
      ["http.lowSpeedLimit", "1"],
      ["http.lowSpeedTime", "60"],
    ],
    secrets: [],
  };
  const extraAuthorities = process.env.NODE_EXTRA_CA_CERTS;
  if (extraAuthorities && /^https:/i.test(remote)) {
    transport.env.GIT_SSL_CAINFO = await writeAuthorities(extraAuthorities, cacheDir);
  }
  if (token) {
    const basic = Buffer.from(`x-access-token:${token}`).toString("base64");
    transport.secrets.push(basic, token);
    transport.config.push(
      // The empty value drops inherited headers: GitHub refuses two Authorization headers.
      [`http.${remote}.extraHeader`, ""],
      [`http.${remote}.extraHeader`, `Authorization: Basic ${basic}`],
      // After a redirect, git would send the header to the new host.
      [`http.${remote}.followRedirects`, "false"],
      ["credential.helper", ""],
    );
  }
  return transport;
}

/** Unlike the HTTP client, git ignores HTTP_PROXY in capitals and never uses it for HTTPS. */
function proxies(): NodeJS.ProcessEnv {
  const { env } = process;
  const http = env.http_proxy ?? env.HTTP_PROXY;
  return { http_proxy: http, https_proxy: env.https_proxy ?? env.HTTPS_PROXY ?? http };
}

/** Git's CA file replaces the usual authorities where Node's adds to them, so it needs both. */
async function writeAuthorities(extraFile: string, cacheDir: string): Promise<string> {
  const ownFile = process.env.GIT_SSL_CAINFO;
  const usual = ownFile ? [await readPem("GIT_SSL_CAINFO", ownFile)] : rootCertificates;
  const extra = await readPem("NODE_EXTRA_CA_CERTS", extraFile);
  const bundle = join(cacheDir, "authorities.pem");
  await mkdir(cacheDir, { recursive: true });
  await writeFileAtomic(bundle, [...usual, extra].join("\n"), { fsync: false });
  return bundle;
}

async function readPem(variable: string, file: string): Promise<string> {
  try {
    return await readFile(file, "utf8");
  } catch (error) {
    throw new KbError(`Cannot read ${variable} (${messageOf(error)}). Point it to a PEM file.`);
  }
}
