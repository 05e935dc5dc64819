import { DEFAULT_EMBEDDER, DEFAULT_RERANKER } from "../../src/config/model-schema.js";
import { SILENT } from "../../src/core/log.js";
import { onnxFile } from "../../src/models/converter/convert.js";
import { fetchModel } from "../../src/models/hub.js";

/** Before any test, so that none of them waits for a download. */
export async function setup() {
  for (const model of [DEFAULT_EMBEDDER, DEFAULT_RERANKER])
    await onnxFile(await fetchModel(model, SILENT));
}
