/** `npm run test:long` also runs the slowest tests, which would take CI past ten minutes. */
export const isLong = Boolean(process.env.KB_LONG);
