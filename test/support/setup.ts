import { DEFAULT_EMBEDDER, DEFAULT_RERANKER } from "../../src/config/model-schema.js";
import { SILENT } from "../../src/core/log.js";
import { onnxFile } from "../../src/models/converter/convert.js";
import { fetchModel } from "../../src/models/hub.js";
import { MULTILINGUAL_EMBEDDER, MULTILINGUAL_RERANKER } from "./multilingual.js";

/** Before any test, so that none of them waits for a download. */
export async function setup() {
  const models = [DEFAULT_EMBEDDER, DEFAULT_RERANKER, MULTILINGUAL_EMBEDDER, MULTILINGUAL_RERANKER];
  for (const model of models) await onnxFile(await fetchModel(model, SILENT));
}
