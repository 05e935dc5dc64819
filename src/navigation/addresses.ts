// All that navigation knows of the services' URLs. A stored page's URL and a pasted one go through
// the same functions, so two addresses mean one page when they share a key.

/** A Confluence page as its URL names it. Which fields are known depends on the URL's form. */
interface ConfluencePage {
  space?: string;
  id?: string;
  title?: string;
}

const NOTION_HOST = /(^|\.)notion\.(so|com|site)$/;
const NOTION_ID = /(?:^|[^0-9a-f])([0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12})\/?$/i;
const REPOSITORY_FILE = /^(\/.+?\/.+?)(?:\/-)?\/(?:blob|tree|raw|edit|blame)\/[^/]+(\/.*)?$/;
const RAW_FILE = /^(\/[^/]+\/[^/]+)\/(?:refs\/heads\/)?[^/]+(\/.*)$/;
const WIKI_PAGE = /^(\/[^/]+\/[^/]+\/wiki)(?:\/([^/]*)(?:\/_edit|\/_history|\/[0-9a-f]{40})?)?$/;
const PAGE_EXTENSION = /(\.(md|mdx|markdown|mdown|mkd|html?|erb|rst|adoc|asciidoc)){1,3}$/;
const INDEX_PAGE = /(^|\/)(_?index|readme)$/;
/** Query parameters that say how a link was shared or is shown, and not what it leads to. */
const INCIDENTAL = /^(utm_.*|plain|raw|ref|src|source|usp|pvs|atlOrigin|focusedCommentId)$/;

export function decoded(text: string): string {
  if (!text.includes("%")) return text;
  try {
    return decodeURIComponent(text);
  } catch {
    // A name may hold a percent sign of its own, as in "100% remote".
    return text;
  }
}

export function folded(text: string): string {
  return text.normalize("NFC").toLowerCase().replace(/\s+/g, " ").trim();
}

/** The same for a file and for the addresses that site generators and wikis give it. */
export function pathKey(path: string): string {
  return folded(path)
    .replace(/[ \u2010]/g, "-")
    .replace(/^\/|\/$/g, "")
    .replace(PAGE_EXTENSION, "")
    .replace(INDEX_PAGE, "");
}

/** Whether a link's target may be a page, as opposed to a picture, a script or a download. */
export function mayBePage(path: string): boolean {
  return PAGE_EXTENSION.test(path.toLowerCase()) || !/\.[a-z][a-z0-9]{0,9}$/i.test(path);
}

/** Host and path, without what differs between addresses of one file: branch, case, extension. */
export function locationOf(url: URL): string {
  let host = url.host.replace(/^www\./, "");
  let path = decoded(url.pathname);
  if (host === "raw.githubusercontent.com") {
    host = "github.com";
    path = path.replace(RAW_FILE, "$1$2");
  } else if (url.protocol !== "file:") {
    const wiki = WIKI_PAGE.exec(path);
    path = wiki ? `${wiki[1]}/${wiki[2] || "Home"}` : path.replace(REPOSITORY_FILE, "$1$2");
  }
  return pathKey(`${host}${path}`);
}

/** The keys of an address, the most exact first. */
export function keysOf(url: URL): string[] {
  const notion = notionKeys(url);
  if (notion.length > 0) return notion;
  const { space, id, title } = confluencePage(url);
  const query = [...url.searchParams].filter(([name]) => !INCIDENTAL.test(name));
  const location = locationOf(url);
  return [
    ...(query.length > 0 ? [`${location}?${new URLSearchParams(query.sort())}`] : []),
    ...(id ? [idKey(url, id)] : []),
    ...(space && title ? [titleKey(url, space, title)] : []),
    location,
  ];
}

