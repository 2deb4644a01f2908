// Turns a turn's choices into buttons, with their hints, digit shortcuts and focus.

import { h } from "../dom.js";
import { capitalised, percent, truthy } from "../format.js";

/** @import { Children } from "../dom.js" */
/** @import { Scene } from "../scene.js" */

/**
 * @template Details
 * @typedef {object} Choice
 * @property {number} action
 * @property {string} label
 * @property {Details} details
 * @property {number | undefined} winChance
 * @property {boolean} isBest
 * @property {() => void} play
 */

/**
 * @typedef {object} Appearance How a control looks.
 * @property {Children} art
 * @property {string} title
 * @property {string} [note]
 * @property {Children} [extra]
 * @property {"bold" | "safe" | "quiet"} [tone]
 */

const CONTROLS = "[data-action], [data-pick]";

/**
 * @param {Scene} scene
 * @param {(action: number) => void} choose A control can outlive its scene, so this must reach the latest one.
 * @returns {Choice<any>[]}
 */
export function choicesOf({ turn, hints }, choose) {
  if (!turn) return [];
  const best = Math.max(...(hints?.values() ?? []));
  return turn.legalActions.map((action, index) => ({
    action,
    label: turn.labels[index] ?? "",
    details: turn.details[index],
    winChance: hints?.get(action),
    isBest: hints?.get(action) === best,
    play: () => choose(action),
  }));
}

/** @param {Choice<unknown>[]} choices */
function bestHinted(choices) {
  const hinted = choices.filter((choice) => choice.winChance !== undefined);
  const [best] = hinted.sort((a, b) => (b.winChance ?? 0) - (a.winChance ?? 0));
  return best && { chance: percent(best.winChance ?? 0), isBest: best.isBest };
}

/**
 * The best chance of winning among some choices, if there are hints.
 * @param {Choice<unknown>[]} choices
 */
export function hintBadge(choices) {
  const hint = bestHinted(choices);
  return (
    hint && h("span", { class: hint.isBest ? "tt-hint tt-best" : "tt-hint" }, hint.chance, h("small", null, " win"))
  );
}

/** @type {(choices: Choice<unknown>[], ...parts: (string | undefined)[]) => string} */
function ariaLabel(choices, ...parts) {
  const hint = bestHinted(choices);
  return truthy(...parts, hint && `${hint.chance} to win${hint.isBest ? ", the best choice" : ""}`).join(". ");
}

/**
 * The attributes of an element that plays a choice.
 * @param {Choice<unknown>} choice
 * @param {string} [note]
 */
export const playAttrs = (choice, note) => ({
  type: "button",
  "data-action": choice.action,
  "aria-label": ariaLabel([choice], capitalised(choice.label), note),
  onclick: choice.play,
});

/**
 * The attributes of an element that opens a further choice.
 * @param {string} key
 * @param {string} text
 * @param {Choice<unknown>[]} choices
 * @param {() => void} open
 */
export const pickAttrs = (key, text, choices, open) => ({
  type: "button",
  "data-pick": key,
  "aria-label": ariaLabel(choices, text),
  onclick: open,
});

/**
 * @param {import("../dom.js").Attributes} attributes From `playAttrs` or `pickAttrs`.
 * @param {Appearance} face
 * @param {Choice<unknown>[]} choices The choices that it plays or opens.
 * @param {number} digit Its shortcut key. Numbers from 10 up get none.
 */
export function control(attributes, { art, title, note, extra, tone }, choices, digit) {
  const key = digit < 10 ? String(digit) : null;
  return h(
    "button",
    { ...attributes, class: "tt-control", "data-tone": tone, "aria-keyshortcuts": key },
    h("span", { class: "tt-control-art" }, art),
    h("span", { class: "tt-control-text" }, h("b", null, title), note && h("small", null, note), extra),
    hintBadge(choices),
    key && h("kbd", null, key),
  );
}

/**
 * Redraws a board. If the focus was on a control that has gone, it moves to its replacement, or else the first.
 * With no control left it waits on the board for the next turn.
 * @param {HTMLElement} board
 * @param {() => void} redraw
 */
export function withFocusKept(board, redraw) {
  const before = document.activeElement;
  if (!(before instanceof HTMLElement && board.contains(before))) return redraw();
  const area = before.closest("[data-controls]");
  redraw();
  if (before !== board && before.isConnected) return;
  const controls = [...board.querySelectorAll(CONTROLS)].filter((found) => found instanceof HTMLElement);
  const near = controls.filter((found) => area?.contains(found));
  const { action, pick } = before.dataset;
  const same = near.find(({ dataset }) => dataset.action === action && dataset.pick === pick);
  const first = [...near, ...controls].find((found) => found.tabIndex === 0);
  (same ?? first ?? board).focus({ preventScroll: true });
}

/** @param {KeyboardEvent} event */
function pressDigit(event) {
  const isModified = event.ctrlKey || event.metaKey || event.altKey;
  if (!/^\d$/.test(event.key) || isModified || event.repeat || event.defaultPrevented) return;
  if (document.activeElement?.closest("input, textarea, select") || document.querySelector("dialog[open]")) return;
  const found = document.querySelector(`.tt-board [aria-keyshortcuts="${event.key}"]`);
  if (!(found instanceof HTMLElement)) return;
  event.preventDefault();
  found.focus({ preventScroll: true });
  found.click();
}

// One listener serves every board, since a board is not told when it leaves the page.
document.addEventListener("keydown", pressDigit);
