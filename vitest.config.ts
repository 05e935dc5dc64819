import { defineConfig } from "vitest/config";
import { SlowFirst } from "./test/support/sequencer.js";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    globalSetup: "test/support/setup.ts",
    // Test files run side by side, so a second model process for each would only cost its start.
    env: { KB_MODEL_PROCESSES: "1" },
    sequence: { sequencer: SlowFirst },
    testTimeout: 90_000,
    hookTimeout: 180_000,
    maxWorkers: 2,
  },
});
