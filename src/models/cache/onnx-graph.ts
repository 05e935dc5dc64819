import { BinaryReader, WireType } from "@bufbuild/protobuf/wire";
import type { OnnxFile } from "./onnx-file.js";

// Field numbers of onnx.proto.
const MODEL = { graph: 7, opset: 8 };
const GRAPH_OUTPUT = 12;
const VALUE_NAME = 1;
/** From a value to its type, tensor type, shape and dimensions. */
const VALUE_DIMENSIONS = [2, 1, 2, 1];
/** How a tensor's entry `location: <file>` begins, wherever in the graph the tensor is. */
const LOCATION = Buffer.from("\n\x08location\x12");

export function parseOnnx(model: Buffer): OnnxFile | null {
  try {
    const [graph] = fields(model, MODEL.graph);
    if (!graph || fields(model, MODEL.opset).length === 0) return null;
    return { outputs: fields(graph, GRAPH_OUTPUT).map(output), dataFiles: dataFiles(model) };
  } catch {
    return null;
  }
}

function output(value: Uint8Array): OnnxFile["outputs"][number] {
  const name = new TextDecoder().decode(fields(value, VALUE_NAME)[0]);
  let parts = [value];
  for (const number of VALUE_DIMENSIONS) parts = parts.flatMap((part) => fields(part, number));
  const last = parts.at(-1);
  if (!last?.length) return { name };
  const reader = new BinaryReader(last);
  const [, type] = reader.tag();
  return type === WireType.Varint ? { name, width: reader.uint32() } : { name };
}

function dataFiles(model: Buffer): string[] {
  const names = new Set<string>();
  for (let at = model.indexOf(LOCATION); at >= 0; at = model.indexOf(LOCATION, at + 1)) {
    names.add(new BinaryReader(model.subarray(at + LOCATION.length)).string());
  }
  return [...names].sort();
}

function fields(message: Uint8Array, wanted: number): Uint8Array[] {
  const found: Uint8Array[] = [];
  const reader = new BinaryReader(message);
  while (reader.pos < reader.len) {
    const [number, type] = reader.tag();
    if (number === wanted && type === WireType.LengthDelimited) found.push(reader.bytes());
    else reader.skip(type, number);
  }
  return found;
}
