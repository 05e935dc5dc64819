/** Builders for what goes into a page of the fake Notion. */

export interface BlockSpec {
  type: string;
  content: Record<string, unknown>;
  children: BlockSpec[];
}

type Text = string | object[];

export function text(words: string, { href = null, ...marks }: Record<string, unknown> = {}) {
  return {
    type: "text",
    text: { content: words, link: href ? { url: href } : null },
    annotations: { bold: false, italic: false, strikethrough: false, code: false, ...marks },
    plain_text: words,
    href,
  };
}

export function mention(id: string, title: string) {
  const { annotations } = text(title);
  const href = `https://www.notion.so/${id.replaceAll("-", "")}`;
  const target = { type: "page", page: { id } };
  return { type: "mention", mention: target, annotations, plain_text: title, href };
}

export function richText(value: Text) {
  return typeof value === "string" ? [text(value)] : value;
}

/** A block with this text, or with these fields. */
export function block(
  type: string,
  content: Text | Record<string, unknown> = {},
  children: BlockSpec[] = [],
): BlockSpec {
  const isText = typeof content === "string" || Array.isArray(content);
  return { type, content: isText ? { rich_text: richText(content) } : content, children };
}

export function table(rows: string[][], has_column_header = true) {
  const children = rows.map((cells) => block("table_row", { cells: cells.map(richText) }));
  return block("table", { has_column_header, table_width: rows[0]!.length }, children);
}

export function syncedCopy(block_id: string) {
  return block("synced_block", { synced_from: { type: "block_id", block_id } });
}

export function property(type: string, value: unknown) {
  return { id: type, type, [type]: value };
}
