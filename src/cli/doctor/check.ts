/** What the operator should know besides the verdict. Each is printed as a line of its own. */
export interface Remarks {
  note(message: string): void;
  warn(message: string): void;
}

/** Resolves to what it found, or throws the fault with its remedy. */
export type Check = [subject: string, check: (remarks: Remarks) => Promise<string>];

export interface Outcome {
  passed: boolean;
  warnings: number;
  /** What to print. */
  lines: string[];
}
