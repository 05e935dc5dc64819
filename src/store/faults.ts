import { codeOf, KbError, messageOf } from "../core/errors.js";

/** A file of the store is missing, empty or cut short. `kb sync --rebuild` repairs it. */
export class DamagedStoreError extends KbError {
  override name = "DamagedStoreError";
}

/** What the disk or the network refuses, as opposed to what is wrong with the files. */
const REFUSED =
  /os error|permission|denied|forbidden|unauthori[sz]ed|credential|NoSuchBucket|error sending request|timed? ?out|S3 error/i;

/** Whether it comes from LanceDB or the file system, and not from a fault in this program. */
export function isStorageError(error: unknown): boolean {
  return codeOf(error) === "GenericFailure" || (error instanceof Error && "syscall" in error);
}

export function damaged(location: string, reason: string, cause?: unknown): DamagedStoreError {
  return new DamagedStoreError(
    `The store at ${location} is damaged: ${reason}. Run kb sync --rebuild, which keeps the ` +
      "recorded questions.",
    { cause },
  );
}

/** A storage error with its remedy. Any other error is returned as it is. */
export function storeFault(location: string, verb: "read" | "write to", cause: unknown): unknown {
  if (!isStorageError(cause)) return cause;
  // LanceDB appends the places in its own source, which help nobody.
  const reason = messageOf(cause)
    .split(/\n|\s+Caused by:/)[0]
    ?.replace(/,? (location: )?\S+\.rs:\d+:\d+/g, "")
    .replace(/^(Failed to get next batch from stream: )?(lance error: )?/, "");
  const isRefusal = codeOf(cause) !== "GenericFailure" || REFUSED.test(messageOf(cause));
  if (
    !isRefusal &&
    /not found|invalid|corrupt|decode|whole buffer|magic|too small/i.test(`${reason}`)
  )
    return damaged(location, `${reason}`, cause);
  const remedy = location.startsWith("s3://")
    ? "Check the bucket, endpoint, region and credentials."
    : "Check that its disk has room and that this user has permission.";
  return new KbError(`Cannot ${verb} the store at ${location}: ${reason}. ${remedy}`, { cause });
}
