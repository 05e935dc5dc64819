import type { ModelConfig } from "../model-files.js";
import type { Layers, LinearOptions } from "./layers.js";
import type { OnnxGraph } from "./onnx-graph.js";

/** Added to the score of a token outside the window, so that it gets no weight. */
const OUT_OF_SIGHT = -1e9;

/** What the layers with one kind of attention share. */
interface View {
  /** The cosines and sines by which each position is rotated. */
  rotation: string[];
  /** Added to the attention scores. */
  mask?: string;
}

/** A normalised value, divided by any `gains`. */
interface Normal {
  value: string;
  gains?: Float32Array;
}

/** A ModernBERT encoder for one unpadded text at a time. Absent settings have their usual values. */
export class ModernBertGraph {
  readonly #graph: OnnxGraph;
  readonly #layers: Layers;
  readonly #config: ModelConfig;
  readonly #heads: number;
  readonly #positions: string;

  constructor(config: ModelConfig, layers: Layers) {
    this.#graph = layers.graph;
    this.#layers = layers;
    this.#config = config;
    this.#heads = config.num_attention_heads ?? 12;
    this.#positions = layers.graph.input("position_ids");
  }

  build(): void {
    const graph = this.#graph;
    const { global, local } = this.#views();
    let hidden = this.#norm("embeddings.norm", this.#layers.words("embeddings.tok_embeddings"));
    for (let number = 0; number < (this.#config.num_hidden_layers ?? 22); number++) {
      const name = `layers.${number}`;
      const view = this.#isGlobal(number) ? global : local;
      // The first layer's input has only just been normalised.
      const normal = number === 0 ? { value: hidden } : this.#preNorm(`${name}.attn_norm`, hidden);
      hidden = graph.node("Add", [hidden, this.#attention(`${name}.attn`, normal, view)]);
      const change = this.#gatedMlp(`${name}.mlp`, this.#preNorm(`${name}.mlp_norm`, hidden));
      hidden = graph.node("Add", [hidden, change]);
    }
    graph.output("last_hidden_state", this.#norm("final_norm", hidden), [1, "tokens", "width"]);
  }

  #isGlobal(layer: number): boolean {
    const { layer_types, global_attn_every_n_layers = 3 } = this.#config;
    if (layer_types) return layer_types[layer] === "full_attention";
    return layer % global_attn_every_n_layers === 0;
  }

  #views(): { global: View; local: View } {
    const graph = this.#graph;
    const { rope_parameters: rope, global_rope_theta, local_rope_theta } = this.#config;
    const globalTheta = rope?.full_attention?.rope_theta ?? global_rope_theta ?? 160_000;
    // Null, unlike no setting, asks for the global one.
    const usual = local_rope_theta === null ? globalTheta : 10_000;
    const localTheta = rope?.sliding_attention?.rope_theta ?? local_rope_theta ?? usual;
    const row = graph.toFloat(this.#positions);
    const column = graph.node("Transpose", [row]);
    return {
      global: { rotation: this.#rotation(column, globalTheta) },
      local: { rotation: this.#rotation(column, localTheta), mask: this.#window(row, column) },
    };
  }

  #rotation(positions: string, theta: number): string[] {
    const graph = this.#graph;
    const pairs = (this.#config.hidden_size ?? 768) / this.#heads / 2;
    const frequencies = Array.from({ length: pairs }, (_, pair) => theta ** (-pair / pairs));
    const angles = graph.node("Mul", [positions, graph.floats(...frequencies)]);
    return [graph.node("Cos", [angles]), graph.node("Sin", [angles])];
  }

  #window(row: string, column: string): string {
    const graph = this.#graph;
    const reach = graph.floats((this.#config.local_attention ?? 128) / 2);
    const distances = graph.node("Abs", [graph.node("Sub", [row, column])]);
    const isFar = graph.toFloat(graph.node("Greater", [distances, reach]));
    const mask = graph.node("Mul", [isFar, graph.floats(OUT_OF_SIGHT)]);
    return graph.node("Expand", [mask, graph.integers(1, this.#heads, 1, 1)]);
  }

  #attention(name: string, { value, gains }: Normal, { rotation, mask }: View): string {
    const graph = this.#graph;
    const third = (part: number): LinearOptions => ({ part, parts: 3, gains });
    const rotated = (part: number): string => {
      const projected = this.#layers.linear(`${name}.Wqkv`, value, third(part));
      return graph.node("RotaryEmbedding", [projected, this.#positions, ...rotation]);
    };
    // In 8 bits, the values would cause a third of the whole error.
    const values = this.#layers.exactLinear(`${name}.Wqkv`, value, third(2));
    const inputs = [rotated(0), rotated(1), values, ...(mask ? ["", "", mask] : [])];
    const attention = graph.node("MultiHeadAttention", inputs, { num_heads: this.#heads });
    return this.#layers.linear(`${name}.Wo`, attention);
  }

  #gatedMlp(name: string, { value, gains }: Normal): string {
    const graph = this.#graph;
    const half = (part: number): string =>
      this.#layers.linear(`${name}.Wi`, value, { part, parts: 2, gains });
    const activated =
      this.#config.hidden_activation === "silu"
        ? graph.node("QuickGelu", [half(0)], { alpha: { float: 1 } })
        : graph.node("Gelu", [half(0)]);
    // A few of these values are huge, so 8 bits would round the others away.
    return this.#layers.exactLinear(`${name}.Wo`, graph.node("Mul", [activated, half(1)]));
  }

  #preNorm(name: string, input: string): Normal {
    const gains = this.#layers.gainsOf(name);
    return { value: this.#norm(name, input, gains), gains };
  }

  #norm(name: string, input: string, gains?: Float32Array): string {
    const parameters = this.#layers.normParameters(name, gains);
    return this.#graph.node("LayerNormalization", [input, ...parameters], {
      epsilon: { float: this.#config.norm_eps ?? 1e-5 },
    });
  }
}
