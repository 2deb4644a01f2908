// Keyboard shortcuts for a whole screen, and the keyboard's focus.

const CONTROLS = "a, button, summary, [data-action], [data-pick]";

/**
 * @param {Record<string, () => unknown>} actions By `KeyboardEvent.key`.
 * @param {AbortSignal} signal
 */
export function bindKeys(actions, signal) {
  /** @param {KeyboardEvent} event */
  function onKey(event) {
    const action = actions[event.key.length === 1 ? event.key.toLowerCase() : event.key];
    const target = /** @type {Element} */ (event.target);
    if (!action || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
    if (document.querySelector("dialog[open]") || target.closest("input:not([type=range]), select, textarea")) return;
    if (event.key === " " && target.closest(CONTROLS)) return;
    event.preventDefault();
    action();
  }
  addEventListener("keydown", onKey, { signal });
}

let isKeyboardInUse = false;
addEventListener("keydown", () => (isKeyboardInUse = true), { capture: true });
addEventListener("pointerdown", () => (isKeyboardInUse = false), { capture: true });

/**
 * Focuses an element if the keyboard is in use and the focused element has been removed.
 * @param {Element | null} element
 */
export function restoreFocus(element) {
  const isLost = document.activeElement === document.body || document.activeElement?.tagName === "MAIN";
  if (isKeyboardInUse && isLost) /** @type {HTMLElement | null} */ (element)?.focus();
}
