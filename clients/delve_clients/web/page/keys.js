// Keyboard shortcuts, and the keyboard's focus. A key clicks the visible element that names it in `aria-keyshortcuts`.

import { mayActOn } from "./repeats.js";

const CHOICES = "[data-action], [data-approach], [data-pick]";
const TEXT_FIELDS = "textarea, input:not([type=range], [type=checkbox], [type=radio])";

/** False from a click until the next Tab. A control that was only clicked does not keep keys from the shortcuts. */
let isFocusByKeyboard = true;
let isSpaceTaken = false;

/**
 * Whether the focused element has its own use for a key. Space never takes a choice, since it is also the key to skip.
 * @param {Element} focused
 * @param {string} key
 */
function keepsKey(focused, key) {
  if (focused.closest(TEXT_FIELDS) || document.querySelector("dialog[open]")) return true;
  if (!isFocusByKeyboard || focused.closest(".board")) return false;
  return focused.matches(key === " " ? "button, summary, select, [type=checkbox], [type=radio]" : "select");
}

/** @param {KeyboardEvent} event */
function onKeyDown(event) {
  const { key, target } = event;
  if (key === "Tab") isFocusByKeyboard = true;
  if (key === " ") isSpaceTaken = false;
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
  if (!key || !(target instanceof Element) || keepsKey(target, key)) return;
  if (key.startsWith("Arrow") && target.matches("[data-question]") && focusFirstChoice()) return event.preventDefault();
  const named = document.querySelectorAll(`[aria-keyshortcuts~="${key === " " ? "Space" : CSS.escape(key)}" i]`);
  if (!named.length) return;
  event.preventDefault();
  if (key === " ") isSpaceTaken = true;
  const control = [...named].find((element) => element.checkVisibility());
  if (control instanceof HTMLElement && mayActOn(event, control)) control.click();
}

/** @returns Whether there is one. */
function focusFirstChoice() {
  const first = document.querySelector(`:is(${CHOICES}):not([tabindex="-1"])`);
  if (first instanceof HTMLElement) first.focus();
  return first !== null;
}

/**
 * Moves the focus to a new question, unless the user is working another control. It never goes to a choice, so Enter
 * takes only one that the user has gone to.
 * @param {HTMLElement} board
 */
export function focusQuestion(board) {
  const focused = document.activeElement ?? document.body;
  const wasTabbedTo = isFocusByKeyboard && !board.contains(focused) && focused.matches("a, :enabled, [tabindex='0']");
  if (wasTabbedTo || focused.closest("dialog, select")) return;
  const question = board.querySelector("[data-question]");
  (question instanceof HTMLElement ? question : board).focus({ preventScroll: true });
}

addEventListener("keydown", onKeyDown);
addEventListener("keyup", (event) => event.key === " " && isSpaceTaken && event.preventDefault());
addEventListener("pointerdown", () => (isFocusByKeyboard = false), { capture: true });
