import type { ModelConfig } from "../model-files.js";
import type { Layout } from "./layouts.js";
import { OnnxGraph } from "./onnx-graph.js";
import type { Safetensors, Tensor } from "./safetensors.js";

/** A BERT encoder for one unpadded text at a time, with 8-bit weights. */
export class BertGraph {
  readonly #graph = new OnnxGraph();
  readonly #config: ModelConfig;
  readonly #weights: Safetensors;
  readonly #layout: Layout;

  constructor(config: ModelConfig, layout: Layout, weights: Safetensors) {
    this.#config = config;
    this.#weights = weights;
    this.#layout = layout;
  }

  build(): Uint8Array {
    const graph = this.#graph;
    const { architectures, num_hidden_layers, n_layers } = this.#config;
    const classifies = architectures?.some((name) => name.endsWith("SequenceClassification"));
    const layers = num_hidden_layers ?? n_layers ?? 0;
    let hidden = this.#embeddings();
    for (let layer = 0; layer < layers; layer++) {
      hidden = this.#layer(layer, hidden, Boolean(classifies) && layer === layers - 1);
    }
    if (classifies) {
      const { dense, activation, output } = this.#layout.head;
      const pooled = graph.node(activation, [this.#exactLinear(dense, hidden)]);
      graph.output("logits", this.#exactLinear(output, pooled), [1, 1, "labels"]);
    } else {
      graph.output("last_hidden_state", hidden, [1, "tokens", "width"]);
    }
    return graph.serialize();
  }

  #embeddings(): string {
    const graph = this.#graph;
    const ids = graph.input("input_ids");
    const table = this.#weights.get("embeddings.word_embeddings.weight");
    const { values, scales } = quantizeRows(table, 127);
    let words = graph.node("Mul", [
      graph.toFloat(graph.node("Gather", [graph.constant(table.shape, values), ids])),
      graph.node("Gather", [graph.constant([scales.length, 1], scales), ids]),
    ]);

    const types = "embeddings.token_type_embeddings.weight";
    if (this.#weights.has(types)) {
      const typed = graph.node("Gather", [this.#constant(types), graph.input("token_type_ids")]);
      words = graph.node("Add", [words, typed]);
    }
    const skipped = this.#layout.positionsFollowPadding ? (this.#config.pad_token_id ?? 1) + 1 : 0;
    const places = graph.node("Add", [graph.input("position_ids"), this.#index(skipped)]);
    const positions = this.#constant("embeddings.position_embeddings.weight");
    return this.#norm("embeddings.LayerNorm", words, graph.node("Gather", [positions, places]));
  }

  /** A classifier reads only the first token of the last layer, which saves most of that layer. */
  #layer(number: number, hidden: string, firstTokenOnly: boolean): string {
    const graph = this.#graph;
    const layout = this.#layout;
    const name = (part: string): string => `${layout.layer}.${number}.${part}`;
    const asking = firstTokenOnly
      ? graph.node("Gather", [hidden, this.#index(0)], { axis: 1 })
      : hidden;
    const projections = layout.attention.map((part, index) =>
      this.#linear(name(part), index === 0 ? asking : hidden),
    );
    const attention = graph.node("MultiHeadAttention", projections, {
      num_heads: this.#config.num_attention_heads ?? this.#config.n_heads ?? 0,
    });
    const projected = this.#linear(name(layout.attentionOutput), attention);
    const attended = this.#norm(name(layout.attentionNorm), projected, asking);
    const expanded = graph.node("Gelu", [this.#linear(name(layout.expand), attended)]);
    const contracted = this.#linear(name(layout.contract), expanded);
    return this.#norm(name(layout.outputNorm), contracted, attended);
  }

  #linear(name: string, input: string): string {
    const graph = this.#graph;
    const weight = this.#weights.get(`${name}.weight`);
    const [rows = 0, columns = 0] = weight.shape;
    // Seven bits: with eight, the sums overflow on processors that lack VNNI.
    const { values, scales } = quantizeRows(weight, 63);
    return graph.node("DynamicQuantizeMatMul", [
      input,
      graph.node("Transpose", [graph.constant([rows, columns], values)]),
      graph.constant([rows], scales),
      "",
      this.#constant(`${name}.bias`),
    ]);
  }

  #exactLinear(name: string, input: string): string {
    const graph = this.#graph;
    const weight = graph.node("Transpose", [this.#constant(`${name}.weight`)]);
    return graph.node("Add", [
      graph.node("MatMul", [input, weight]),
      this.#constant(`${name}.bias`),
    ]);
  }

  #norm(name: string, input: string, residual: string): string {
    const parameters = [this.#constant(`${name}.weight`), this.#constant(`${name}.bias`)];
    return this.#graph.node("SkipLayerNormalization", [input, residual, ...parameters], {
      epsilon: { float: this.#config.layer_norm_eps ?? 1e-12 },
    });
  }

  #constant(name: string): string {
    const { shape, values } = this.#weights.get(name);
    return this.#graph.constant(shape, values);
  }

  #index(value: number): string {
    return this.#graph.constant([1], BigInt64Array.of(BigInt(value)));
  }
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
