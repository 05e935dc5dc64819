import { BinaryWriter, WireType } from "@bufbuild/protobuf/wire";

/** Field numbers below are those of onnx.proto. A number is a varint; the rest has a length. */
type Field = [number: number, value: number | string | Uint8Array | { float: number }];
type Attributes = Record<string, number | { float: number }>;

const FLOAT = 1;
const INT8 = 3;
const INT64 = 7;
const EXTERNAL = 1;
const MICROSOFT_OPS = [
  "DynamicQuantizeMatMul",
  "MultiHeadAttention",
  "SkipLayerNormalization",
  "Gelu",
  "QuickGelu",
  "RotaryEmbedding",
];
/** Constants from this size go to the data file, each at a multiple of it, as Windows maps files. */
const BLOCK_BYTES = 65_536;

function message(...fields: Field[]): Uint8Array {
  const writer = new BinaryWriter();
  for (const [number, value] of fields) {
    if (typeof value === "number") writer.tag(number, WireType.Varint).int64(value);
    else if (typeof value === "string") writer.tag(number, WireType.LengthDelimited).string(value);
    else if ("float" in value) writer.tag(number, WireType.Bit32).float(value.float);
    else writer.tag(number, WireType.LengthDelimited).bytes(value);
  }
  return writer.finish();
}

function valueInfo(name: string, type: number, dimensions: (number | string)[]): Uint8Array {
  const shape = dimensions.map(
    (size): Field => [1, message([typeof size === "number" ? 1 : 2, size])],
  );
  const tensor = message([1, type], [2, message(...shape)]);
  return message([1, name], [2, message([1, tensor])]);
}

function attribute(name: string, value: Attributes[string]): Uint8Array {
  return typeof value === "number"
    ? message([1, name], [3, value], [20, 2])
    : message([1, name], [2, value], [20, 1]);
}

/**
 * Builds an ONNX model. Each method returns the name of the value that it adds. Large constants go
 * to a data file, which the runtime maps: processes share it, and unused rows take no memory.
 */
export class OnnxGraph {
  /** The content of the data file, in parts. */
  readonly data: Uint8Array[] = [];
  readonly #dataFile: string;
  readonly #fields: Field[] = [[2, "encoder"]];

  constructor(dataFile: string) {
    this.#dataFile = dataFile;
  }

  /** A row of token numbers. */
  input(name: string): string {
    this.#fields.push([11, valueInfo(name, INT64, [1, "tokens"])]);
    return name;
  }

  output(name: string, value: string, dimensions: (number | string)[]): void {
    this.#fields.push([1, message([1, value], [2, name], [4, "Identity"])]);
    this.#fields.push([12, valueInfo(name, FLOAT, dimensions)]);
  }

  constant(shape: number[], values: Float32Array | Int8Array | BigInt64Array): string {
    const name = `constant${this.#fields.length}`;
    const integer = values instanceof Int8Array ? INT8 : INT64;
    const type = values instanceof Float32Array ? FLOAT : integer;
    const bytes = new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
    const dimensions = shape.map((size): Field => [1, size]);
    const content: Field[] = bytes.length < BLOCK_BYTES ? [[9, bytes]] : this.#external(bytes);
    this.#fields.push([5, message(...dimensions, [2, type], [8, name], ...content)]);
    return name;
  }

  integers(...values: number[]): string {
    return this.constant([values.length], BigInt64Array.from(values, BigInt));
  }

  floats(...values: number[]): string {
    return this.constant([values.length], Float32Array.from(values));
  }

  node(op: string, inputs: string[], attributes: Attributes = {}): string {
    const name = `${op}${this.#fields.length}`;
    const node = message(
      ...inputs.map((input): Field => [1, input]),
      [2, name],
      [4, op],
      ...Object.entries(attributes).map(([key, value]): Field => [5, attribute(key, value)]),
      [7, MICROSOFT_OPS.includes(op) ? "com.microsoft" : ""],
    );
    this.#fields.push([1, node]);
    return name;
  }

  toFloat(value: string): string {
    return this.node("Cast", [value], { to: FLOAT });
  }

  /** IR 8 and opset 17, which onnxruntime 1.17 accepts. */
  serialize(): Uint8Array {
    return message(
      [1, 8],
      [7, message(...this.#fields)],
      [8, message([1, ""], [2, 17])],
      [8, message([1, "com.microsoft"], [2, 1])],
    );
  }

  #external(bytes: Uint8Array): Field[] {
    const offset = this.data.reduce((sum, part) => sum + part.length, 0);
    const padding = Math.ceil(bytes.length / BLOCK_BYTES) * BLOCK_BYTES - bytes.length;
    this.data.push(bytes, new Uint8Array(padding));
    const place = Object.entries({ location: this.#dataFile, offset, length: bytes.length });
    const entries = place.map(([key, value]): Field => [13, message([1, key], [2, `${value}`])]);
    return [...entries, [14, EXTERNAL]];
  }
}
