import {
  BrokenCircuitError,
  type CircuitBreakerPolicy,
  CircuitState,
  ConsecutiveBreaker,
  circuitBreaker,
  ExponentialBackoff,
  handleWhen,
  noJitterGenerator,
  TaskCancelledError,
  TimeoutStrategy,
  timeout,
} from "cockatiel";
import { KbError, messageOf } from "../core/errors.js";

const FAILURES_IN_A_ROW = 2;
const PAUSE_MS = { initialDelay: 5000, maxDelay: 30_000, generator: noJitterGenerator };
/** How long a search waits for the one request that tests whether a pause can end. */
const TRIAL_WAIT_MS = 1000;

/** Keeps searches from waiting for an endpoint that is down, by leaving it alone for a while. */
export class Breaker {
  readonly #name: string;
  readonly #circuit: CircuitBreakerPolicy;

  /** `isOutage` tells the endpoint's own failures from those of one request. */
  constructor(name: string, isOutage: (error: Error) => boolean) {
    this.#name = name;
    this.#circuit = circuitBreaker(handleWhen(isOutage), {
      breaker: new ConsecutiveBreaker(FAILURES_IN_A_ROW),
      halfOpenAfter: new ExponentialBackoff(PAUSE_MS),
    });
  }

  /**
   * A request that outlasts `waitMs` is a failure, but is left to finish: Ollama stops loading a
   * model when its client leaves, and would never become ready.
   */
  async call<Result>(
    request: (signal?: AbortSignal) => Promise<Result>,
    waitMs: number,
    signal?: AbortSignal,
  ): Promise<Result> {
    const circuit = this.#circuit;
    if (circuit.state === CircuitState.HalfOpen) throw this.#paused();
    try {
      if (circuit.state === CircuitState.Closed) {
        return await circuit.execute(() => this.#within(waitMs, () => request(signal)));
      }
      // The trial is for everyone, so its caller's leaving does not end it.
      const trial = circuit.execute(() => this.#within(waitMs, () => request()));
      return await this.#within(TRIAL_WAIT_MS, () => trial);
    } catch (error) {
      throw error instanceof BrokenCircuitError ? this.#paused() : error;
    }
  }

  async #within<Result>(waitMs: number, work: () => Promise<Result>): Promise<Result> {
    try {
      return await timeout(waitMs, TimeoutStrategy.Aggressive).execute(work);
    } catch (error) {
      if (!(error instanceof TaskCancelledError)) throw error;
      throw new KbError(`${this.#name} did not answer in ${waitMs} ms.`);
    }
  }

  #paused(): KbError {
    const failure = this.#circuit.lastFailure;
    const reason = failure && "error" in failure ? messageOf(failure.error) : "";
    return new KbError(`Calls to ${this.#name} are paused after failures. ${reason}`);
  }
}
