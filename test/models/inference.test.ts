import { afterAll, expect, test, vi } from "vitest";
import { SILENT } from "../../src/core/log.js";
import { InferencePool } from "../../src/models/inference.js";
import { ENGLISH_PAIR } from "../../src/models/known.js";
import { ModelProcesses } from "../../src/models/model-processes.js";
import { Reranker } from "../../src/models/reranker.js";

const pool = new InferencePool("questions");
afterAll(() => pool.close());

test("a reranker converted from safetensors gives the figures of its model card", async () => {
  const reranker = await Reranker.open(ENGLISH_PAIR.reranker, pool, SILENT);
  const logits = await reranker.judge("How many people live in Berlin?", [
    "Berlin had a population of 3,520,031 registered inhabitants in an area of 891.82 square kilometers.",
    "Berlin is well known for its museums.",
  ]);
  // The card's are from 32-bit weights, and these from 8-bit ones.
  expect(Math.abs(logits[0]! - 8.607)).toBeLessThan(0.3);
  expect(Math.abs(logits[1]! - -4.32)).toBeLessThan(0.3);
  expect(reranker.reads("如何报销差旅费")).toBe(false);
});

test("timers fire while a model runs", async () => {
  const reranker = await Reranker.open(ENGLISH_PAIR.reranker, pool, SILENT);
  let ticks = 0;
  const timer = setInterval(() => ticks++, 1);
  await reranker.judge("a question", Array(20).fill("some long text ".repeat(60)));
  clearInterval(timer);
  expect(ticks).toBeGreaterThan(5);
});

test("work that is still queued is dropped when its caller leaves", async () => {
  const reranker = await Reranker.open(ENGLISH_PAIR.reranker, pool, SILENT);
  const send = vi.spyOn(ModelProcesses.prototype, "send");
  const caller = new AbortController();
  const calls = Array.from({ length: 60 }, () => reranker.judge("a", ["b"], caller.signal));
  caller.abort();
  const outcomes = await Promise.allSettled(calls);
  expect(outcomes.filter(({ status }) => status === "rejected")).toHaveLength(60 - pool.size);
  expect(send).toHaveBeenCalledTimes(pool.size);
  expect(await reranker.judge("a", ["b"])).toHaveLength(1);
});

test("work waits while the pool is paused, and is then done by new processes", async () => {
  const reranker = await Reranker.open(ENGLISH_PAIR.reranker, pool, SILENT);
  const before = reranker.judge("a", ["b"]);
  const close = vi.spyOn(ModelProcesses.prototype, "close");
  let during: Promise<number[]> | undefined;
  await pool.pausedFor(async () => {
    expect(close).toHaveBeenCalled();
    const send = vi.spyOn(ModelProcesses.prototype, "send").mockClear();
    during = reranker.judge("a", ["b"]);
    await new Promise(setImmediate);
    expect(send).not.toHaveBeenCalled();
  });
  expect(await during).toEqual(await before);
});
