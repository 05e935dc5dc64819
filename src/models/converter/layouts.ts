import type { ModelConfig } from "../model-files.js";

/** Where each family of BERT keeps its weights. */
export type Layout = typeof BERT;

const BERT = {
  layer: "encoder.layer",
  attention: ["attention.self.query", "attention.self.key", "attention.self.value"],
  attentionOutput: "attention.output.dense",
  attentionNorm: "attention.output.LayerNorm",
  expand: "intermediate.dense",
  contract: "output.dense",
  outputNorm: "output.LayerNorm",
  head: { dense: "pooler.dense", activation: "Tanh", output: "classifier" },
  /** RoBERTa counts positions from after its padding id. */
  positionsFollowPadding: false,
};
const ROBERTA = {
  ...BERT,
  head: { dense: "classifier.dense", activation: "Tanh", output: "classifier.out_proj" },
  positionsFollowPadding: true,
};
const DISTILBERT = {
  ...BERT,
  layer: "transformer.layer",
  attention: ["attention.q_lin", "attention.k_lin", "attention.v_lin"],
  attentionOutput: "attention.out_lin",
  attentionNorm: "sa_layer_norm",
  expand: "ffn.lin1",
  contract: "ffn.lin2",
  outputNorm: "output_layer_norm",
  head: { dense: "pre_classifier", activation: "Relu", output: "classifier" },
};
const LAYOUTS = new Map([
  ["bert", BERT],
  ["roberta", ROBERTA],
  ["xlm-roberta", ROBERTA],
  ["distilbert", DISTILBERT],
]);

/** Absent for a model that is not a standard member of these families. */
export function layoutOf(config: ModelConfig): Layout | undefined {
  const usual =
    (config.hidden_act ?? config.activation) === "gelu" &&
    (config.position_embedding_type ?? "absolute") === "absolute";
  return usual ? LAYOUTS.get(config.model_type) : undefined;
}

export function isClassifier({ architectures = [] }: ModelConfig): boolean {
  return architectures.some((name) => name.endsWith("SequenceClassification"));
}

export function canConvert(config: ModelConfig): boolean {
  if (config.model_type !== "modernbert") return layoutOf(config) !== undefined;
  const { hidden_activation = "gelu", rope_parameters } = config;
  const rotations = Object.values(rope_parameters ?? {});
  return (
    ["gelu", "silu"].includes(hidden_activation) &&
    rotations.every((rotation) => (rotation?.rope_type ?? "default") === "default") &&
    !isClassifier(config)
  );
}

export function cannotConvert(model: string, type: string): string {
  return (
    `${model} is a ${type} model that comes only as safetensors, and only standard BERT, RoBERTa ` +
    "and DistilBERT models and ModernBERT embedders can be converted. Use an ONNX export of it: " +
    "docs/models.md says how."
  );
}
