import type { Context } from "hono";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import type { CookieOptions } from "hono/utils/cookie";
import { fingerprint } from "../../core/hash.js";

export const SESSION_COOKIE = "session";

/** Cookies that no script can read, and that no other host can set once the server has TLS. */
export class Cookies {
  readonly #options: CookieOptions;
  /** Servers on one host share their cookies, whatever their port or path. */
  readonly #suffix: string;

  constructor(base: URL) {
    const prefix = base.protocol === "https:" ? "host" : undefined;
    this.#options = { httpOnly: true, sameSite: "Lax", path: "/", prefix };
    this.#suffix = fingerprint(base.href).slice(0, 8);
  }

  get(context: Context, name: string): string | undefined {
    return getCookie(context, this.#full(name), this.#options.prefix);
  }

  set(context: Context, name: string, value: string, maxAge: number): void {
    setCookie(context, this.#full(name), value, { ...this.#options, maxAge });
  }

  delete(context: Context, name: string): void {
    deleteCookie(context, this.#full(name), this.#options);
  }

  #full(name: string): string {
    return `kb-${name}-${this.#suffix}`;
  }
}
