import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { KbError, messageOf } from "../core/errors.js";

/** The fields of a model's config.json that matter here. Some families have their own names. */
export interface ModelConfig {
  model_type: string;
  /** The model that this one was exported from. */
  _name_or_path?: string;
  architectures?: string[];
  hidden_size?: number;
  dim?: number;
  n_embd?: number;
  d_model?: number;
  num_hidden_layers?: number;
  n_layers?: number;
  num_attention_heads?: number;
  n_heads?: number;
  hidden_act?: string;
  activation?: string;
  layer_norm_eps?: number;
  max_position_embeddings?: number;
  position_embedding_type?: string;
  pad_token_id?: number;
  // ModernBERT's. Transformers 5 writes the last two, in place of the three before them.
  hidden_activation?: string;
  norm_eps?: number;
  local_attention?: number;
  global_attn_every_n_layers?: number;
  global_rope_theta?: number;
  local_rope_theta?: number | null;
  layer_types?: string[];
  rope_parameters?: Record<string, { rope_theta?: number; rope_type?: string }>;
}

/** One of a model's JSON files, or `{}` for an optional one that it lacks. */
export function readModelFile<Content>(folder: string, file: string): Content {
  const path = join(folder, file);
  try {
    return existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : ({} as Content);
  } catch (error) {
    throw new KbError(`Cannot read ${path} (${messageOf(error)}). Fetch the model again.`);
  }
}
