import { termsOf } from "./terms.js";

// The words of a URL's path are mostly noise, so an address is indexed as itself and as a few of its
// beginnings. These terms are marked, and no word matches them.

const WHOLE = "@";
const BEGINNING = "@@";
const SCHEME = /^(?:https?:\/\/(?:www\.)?|mailto:|www\.)/;
/** A beginning ends two characters into a part, so that a part that was cut short still finds it. */
const PART_OPENING = /[./@?#](?:[^./@?#]{2}|[^./@?#](?=[./@?#]))/g;
const MOST_BEGINNINGS = 8;
const LONGEST_ADDRESS = 200;
const BETWEEN_ADDRESSES = /[\s<>"“”`()[\]]+/;
const DOTTED_NAME = /^[\p{L}\p{N}-]+\.[\p{L}\p{N}]/u;
/** With a scheme, an @, or a host and a path. A dotted name alone may as well be a file or a setting. */
const SURE_ADDRESS = /^(?:https?:\/\/\S|www\.\S|mailto:\S|[\w.+-]+@|[\w-]+\.[\w.:-]+\/)/i;

/** An address in a query. It may be only the start of one. */
export interface Address {
  written: string;
  /** In lower case, and without its scheme. */
  start: string;
  isSure: boolean;
}

export function addressesIn(query: string): Address[] {
  return query.split(BETWEEN_ADDRESSES).flatMap((word) => {
    const written = word.replace(/[.,;:!?]{1,9}$/, "");
    const isSure = SURE_ADDRESS.test(written);
    const start = plain(written);
    return start && (isSure || DOTTED_NAME.test(written)) ? { written, start, isSure } : [];
  });
}

/** The terms by which a link's target is found. None for a link within the wiki. */
export function linkTerms(link: string): string[] {
  const [, scheme, contact] = /^(mailto|tel):([^?]+)/i.exec(link) ?? [];
  if (contact) {
    const isMail = scheme?.toLowerCase() === "mailto";
    return [...termsOf(contact), ...(isMail ? addressTerms(plain(contact)) : [])];
  }
  const host = /^https?:\/\/(?:www\.)?([^/?#:@]+)/i.exec(link)?.[1];
  return host ? [...termsOf(host).slice(-1), ...addressTerms(plain(link))] : [];
}

export function addressTerms(address: string): string[] {
  const ends = [...address.matchAll(PART_OPENING)].map((part) => part.index + part[0].length);
  const beginnings = ends.slice(0, MOST_BEGINNINGS).map((end) => address.slice(0, end));
  return [...beginnings.map((beginning) => BEGINNING + beginning), wholeAddressTerm(address)];
}

export function wholeAddressTerm(address: string): string {
  return WHOLE + address;
}

/** Of the addresses that a passage with these terms links to, those that the query begins to give. */
export function linkedAddresses(query: string, terms: string): string[] {
  const starts = addressesIn(query).map(({ start }) => wholeAddressTerm(start));
  if (starts.length === 0) return [];
  return terms
    .split(" ")
    .filter((term) => starts.some((start) => term.startsWith(start)))
    .map((term) => term.slice(WHOLE.length));
}

/** Escaped as the Markdown parser escapes a link's target, so that a term has no space in it. */
function plain(address: string): string {
  const escaped = address.replace(/[^!-~]+/g, (run) =>
    Buffer.from(run).toString("hex").replace(/../g, "%$&"),
  );
  return escaped.toLowerCase().replace(SCHEME, "").replace(/\/$/, "").slice(0, LONGEST_ADDRESS);
}
