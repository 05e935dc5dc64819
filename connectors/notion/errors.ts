import { KbError } from "../../src/core/errors.js";
import { remedyFor } from "../../src/kit/remedies.js";

export const REMEDIES = {
  401: "Check `token`: it is wrong, or has been refreshed or revoked.",
  403: 'Give the connection the "Read content" capability.',
  404: "Check that the page is shared with the connection, and `apiUrl` if it is set.",
  otherwise: "",
};

export class NotionError extends KbError {
  override name = "NotionError";
  readonly status: number;
  /** Notion's own code. An answer from a proxy or from the wrong address has none. */
  readonly code: string | undefined;

  constructor(status: number, code: string | undefined, reason: string) {
    super(`Notion answered ${status}. ${reason} ${remedyFor(status, REMEDIES)}`.trim());
    this.status = status;
    this.code = code;
  }
}

/** Notion will not give out this one object, however often it is asked. */
export function isRefusal(error: unknown): error is NotionError {
  const codes = ["object_not_found", "validation_error", "restricted_resource"];
  return error instanceof NotionError && codes.includes(error.code ?? "");
}

export function isAbsence(error: unknown): boolean {
  if (!(error instanceof NotionError)) return false;
  if (error.code === "object_not_found") return true;
  // An id of another kind is a 400: "Provided ID ... is a database, not a page."
  return error.code === "validation_error" && /is an? \w+, not an? \w+/.test(error.message);
}

export function lacksCapability(error: unknown): boolean {
  return error instanceof NotionError && error.code === "restricted_resource";
}
