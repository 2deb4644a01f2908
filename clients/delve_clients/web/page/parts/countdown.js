import { h } from "../dom.js";

const URGENT_SECONDS = 10;

/**
 * The time left for a turn.
 * @param {AbortSignal} signal
 */
export function createCountdown(signal) {
  const element = h("span", { class: "countdown", role: "timer", "aria-label": "Time left", hidden: true });
  let deadline = 0;
  function tick() {
    const left = Math.max(0, Math.ceil((deadline - Date.now()) / 1000));
    element.textContent = `${Math.floor(left / 60)}:${`${left % 60}`.padStart(2, "0")}`;
    element.classList.toggle("bad", left <= URGENT_SECONDS);
  }
  const timer = setInterval(() => element.hidden || tick(), 250);
  signal.addEventListener("abort", () => clearInterval(timer));
  return {
    element,
    /** @param {number | undefined} seconds */
    set(seconds) {
      element.hidden = seconds === undefined;
      deadline = Date.now() + 1000 * (seconds ?? 0);
      tick();
    },
  };
}
