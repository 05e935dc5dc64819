import { z } from "zod";
import { oneLine } from "../text/lines.js";
import { clipped } from "../text/sentences.js";
import type { Tool } from "./tool.js";

export interface Source {
  name: string;
  description?: string;
}

const READ_ONLY = {
  readOnlyHint: true,
  destructiveHint: false,
  idempotentHint: true,
  openWorldHint: false,
};

/** Definitions stand in every conversation, so many sources must not make them long. */
const SOURCES_CHARACTERS = 500;
const LEAST_FOR_A_DESCRIPTION = 60;

/** A call that passes such a limit is told so. */
const UNSAID = ["minLength", "maxLength", "minItems", "maxItems", "propertyNames"];

/** A tool as `tools/list` gives it to someone who may read these sources. */
export function definitionOf(tool: Tool, sources: Source[]) {
  const { name, title, description, namesSources, input, output } = tool;
  return {
    name,
    title,
    description:
      namesSources && sources.length > 0 ? `${description} ${named(sources)}` : description,
    inputSchema: schemaOf(input, "input"),
    outputSchema: schemaOf(output, "output"),
    annotations: READ_ONLY,
  };
}

function named(sources: Source[]): string {
  const each = Math.max(LEAST_FOR_A_DESCRIPTION, Math.floor(SOURCES_CHARACTERS / sources.length));
  const described = sources.map(({ name, description }) =>
    description ? `${name} (${clipped(oneLine(description), each).replace(/\.$/, "")})` : name,
  );
  const all = described.join(", ");
  if (all.length <= SOURCES_CHARACTERS * 1.2) return `Sources: ${all}.`;
  const names = clipped(sources.map(({ name }) => name).join(", "), SOURCES_CHARACTERS);
  return `Sources, which list_sources describes: ${names}`;
}

/** Without what tells a model nothing: the dialect, which is MCP's default, and far-off bounds. */
function schemaOf(schema: z.ZodType, io: "input" | "output"): { type: "object" } {
  const { $schema: _, ...json } = z.toJSONSchema(schema, {
    io,
    override({ jsonSchema }) {
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (io === "output" && jsonSchema.additionalProperties === false) {
        delete jsonSchema.additionalProperties;
      }
      if (jsonSchema.const !== undefined) delete jsonSchema.type;
      for (const key of UNSAID) delete jsonSchema[key];
    },
  });
  return { ...json, type: "object" };
}
