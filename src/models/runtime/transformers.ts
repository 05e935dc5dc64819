import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join, relative } from "node:path";
import { readModelFile } from "../model-files.js";
import { INPUTS, type Session, sessionOptions, type TensorClass, tensors } from "./session.js";

const PACKAGE = "@huggingface/transformers";
const LEAST_MAJOR_VERSION = 4;

/** Without the variable, its runtime downloads CUDA libraries as it installs. */
export const INSTALL_COMMAND = `ONNXRUNTIME_NODE_INSTALL=skip npm install ${PACKAGE}@${LEAST_MAJOR_VERSION}`;

/** The little of Transformers.js that is used. It is optional, so its types may be absent. */
interface Transformers {
  env: { allowRemoteModels: boolean; logLevel: number };
  LogLevel: { NONE: number };
  Tensor: TensorClass;
  AutoModel: {
    from_pretrained(
      folder: string,
      options: object,
    ): Promise<(feeds: object) => ReturnType<Session>>;
  };
}

/**
 * The folder of a recent enough copy. A plain import would stop at the nearest one, which may be
 * the version 3.0 that LanceDB brings along.
 */
export function findTransformers(): string | undefined {
  const places = createRequire(import.meta.url).resolve.paths(PACKAGE) ?? [];
  return places
    .map((place) => join(place, PACKAGE))
    .filter(existsSync)
    .find((folder) => {
      const { version = "" } = readModelFile<{ version?: string }>(folder, "package.json");
      return Number.parseInt(version, 10) >= LEAST_MAJOR_VERSION;
    });
}

export async function transformersSession(
  folder: string,
  file: string,
  threads: number,
): Promise<Session> {
  // Its runtime would otherwise report to Microsoft.
  process.env.ORT_DISABLE_TELEMETRY = "1";
  const require = createRequire(join(findTransformers() as string, "package.json"));
  const { env, LogLevel, Tensor, AutoModel }: Transformers = require(PACKAGE);
  env.allowRemoteModels = false;
  // It would log the tokens of a text that fails. The failure itself is thrown.
  env.logLevel = LogLevel.NONE;
  const model = await AutoModel.from_pretrained(folder, {
    subfolder: relative(folder, dirname(file)),
    model_file_name: basename(file, ".onnx"),
    // The one type that adds no suffix to the file's name.
    dtype: "fp32",
    device: "cpu",
    // The runtime finds data files by itself.
    use_external_data_format: false,
    session_options: sessionOptions(threads),
  });
  return (inputs) => model(tensors(Tensor, inputs, INPUTS));
}
