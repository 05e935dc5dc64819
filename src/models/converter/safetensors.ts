import { readFileSync } from "node:fs";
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
  readonly #data: Buffer;
  readonly #entries = new Map<string, HeaderEntry>();

  constructor(path: string) {
    const file = readFileSync(path);
    const end = 8 + Number(file.readBigUInt64LE(0));
    this.#data = file.subarray(end);
    const header: Record<string, HeaderEntry> = JSON.parse(file.toString("utf8", 8, end));
    for (const [name, entry] of Object.entries(header)) {
      const plain = name
        .replace(/^(bert|roberta|distilbert)\./, "")
        .replace(/\.gamma$/, ".weight")
        .replace(/\.beta$/, ".bias");
      this.#entries.set(plain, entry);
    }
  }

  has(name: string): boolean {
    return this.#entries.has(name);
  }

  get(name: string): Tensor {
    const entry = this.#entries.get(name);
    if (!entry) throw new KbError(`The weights lack ${name}. Use a model that comes as ONNX.`);
    const { buffer } = new Uint8Array(this.#data.subarray(...entry.data_offsets));
    return { shape: entry.shape, values: toFloat32(buffer, entry.dtype) };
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
    return new Float32Array(Uint32Array.from(new Uint16Array(buffer), (bits) => bits << 16).buffer);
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
