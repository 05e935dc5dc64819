import type { ModelConfig } from "../model-files.js";
import type { Layers } from "./layers.js";
import { isClassifier, type Layout } from "./layouts.js";
import type { OnnxGraph } from "./onnx-graph.js";

/** A BERT encoder for one unpadded text at a time, with 8-bit weights. */
export class BertGraph {
  readonly #graph: OnnxGraph;
  readonly #layers: Layers;
  readonly #config: ModelConfig;
  readonly #layout: Layout;

  constructor(config: ModelConfig, layout: Layout, layers: Layers) {
    this.#graph = layers.graph;
    this.#layers = layers;
    this.#config = config;
    this.#layout = layout;
  }

  build(): void {
    const graph = this.#graph;
    const { num_hidden_layers, n_layers } = this.#config;
    const classifies = isClassifier(this.#config);
    const layers = num_hidden_layers ?? n_layers ?? 0;
    let hidden = this.#embeddings();
    for (let layer = 0; layer < layers; layer++) {
      hidden = this.#layer(layer, hidden, classifies && layer === layers - 1);
    }
    if (classifies) {
      const { dense, activation, output } = this.#layout.head;
      const pooled = graph.node(activation, [this.#layers.exactLinear(dense, hidden)]);
      graph.output("logits", this.#layers.exactLinear(output, pooled), [1, 1, "labels"]);
    } else {
      graph.output("last_hidden_state", hidden, [1, "tokens", "width"]);
    }
  }

  #embeddings(): string {
    const graph = this.#graph;
    let words = this.#layers.words("embeddings.word_embeddings");
    const types = "embeddings.token_type_embeddings.weight";
    if (this.#layers.has(types)) {
      const typed = graph.node("Gather", [
        this.#layers.constant(types),
        graph.input("token_type_ids"),
      ]);
      words = graph.node("Add", [words, typed]);
    }
    const skipped = this.#layout.positionsFollowPadding ? (this.#config.pad_token_id ?? 1) + 1 : 0;
    const places = graph.node("Add", [graph.input("position_ids"), graph.integers(skipped)]);
    const positions = this.#layers.constant("embeddings.position_embeddings.weight");
    return this.#norm("embeddings.LayerNorm", words, graph.node("Gather", [positions, places]));
  }

  /** A classifier reads only the first token of the last layer, which saves most of that layer. */
  #layer(number: number, hidden: string, firstTokenOnly: boolean): string {
    const graph = this.#graph;
    const layout = this.#layout;
    const name = (part: string): string => `${layout.layer}.${number}.${part}`;
    const asking = firstTokenOnly
      ? graph.node("Gather", [hidden, graph.integers(0)], { axis: 1 })
      : hidden;
    const projections = layout.attention.map((part, index) =>
      this.#layers.linear(name(part), index === 0 ? asking : hidden),
    );
    const attention = graph.node("MultiHeadAttention", projections, {
      num_heads: this.#config.num_attention_heads ?? this.#config.n_heads ?? 0,
    });
    const projected = this.#layers.linear(name(layout.attentionOutput), attention);
    const attended = this.#norm(name(layout.attentionNorm), projected, asking);
    const expanded = graph.node("Gelu", [this.#layers.linear(name(layout.expand), attended)]);
    const contracted = this.#layers.linear(name(layout.contract), expanded);
    return this.#norm(name(layout.outputNorm), contracted, attended);
  }

  #norm(name: string, input: string, residual: string): string {
    const parameters = this.#layers.normParameters(name);
    return this.#graph.node("SkipLayerNormalization", [input, residual, ...parameters], {
      epsilon: { float: this.#config.layer_norm_eps ?? 1e-12 },
    });
  }
}
