import type { ResolveHook } from "node:module";

/**
 * A module hook that gives plugins the running copy of this package. They then work beside a global
 * install, and throw the very error classes that the sync tests for.
 */
export const resolve: ResolveHook = (specifier, context, next) =>
  next(
    specifier,
    /^kb-mcp(\/|$)/.test(specifier) ? { ...context, parentURL: import.meta.url } : context,
  );
