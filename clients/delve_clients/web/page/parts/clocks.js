import { h } from "../dom.js";

const URGENT_SECONDS = 10;
const TICK_MS = 250;

/**
 * The seats' clocks, which run on between the server's reports.
 * @param {AbortSignal} signal
 */
export function createClocks(signal) {
  /** @type {import("#proto/lobby").SeatClock[]} */
  let clocks = [];
  let reportedAt = 0;
  /** @type {Map<HTMLElement, () => number | undefined>} The seat that each display is for. */
  const displays = new Map();

  function tick() {
    for (const [element, seatOf] of displays) {
      const { secondsLeft, isRunning = false } = clocks[seatOf() ?? -1] ?? {};
      element.hidden = secondsLeft === undefined;
      if (secondsLeft === undefined) continue;
      const left = Math.max(0, Math.ceil(secondsLeft - (isRunning ? (Date.now() - reportedAt) / 1000 : 0)));
      element.textContent = `${Math.floor(left / 60)}:${`${left % 60}`.padStart(2, "0")}`;
      element.classList.toggle("running", isRunning);
      element.classList.toggle("bad", isRunning && left <= URGENT_SECONDS);
    }
  }
  const timer = setInterval(() => clocks.length && tick(), TICK_MS);
  signal.addEventListener("abort", () => clearInterval(timer));

  return {
    tick,
    /** @param {import("#proto/lobby").SeatClock[]} reported */
    set(reported) {
      [clocks, reportedAt] = [reported, Date.now()];
      tick();
    },
    /**
     * Returns an element that shows a seat's clock, and is hidden while that seat has none.
     * @param {string} label
     * @param {() => number | undefined} seatOf
     */
    display(label, seatOf) {
      const element = h("span", { class: "clock", role: "timer", "aria-label": label, hidden: true });
      displays.set(element, seatOf);
      return element;
    },
  };
}