/** The keys by which a stored page is found, including those of addresses that it does not have. */
export function keysOfPage(url: URL, id: string, title: string): string[] {
  const [own] = keysOf(url) as [string];
  // A file on a Notion page has the page's address, which must go on meaning the page.
  if (notionKeys(url).length > 0 && /^[0-9a-f-]{36}\//.test(id)) return [];
  const page = confluencePage(url);
  const isConfluence = page.space !== undefined || page.id !== undefined;
  if (!isConfluence || !/^(att)?\d+$/.test(id)) return [own];
  const space = page.space ?? "";
  return [own, locationOf(url), idKey(url, id), titleKey(url, space, title)].filter(
    // Without its query, such an address is only the name of a script.
    (key) => !key.endsWith(".action"),
  );
}

/**
 * Data Center leaves the space out of the address of a page whose title has punctuation. A link
 * that names it by space and title then has only this key.
 */
export function keyWithoutSpace(url: URL): string | undefined {
  const { space, title } = confluencePage(url);
  return space && title ? titleKey(url, "", title) : undefined;
}

export function spaceKeyOf(url: URL): string | undefined {
  return confluencePage(url).space;
}

/** The file's path within its repository, if the URL shows a file on GitHub or GitLab. */
export function repositoryPath(url: URL): string | undefined {
  return REPOSITORY_FILE.exec(decoded(url.pathname))?.[2];
}

/** The key of a Notion id, with or without its dashes. */
export function notionKey(text: string): string | undefined {
  const id = NOTION_ID.exec(text)?.[1];
  return id && `notion ${id.replaceAll("-", "").toLowerCase()}`;
}

function notionKeys(url: URL): string[] {
  if (!NOTION_HOST.test(url.hostname)) return [];
  // A row that is open beside its database is named by `p`, and the database by the path.
  const key = notionKey(url.searchParams.get("p") ?? url.pathname);
  return key ? [key] : [];
}

function idKey({ host }: URL, id: string): string {
  return `${host} id ${id}`;
}

function titleKey({ host }: URL, space: string, title: string): string {
  return `${host} title ${folded(space)} ${folded(title)}`;
}

function confluencePage({ pathname, searchParams: query }: URL): ConfluencePage {
  const short = /\/x\/([\w-]{1,11})\/?$/.exec(pathname)?.[1];
  const code = pathname.endsWith("/tinyurl.action") ? query.get("urlIdentifier") : short;
  if (code) return { id: idOfShortLink(code) };

  const space = /\/(?:spaces|display)\/([^/]+)/.exec(pathname)?.[1] ?? query.get("spaceKey");
  const title = /\/display\/[^/]+\/(?:\d{4}\/\d\d\/\d\d\/)?([^/]+)\/?$/.exec(pathname)?.[1];
  const inPath = /\/(?:pages(?:\/edit(?:-v2)?)?|blog(?:\/\d{4}\/\d\d\/\d\d)?)\/(\d+)(?:\/|$)/;
  // An attachment's address names the page that it is attached to as well.
  const attachment = /^\/\d+\/(\d+)\//.exec(query.get("preview") ?? "")?.[1];
  const id =
    attachment ?? inPath.exec(pathname)?.[1] ?? query.get("pageId") ?? query.get("homepageId");
  return {
    space: space ? decoded(space) : undefined,
    id: id ?? undefined,
    title: title ? decoded(title.replaceAll("+", " ")) : (query.get("title") ?? undefined),
  };
}

/** A short link is the page id's bytes, lowest first, in base64 with `-` for `/` and `_` for `+`. */
function idOfShortLink(code: string): string {
  const base64 = code.replaceAll("-", "/").replaceAll("_", "+").padEnd(12, "A");
  return Buffer.concat([Buffer.from(base64, "base64")], 8)
    .readBigUInt64LE()
    .toString();
}

/**
 * What the addresses of a source's pages have in common: a Confluence site, a Notion workspace, or
 * the location that a page's `id` is appended to. Without an id, only the first two can be told.
 */
export function siteOf(url: URL, id?: string): string | undefined {
  if (notionKeys(url).length > 0) return "notion";
  const page = confluencePage(url);
  if (page.id ?? (page.space && page.title)) return `${url.host} confluence`;
  if (id === undefined) return undefined;
  const location = locationOf(url);
  const own = pathKey(id);
  if (!own) return location;
  const tail = [own, own.slice(own.lastIndexOf("/") + 1)].find((end) =>
    location.endsWith(`/${end}`),
  );
  return tail && location.slice(0, -tail.length - 1);
}
