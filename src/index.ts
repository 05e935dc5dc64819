// The library's face. Importing it is cheap, because every connector plugin does.
import type { KnowledgeBase, OpenOptions } from "./knowledge-base.js";

export { z } from "zod";
export { type Access, type Directory, NOBODY, OPEN, type Principal } from "./core/access.js";
export {
  type Connector,
  type ConnectorContext,
  type ConnectorDefinition,
  defineConnector,
  type Hint,
} from "./core/connector.js";
export type { Anchor, Document, Entry } from "./core/document.js";
export {
  KbError,
  NotFoundError,
  UnindexableError,
  UsageError,
  WebhookError,
} from "./core/errors.js";
export type { Logger } from "./core/log.js";
export type { Citation, Filters, Passage } from "./core/passage.js";
export type { ReadResult, SourcesResult } from "./service/results.js";
export type { AskResult, SearchResult } from "./service/search/results.js";
export type { Progress, SourceReport, SyncReport } from "./sync/report.js";
export type { SyncOptions } from "./sync/syncer.js";
export type { KnowledgeBase, OpenOptions };

/** Opens the knowledge base of a kb.yaml (`config`) or of a Markdown folder (`dir`). */
export async function openKnowledgeBase(options: OpenOptions = {}): Promise<KnowledgeBase> {
  const { KnowledgeBase } = await import("./knowledge-base.js");
  return KnowledgeBase.open(options);
}
