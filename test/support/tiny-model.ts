import { readFileSync } from "node:fs";
import { join } from "node:path";
import { BinaryWriter, WireType } from "@bufbuild/protobuf/wire";
import { findModel } from "../../src/models/hub.js";
import { ENGLISH_PAIR } from "../../src/models/known.js";

export const DEFAULT_FOLDER = findModel(ENGLISH_PAIR.embedder)!.folder;
const VOCABULARY = 30_522;
const [FLOAT, INT64, EXTERNAL] = [1, 7, 1];

export function defaultFile(name: string) {
  return readFileSync(join(DEFAULT_FOLDER, name));
}

/**
 * The files of an ONNX model whose output is known: the token with id n becomes [n, constant].
 * Its weights are in a data file of their own, as those of large models are.
 */
export function tinyModel({ constant = 100, irVersion = 8, output = "last_hidden_state" } = {}) {
  const rows = Array.from({ length: VOCABULARY }, (_, id) => [id, constant]);
  const location = message([1, "location"], [2, "model.onnx_data"]);
  const table = message(
    [1, VOCABULARY],
    [1, 2],
    [2, FLOAT],
    [8, "table"],
    [13, location],
    [14, EXTERNAL],
  );
  const graph = message(
    [1, message([1, "table"], [1, "input_ids"], [2, output], [4, "Gather"])],
    [2, "tiny"],
    [5, table],
    [11, value("input_ids", INT64, [1, "tokens"])],
    [12, value(output, FLOAT, [1, "tokens", 2])],
  );
  return {
    "config.json": JSON.stringify({ model_type: "modernbert", hidden_size: 2 }),
    "tokenizer.json": defaultFile("tokenizer.json"),
    "1_Pooling/config.json": JSON.stringify({ pooling_mode_mean_tokens: true }),
    "onnx/model.onnx": message([1, irVersion], [7, graph], [8, message([2, 13])]),
    "onnx/model.onnx_data": new Uint8Array(Float32Array.from(rows.flat()).buffer),
  };
}

/** A protobuf message, from the field numbers of onnx.proto and their values. */
function message(...fields: [number, number | string | Uint8Array][]) {
  const writer = new BinaryWriter();
  for (const [number, content] of fields) {
    if (typeof content === "number") writer.tag(number, WireType.Varint).uint32(content);
    else writer.tag(number, WireType.LengthDelimited).bytes(Buffer.from(content));
  }
  return writer.finish();
}

function value(name: string, type: number, sizes: (number | string)[]) {
  const dimensions = sizes.map((size) => message([typeof size === "number" ? 1 : 2, size]));
  const shape = message(...dimensions.map((one): [number, Uint8Array] => [1, one]));
  return message([1, name], [2, message([1, message([1, type], [2, shape])])]);
}
