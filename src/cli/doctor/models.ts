import type { Config } from "../../config/config.js";
import type { Logger } from "../../core/log.js";
import { AnswerWriter } from "../../models/answer-writer.js";
import { Embedder } from "../../models/embedder.js";
import { withoutQuery } from "../../models/endpoint.js";
import type { InferencePool } from "../../models/inference.js";
import { profileOf } from "../../models/profile.js";
import { Reranker } from "../../models/reranker.js";
import { modelsInUse } from "../models-in-use.js";
import type { Check } from "./check.js";

export function modelChecks(config: Config, pool: InferencePool, log: Logger): Check[] {
  const { rerank, answer } = config;
  const embed = async (): Promise<string> => {
    const { apiKey, ...choice } = (await modelsInUse(config)).embedding;
    const profile = await profileOf(choice, apiKey, log);
    const options = { pool, purpose: "questions", url: choice.url, apiKey, log } as const;
    await (await Embedder.open(profile, options)).queries(["a"]);
    return `${profile.model}, ${profile.dimensions} dimensions${profile.url ? ` at ${profile.url}` : ""}`;
  };
  const checks: Check[] = [["embedding model", embed]];
  if (rerank) {
    const judge = async (): Promise<string> => {
      const name = (await modelsInUse(config)).reranker as string;
      await (await Reranker.open(name, pool, log)).judge("a", ["b"]);
      return name;
    };
    checks.push(["reranker", judge]);
  }
  if (answer) {
    const write = async (): Promise<string> => {
      const passage = { place: "House", text: "The door is green." };
      await new AnswerWriter(answer).write("What colour is the door?", [passage]);
      return `${answer.model} at ${withoutQuery(answer.url)}`;
    };
    checks.push(["answer endpoint", write]);
  }
  return checks;
}
