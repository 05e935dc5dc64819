/** For `skipIf`. CI installs every program, so there a missing one fails the test file. */
export function lacks(name: string, found: unknown) {
  if (!found && process.env.CI) throw new Error(`${name} is missing. .ci/run installs it.`);
  return !found;
}
