// Keeps parts of a screen up to date, without disturbing whoever is using them.

import { fill } from "../dom.js";
import { failedWith } from "../rpc.js";
import { sleep } from "../sleep.js";

const TICK_MS = 1000;

/**
 * Calls `refresh` again and again while the page is visible, until the signal aborts.
 * @param {() => Promise<unknown>} refresh
 * @param {() => number} interval The milliseconds between calls, which may change at any time.
 * @param {AbortSignal} signal
 */
export async function poll(refresh, interval, signal) {
  for (let last = performance.now(); ; await sleep(TICK_MS, signal)) {
    if (document.hidden || performance.now() - last < interval()) continue;
    try {
      await refresh();
    } catch (error) {
      if (!failedWith(error, "resource_exhausted")) throw error;
    }
    last = performance.now();
  }
}

/**
 * Replaces an element's children if they differ. The focus goes to the control with the name that it had.
 * @param {HTMLElement} element
 * @param {...import("../dom.js").Children} children
 */
export function refill(element, ...children) {
  const fresh = /** @type {HTMLElement} */ (element.cloneNode());
  fill(fresh, children);
  if (fresh.isEqualNode(element)) return;
  /** @param {Element} control */
  const nameOf = (control) => control.ariaLabel ?? control.textContent;
  const focused = element.contains(document.activeElement) && document.activeElement;
  element.replaceChildren(...fresh.childNodes);
  if (!focused) return;
  const same = [...element.querySelectorAll(focused.tagName)].find((control) => nameOf(control) === nameOf(focused));
  if (same instanceof HTMLElement) same.focus({ preventScroll: true });
}
