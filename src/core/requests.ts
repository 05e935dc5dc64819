import type { z } from "zod";
import { UsageError } from "./errors.js";

export function parseRequest<Request>(schema: z.ZodType<Request>, input: unknown): Request {
  const result = schema.safeParse(input);
  if (result.success) return result.data;
  const faults = result.error.issues.map(({ path, message }) =>
    path.length > 0 ? `${path.join(".")}: ${message}` : message,
  );
  throw new UsageError(`${faults.join("; ")}.`);
}
