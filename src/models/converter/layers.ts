import type { OnnxGraph } from "./onnx-graph.js";
import type { Safetensors, Tensor } from "./safetensors.js";

const ROWS_AT_ONCE = 1024;

export interface LinearOptions {
  /** Where one matrix holds several projections, which of how many. */
  part?: number;
  parts?: number;
  /** Each input has been divided by its gain, which the weights make up for. */
  gains?: Float32Array;
}

/** The layers that every encoder has. Each is added to the graph with the weights of its name. */
export class Layers {
  readonly graph: OnnxGraph;
  readonly #weights: Safetensors;

  constructor(graph: OnnxGraph, weights: Safetensors) {
    this.graph = graph;
    this.#weights = weights;
  }

  has(name: string): boolean {
    return this.#weights.has(name);
  }

  constant(name: string): string {
    const { shape, values } = this.#weights.get(name);
    return this.graph.constant(shape, values);
  }

  /** Each token's row of a table, which is kept in 8 bits with a scale for each row. */
  words(name: string): string {
    const { graph } = this;
    const [rows = 0, width = 0] = this.#weights.shape(`${name}.weight`);
    const table = new Int8Array(rows * width);
    const scales = new Float32Array(rows);
    for (let first = 0; first < rows; first += ROWS_AT_ONCE) {
      const part = quantizeRows(this.#weights.get(`${name}.weight`, first, ROWS_AT_ONCE), 127);
      table.set(part.values, first * width);
      scales.set(part.scales, first);
    }
    const ids = graph.input("input_ids");
    return graph.node("Mul", [
      graph.toFloat(graph.node("Gather", [graph.constant([rows, width], table), ids])),
      graph.node("Gather", [graph.constant([rows, 1], scales), ids]),
    ]);
  }

  /** In 8 bits. */
  linear(name: string, input: string, options: LinearOptions = {}): string {
    const { graph } = this;
    const { weight, bias } = this.#projection(name, options);
    const [rows = 0, columns = 0] = weight.shape;
    // Seven bits: with eight, the sums overflow on processors that lack VNNI.
    const { values, scales } = quantizeRows(weight, 63);
    return graph.node("DynamicQuantizeMatMul", [
      input,
      graph.constant([columns, rows], transposed(values, columns)),
      graph.constant([rows], scales),
      ...(bias ? ["", bias] : []),
    ]);
  }

  exactLinear(name: string, input: string, options: LinearOptions = {}): string {
    const { graph } = this;
    const { weight, bias } = this.#projection(name, options);
    const [rows = 0, columns = 0] = weight.shape;
    const matrix = graph.constant([columns, rows], transposed(weight.values, columns));
    const product = graph.node("MatMul", [input, matrix]);
    return bias ? graph.node("Add", [product, bias]) : product;
  }

  /**
   * A normalisation makes a few of its outputs far larger than the rest, which 8 bits then round
   * coarsely. These gains move half of that spread into the weights that follow it.
   */
  gainsOf(norm: string): Float32Array {
    const { values } = this.#weights.get(`${norm}.weight`);
    return values.map((scale) => Math.sqrt(Math.max(Math.abs(scale), 1e-4)));
  }

  /** A normalisation's scale and bias. The runtime aborts without a bias, so zeros stand in. */
  normParameters(name: string, gains?: Float32Array): string[] {
    const { shape, values: scale } = this.#weights.get(`${name}.weight`);
    const bias = this.has(`${name}.bias`)
      ? this.#weights.get(`${name}.bias`).values
      : new Float32Array(scale.length);
    return [scale, bias].map((values) => {
      const divided = values.map((value, at) => value / (gains?.[at] ?? 1));
      return this.graph.constant(shape, divided);
    });
  }

  #projection(name: string, options: LinearOptions): { weight: Tensor; bias?: string } {
    const { part = 0, parts = 1, gains } = options;
    const [allRows = 0, columns = 0] = this.#weights.shape(`${name}.weight`);
    const rows = allRows / parts;
    const read = (kind: string): Tensor => this.#weights.get(`${name}.${kind}`, part * rows, rows);
    const weight = read("weight");
    if (gains) weight.values = weight.values.map((value, at) => value * (gains[at % columns] ?? 1));
    if (!this.has(`${name}.bias`)) return { weight };
    return { weight, bias: this.graph.constant([rows], read("bias").values) };
  }
}

function transposed<Values extends Int8Array | Float32Array>(
  values: Values,
  width: number,
): Values {
  const result = values.slice() as Values;
  const rows = values.length / width;
  for (let row = 0; row < rows; row++) {
    for (let at = 0; at < width; at++) result[at * rows + row] = values[row * width + at] as number;
  }
  return result;
}

function quantizeRows(tensor: Tensor, limit: number): { values: Int8Array; scales: Float32Array } {
  const [rows = 0, width = 0] = tensor.shape;
  const weights = tensor.values;
  const values = new Int8Array(rows * width);
  const scales = new Float32Array(rows);
  for (let index = 0; index < rows; index++) {
    // Plain loops, as a large vocabulary has a hundred million weights.
    const [start, end] = [index * width, (index + 1) * width];
    let most = 1e-12;
    for (let at = start; at < end; at++) most = Math.max(most, Math.abs(weights[at] as number));
    const scale = most / limit;
    for (let at = start; at < end; at++) values[at] = Math.round((weights[at] as number) / scale);
    scales[index] = scale;
  }
  return { values, scales };
}
