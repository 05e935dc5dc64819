import { SILENT } from "../../src/core/log.js";
import { onnxFile } from "../../src/models/converter/convert.js";
import { fetchModel } from "../../src/models/hub.js";
import { ENGLISH_PAIR, MULTILINGUAL_PAIR } from "../../src/models/known.js";

/** Before any test, so that none of them waits for a download. */
export async function setup() {
  const models = [
    ENGLISH_PAIR.embedder,
    ENGLISH_PAIR.reranker,
    MULTILINGUAL_PAIR.embedder,
    MULTILINGUAL_PAIR.reranker,
  ];
  for (const model of models) await onnxFile(await fetchModel(model, SILENT));
}
