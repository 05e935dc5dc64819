const UNITS: [Intl.RelativeTimeFormatUnit, number][] = [
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60],
];
const TIMESTAMP = /(?:at )?(\d{4}-\d\d-\d\dT[\d:.]+Z)/g;

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
}

export function dateOf(iso: string): string {
  return new Date(iso).toLocaleDateString(undefined, { dateStyle: "medium" });
}

/** "5 minutes ago" or "yesterday" within a week, and "on" a date beyond it. */
export function whenOf(iso: string): string {
  const seconds = (Date.parse(iso) - Date.now()) / 1000;
  if (Math.abs(seconds) > 7 * 86_400) return `on ${dateOf(iso)}`;
  const unit = UNITS.find(([, size]) => Math.abs(seconds) >= size);
  if (!unit) return "just now";
  const format = new Intl.RelativeTimeFormat("en", { numeric: "auto" });
  return format.format(Math.trunc(seconds / unit[1]), unit[0]);
}

/** The server's messages are also read by programs, so their times are in ISO 8601. */
export function withReadableTimes(message: string): string {
  return message.replace(TIMESTAMP, (_, iso) => whenOf(iso));
}

export function sourceOf(document: string): string {
  return document.slice(0, document.indexOf(":"));
}
