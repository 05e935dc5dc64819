import { createHash, randomBytes } from "node:crypto";
import { print } from "./terminal.js";

export async function run(): Promise<void> {
  const token = `kbt_${randomBytes(32).toString("base64url")}`;
  const hash = createHash("sha256").update(token).digest("hex");
  print(
    `Give this to the person:\n  ${token}\nPut this under their name in kb.yaml:\n  token: sha256:${hash}`,
  );
}
