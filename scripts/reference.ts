// Writes kb.schema.json and the tables of keys in docs/ from the schemas that check kb.yaml.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { references } from "./support/reference.js";

for (const [file, content] of Object.entries(await references())) {
  writeFileSync(join(import.meta.dirname, "..", file), content);
}
