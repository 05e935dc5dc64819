import { setFlagsFromString } from "node:v8";

/**
 * On a large machine V8 lets the heap grow to four times what is in use before it collects. This
 * holds for the whole process, so only a process that exists to sync calls it.
 */
export function keepHeapSmall(): void {
  setFlagsFromString("--heap-growing-percent=30");
}
