// What connectors share. Plugins import it as "kb-mcp/kit".
export { foldName, readersSchema } from "../core/access.js";
export { parsedPage } from "../text/markdown/parser.js";
export { type Metadata, withUnixNewlines } from "../core/document.js";
export { codeOf, messageOf } from "../core/errors.js";
export { foldersAbove, foldPath, Globs, isWildcard, normalGlob } from "../text/globs.js";
export { fingerprint } from "../core/hash.js";
export { shownMarkdown } from "../text/markdown/shown.js";
export { headingsOf, parseBlocks, type Token, unescapeEntities } from "../text/markdown/headings.js";
export { realFolder } from "../system/paths.js";
export {
  type ConvertedFile,
  type ConvertOptions,
  checkFileSize,
  convertFile,
  FILE_TYPE_NAMES,
  FILE_TYPES,
  type FileType,
  fileTypeOf,
  isConvertible,
  MAX_FILE_BYTES,
} from "../convert/files.js";
export { decodeText } from "../text/decode.js";
export { type Block, findBlock, parseFields } from "../text/markdown/front-matter/block.js";
export { dateIn, tagsIn, valuesOf } from "../text/markdown/front-matter/properties.js";
export { splitFrontMatter } from "../text/markdown/front-matter/split.js";
export { asUrl, locate, usualApi, withoutSlash } from "./git/addresses.js";
export { Clone } from "./git/clone.js";
export { type GitCall, GitError, git } from "./git/command.js";
export { type Credentials, credentialsOf, type GitHubRepository } from "./git/credentials.js";
export { type Change, lastChanges } from "./git/history.js";
export { readBlobs, readTree, type Tree, type TreeFile } from "./git/objects.js";
export { checkCredentials, credentialKeys, remoteSchema, webAddressSchema } from "./git/options.js";
export { RefusedError, Remote } from "./git/remote.js";
export { githubAnchors } from "../text/markdown/anchors.js";
export { escapeMarkdown, htmlToMarkdown } from "../convert/html/to-markdown.js";
export {
  HttpClient,
  HttpError,
  type HttpOptions,
  type HttpRequest,
  TooLargeError,
} from "../system/http.js";
export { collect, type Page, paginate } from "./paginate.js";
export { parsePayload, secretsMatch, verifiedBody } from "./signature.js";
export { countByType, countExtensions, extensionOf } from "./attachments.js";
