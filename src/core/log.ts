/** The part of a pino logger that the library uses. */
export type Logger = Record<"debug" | "info" | "warn" | "error", LogMethod>;

type LogMethod = (fields: Record<string, unknown>, message: string) => void;

const ignore: LogMethod = () => {};

export const SILENT: Logger = { debug: ignore, info: ignore, warn: ignore, error: ignore };
