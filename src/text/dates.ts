const LANGUAGES = ["en", "de", "fr", "es"];
const TIME =
  /(?:T|,? (?:at )?)(\d\d?:\d\d(?::\d\d(?:\.\d+)?)?) ?([ap]m)? ?(Z|UTC|GMT|[+-]\d\d:?\d\d)?(?: [A-Z]{3,4})?$/i;

let months: [name: string, number: number][] | undefined;

/** ISO 8601. Undefined for what is no date, or has two meanings as 01/02/2024 has. No zone means UTC. */
export function isoDate(written: string): string | undefined {
  const time = TIME.exec(written);
  const [year, month, day] = dayIn(written.slice(0, time?.index)) ?? [];
  if (!year || !month || !day) return undefined;
  const date = new Date(Date.UTC(year, month - 1, day));
  if (date.getUTCMonth() !== month - 1) return undefined;

  const [, clock = "0:00", half = "", zone = "Z"] = time ?? [];
  const offset = /^[+-]/.test(zone) ? zone.replace(":", "") : "";
  const moment = Date.parse(`${date.toUTCString().slice(0, 16)} ${clock} ${half} GMT${offset}`);
  return Number.isNaN(moment) ? undefined : new Date(moment).toISOString();
}

function dayIn(text: string): number[] | undefined {
  const parts = text.match(/\d+/g) ?? [];
  const yearAt = parts.findIndex((part) => part.length === 4);
  const [year, others] = [Number(parts[yearAt]), parts.toSpliced(yearAt, 1).map(Number)];
  const [first = 1, second = 1] = others;
  const named = monthIn(text);
  if (yearAt < 0 || others.length > (named ? 1 : 2)) return undefined;
  if (named) return [year, named, first];
  if (others.length < 2) return undefined;
  if (yearAt === 0 || second > 12 || first === second) return [year, first, second];
  // Wherever dots are written, the day comes first.
  return first > 12 || /^\d+\. ?\d+\./.test(text) ? [year, second, first] : undefined;
}

function monthIn(text: string): number | undefined {
  months ??= LANGUAGES.flatMap((language) => {
    const format = new Intl.DateTimeFormat(language, { month: "long", timeZone: "UTC" });
    return Array.from({ length: 12 }, (_, at): [string, number] => [
      format.format(Date.UTC(2000, at)).toLowerCase(),
      at + 1,
    ]);
  });
  const words = text.toLowerCase().match(/\p{L}{3,}/gu) ?? [];
  // The last, since a weekday such as "mar." may come before it.
  return words.flatMap((word) => months?.find(([name]) => name.startsWith(word))?.[1] ?? []).at(-1);
}
