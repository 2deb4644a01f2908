// Sleeping and retrying, both of which a signal can abort.

import { failedWith } from "./rpc.js";

const RETRY_MS = 1000;

/**
 * @param {number} milliseconds
 * @param {AbortSignal} signal
 * @returns {Promise<void>}
 */
export function sleep(milliseconds, signal) {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const stop = () => reject(signal.reason);
    signal.addEventListener("abort", stop, { once: true });
    setTimeout(() => {
      signal.removeEventListener("abort", stop);
      resolve();
    }, milliseconds);
  });
}

/**
 * Repeats an idempotent call until the server can be reached.
 * @template Value
 * @param {() => Promise<Value>} attempt
 * @param {AbortSignal} signal
 * @param {() => void} [onFailure]
 */
export async function retry(attempt, signal, onFailure) {
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (!failedWith(error, "unavailable")) throw error;
      onFailure?.();
      await sleep(RETRY_MS, signal);
    }
  }
}
