import { DEFAULT_EMBEDDER, DEFAULT_RERANKER } from "../../src/config/model-schema.js";
import { SILENT } from "../../src/core/log.js";
import { onnxFile } from "../../src/models/converter/convert.js";
import { fetchModel } from "../../src/models/hub.js";
import { isLong } from "./long.js";

/** Before any test, so that none of them waits for a download. */
export async function setup() {
  for (const model of [DEFAULT_EMBEDDER, DEFAULT_RERANKER])
    await onnxFile(await fetchModel(model, SILENT));
  // Only the long tests download more, and each of hundreds of processes would parse the certificates.
  if (!isLong) delete process.env.NODE_EXTRA_CA_CERTS;
}
