const USUAL: Record<number, string> = {
  401: "Check the token: it is missing, wrong, expired or revoked.",
  429: "Lower requestsPerSecond, or try again later.",
};

/** What to do about a service's answer. `own` has what is particular to the service or the request. */
export function remedyFor(
  status: number,
  own: Record<number, string> & { otherwise: string },
): string {
  const outage =
    status >= 500 ? "Try again later. If it lasts, see the service's status." : undefined;
  return own[status] ?? USUAL[status] ?? outage ?? own.otherwise;
}
