import { closeSync, openSync, readSync } from "node:fs";
import { open } from "node:fs/promises";
import { KbError } from "../../core/errors.js";

export interface Tensor {
  shape: number[];
  values: Float32Array;
}

interface HeaderEntry {
  dtype: string;
  shape: number[];
  data_offsets: [number, number];
}

/** A weights file: eight bytes of header length, a JSON header, then the tensors. */
export class Safetensors {
  readonly #path: string;
  readonly #dataStart: number;
  readonly #entries = new Map<string, HeaderEntry>();

  constructor(path: string) {
    this.#path = path;
    const length = Number(Buffer.from(this.#read(0, 8)).readBigUInt64LE());
    this.#dataStart = 8 + length;
    const header = JSON.parse(Buffer.from(this.#read(8, length)).toString());
    for (const [name, entry] of Object.entries<HeaderEntry>(header)) {
      const plain = name
        .replace(/^(bert|roberta|distilbert|model)\./, "")
        .replace(/\.gamma$/, ".weight")
        .replace(/\.beta$/, ".bias");
      this.#entries.set(plain, entry);
    }
  }

  has(name: string): boolean {
    return this.#entries.has(name);
  }

  shape(name: string): number[] {
    return this.#entry(name).shape;
  }

  /** A tensor, or `count` of its rows. Only those are read, since one tensor can be most of the file. */
  get(name: string, first = 0, count = Infinity): Tensor {
    const { dtype, shape, data_offsets } = this.#entry(name);
    const [rows = 1, ...rest] = shape;
    const [start, end] = data_offsets;
    const rowBytes = (end - start) / rows;
    const taken = Math.min(count, rows - first);
    const bytes = this.#read(this.#dataStart + start + first * rowBytes, taken * rowBytes);
    return { shape: [taken, ...rest], values: toFloat32(bytes, dtype) };
  }

  #entry(name: string): HeaderEntry {
    const entry = this.#entries.get(name);
    if (!entry) throw new KbError(`The weights lack ${name}. Use a model that comes as ONNX.`);
    return entry;
  }

  #read(position: number, length: number): ArrayBuffer {
    const bytes = new Uint8Array(length);
    const file = openSync(this.#path, "r");
    try {
      if (readSync(file, bytes, { position }) === length) return bytes.buffer;
      throw new KbError(`${this.#path} is cut short. Fetch the model again.`);
    } finally {
      closeSync(file);
    }
  }
}

/** The format's own limit. */
const LONGEST_HEADER = 100_000_000;

/** Whether the file is as long as its header says. */
export async function isWholeSafetensors(path: string): Promise<boolean> {
  const file = await open(path);
  try {
    const { size } = await file.stat();
    const length = Number((await file.read(Buffer.alloc(8), 0, 8, 0)).buffer.readBigUInt64LE());
    if (length > Math.min(size, LONGEST_HEADER)) return false;
    const { buffer } = await file.read(Buffer.alloc(length), 0, length, 8);
    const entries = Object.values<Partial<HeaderEntry>>(JSON.parse(buffer.toString()));
    return entries.every(({ data_offsets }) => 8 + length + (data_offsets?.[1] ?? 0) <= size);
  } catch (error) {
    if (error instanceof SyntaxError) return false;
    throw error;
  } finally {
    await file.close();
  }
}

function toFloat32(buffer: ArrayBuffer, dtype: string): Float32Array {
  if (dtype === "F32") return new Float32Array(buffer);
  if (dtype === "F16") return Float32Array.from(new Uint16Array(buffer), fromHalf);
  if (dtype === "BF16") {
    const bits = new Uint32Array(new Uint16Array(buffer));
    for (let at = 0; at < bits.length; at++) bits[at] = (bits[at] as number) << 16;
    return new Float32Array(bits.buffer);
  }
  throw new KbError(
    `Weights of type ${dtype} cannot be converted. Use a model that comes as ONNX.`,
  );
}

function fromHalf(bits: number): number {
  const sign = bits & 0x8000 ? -1 : 1;
  const exponent = (bits >> 10) & 0x1f;
  const fraction = (bits & 0x3ff) / 1024;
  return sign * (exponent === 0 ? fraction * 2 ** -14 : (1 + fraction) * 2 ** (exponent - 15));
}
