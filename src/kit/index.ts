// What connectors share. Plugins import it as "kb-mcp/kit".
export { fingerprint } from "../core/hash.js";
export {
  type ConvertedFile,
  type ConvertOptions,
  convertFile,
  FILE_TYPES,
  type FileType,
  fileTypeOf,
  isConvertible,
  MAX_FILE_BYTES,
} from "./files.js";
export { githubAnchors } from "./headings.js";
export { escapeMarkdown, htmlToMarkdown } from "./html.js";
export { HttpClient, HttpError, type HttpOptions, type HttpRequest } from "./http.js";
export { collect, type Page, paginate } from "./paginate.js";
export { parsePayload, secretsMatch, verifiedBody } from "./signature.js";
