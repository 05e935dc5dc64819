const ID = /^([0-9a-f]{8})-?([0-9a-f]{4})-?([0-9a-f]{4})-?([0-9a-f]{4})-?([0-9a-f]{12})$/;

/** Notion takes an id with or without dashes. Documents use the dashed form, as its answers do. */
export function parseId(text: string): string | undefined {
  return ID.exec(text.toLowerCase())?.slice(1).join("-");
}

/** The page or database that a copied link shows. */
export function idInLink(link: string): string | undefined {
  if (!URL.canParse(link)) return undefined;
  const url = new URL(link);
  // A row that is open beside its database is named by `p`, and the database by the path.
  const name = url.searchParams.get("p") ?? url.pathname.replace(/\/$/, "");
  return parseId(name.slice(-32)) ?? parseId(name.slice(-36));
}

export function undashed(id: string): string {
  return id.replaceAll("-", "");
}

/** A link that, unlike a page's own `url`, does not spell out its title. */
export function linkTo(id: string): string {
  return `https://www.notion.so/${undashed(id)}`;
}
