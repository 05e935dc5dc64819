import type { Anchor, Document, Entry } from "../../src/core/document.js";
import { KbError, UnindexableError } from "../../src/core/errors.js";
import { fingerprint } from "../../src/core/hash.js";
import { checkFileSize, convertFile } from "../../src/kit/files.js";
import { headingAnchors } from "./anchors.js";
import type { Api } from "./api.js";
import type { Attachment, Comment, Page } from "./edition.js";
import { type NameLookup, storageToMarkdown } from "./storage.js";

type Text = Omit<Document, Exclude<keyof Entry, "id" | "version">>;

/** Labels, comments and moves leave a page's version number as it was. */
export function pageVersion(page: Page, comments: Omit<Comment, "body">[]): string {
  const discussion = [...new Set(comments.map(({ id, version }) => `${id}.${version}`))].sort();
  const rest = JSON.stringify([page.title, page.webui, page.labels, discussion]);
  return `${page.type}:${page.version}:${fingerprint(rest)}`;
}

export function attachmentVersion({ version, title, page }: Attachment): string {
  return `attachment:${version}:${fingerprint(JSON.stringify([title, page.id]))}`;
}

/** A version starts with the type, which an id does not tell. */
export function typeOf(entry: Entry): string | undefined {
  return /^(page|blogpost|attachment):/.exec(entry.version)?.[1];
}

export async function pageText(
  api: Api,
  page: Page,
  comments: Comment[],
  nameOf: NameLookup,
): Promise<Text> {
  if (page.body === undefined) {
    throw new KbError(`Confluence sent page ${page.id} without its body. Try again later.`);
  }
  const url = api.site.url + page.webui;
  let markdown = (await storageToMarkdown(page.body, nameOf)).trimEnd();
  const anchors: Anchor[] = headingAnchors(
    markdown,
    url,
    api.site.isCloud ? undefined : page.title,
  );

  let separator = "\n\n# Comments\n\n";
  for (const { id, body } of comments) {
    const text = (await storageToMarkdown(body, nameOf)).trimEnd();
    if (!text) continue;
    const link = new URL(url);
    link.searchParams.set("focusedCommentId", id);
    // The anchor starts at the separator, where the passage that holds the comment may start.
    anchors.push({ line: markdown ? markdown.split("\n").length + 2 : 1, url: link.href });
    markdown = `${markdown}${separator}${text}`.trimStart();
    separator = "\n\n---\n\n";
  }
  if (!markdown) throw new UnindexableError("The page has no text.");

  return {
    id: page.id,
    version: pageVersion(page, comments),
    title: page.title,
    url,
    markdown,
    anchors,
    tags: page.labels,
    updatedAt: new Date(page.updatedAt).toISOString(),
  };
}

export async function attachmentText(api: Api, attachment: Attachment): Promise<Text> {
  const { id, title, bytes } = attachment;
  if (bytes) checkFileSize(bytes);
  const response = await api.download(attachment.downloadPath);
  const content = new Uint8Array(await response.arrayBuffer());
  if (response.headers.get("content-type")?.includes("text/html") && content.length !== bytes) {
    throw new KbError(
      `Confluence sent a web page in place of attachment ${id}. ` +
        "Check that no sign-in page stands in front of downloads.",
    );
  }
  const url = api.site.url + attachment.webui;
  const { markdown, anchors } = await convertFile(title, content, url);
  return {
    id,
    version: attachmentVersion(attachment),
    title,
    url,
    markdown,
    anchors,
    tags: [],
    updatedAt: new Date(attachment.updatedAt).toISOString(),
  };
}
