// Turns a turn's choices into buttons, with their hints, digit shortcuts and focus.

import { h } from "../dom.js";
import { percent, truthy } from "../format.js";

/** @import { Attributes, Children } from "../dom.js" */
/** @import { Scene } from "../scene.js" */

/**
 * One of the prompt's choices, with what it does and how to play it.
 * @template Details
 * @typedef {import("#proto/arena").Choice & {
 *   details: Details, winChance: number | undefined, isBest: boolean, play: () => void
 * }} Choice
 */

/**
 * @typedef {object} Appearance How a control looks.
 * @property {Children} art
 * @property {string} title
 * @property {string} [note]
 * @property {string} [risk]
 * @property {Children} [extra]
 * @property {"bold" | "safe" | "quiet"} [tone]
 * @property {boolean} [isPictured] Whether its art tells it from the others, so that a long list may omit its text.
 */

/** The longest lists whose controls keep their notes, and all their titles. */
const [MOST_WITH_NOTES, MOST_WITH_TITLES] = [4, 9];

/**
 * @param {Scene} scene
 * @param {Scene["choose"]} choose A control can outlive its scene, so this must reach the latest one.
 * @returns {Choice<any>[]}
 */
export function choicesOf({ turn, hints }, choose) {
  const highest = Math.max(...(hints?.values() ?? []));
  const [best] = [...(hints ?? [])].find(([, chance]) => chance === highest) ?? [];
  return (turn?.prompt?.choices ?? []).map((choice) => ({
    ...choice,
    details: turn?.details[turn.legalActions.indexOf(choice.action)],
    winChance: hints?.get(choice.action),
    isBest: choice.action === best,
    play: () => choose(choice.action),
  }));
}

/** @param {Choice<unknown>[]} choices */
function bestHinted(choices) {
  const chances = choices.flatMap(({ winChance }) => winChance ?? []);
  if (!chances.length) return undefined;
  return { chance: percent(Math.max(...chances)), isBest: choices.some(({ isBest }) => isBest) };
}

/** @type {(chance: string, className: string) => HTMLElement} */
const badge = (chance, className) => h("span", { class: `tt-hint ${className}` }, chance, h("small", null, " win"));

/**
 * The best chance of winning among some choices, if there are hints.
 * @param {Choice<unknown>[]} choices
 */
export function hintBadge(choices) {
  const hint = bestHinted(choices);
  return hint && badge(hint.chance, hint.isBest ? "tt-best" : "");
}

/** @param {{title: string, note?: string, risk?: string}} words */
export const description = ({ title, note, risk }) => truthy(title, note, risk).join(". ");

/** @type {(text: string, choices: Choice<unknown>[]) => string} */
function ariaLabel(text, choices) {
  const hint = bestHinted(choices);
  return truthy(text, hint && `${hint.chance} to win${hint.isBest ? ", the best choice" : ""}`).join(". ");
}

/**
 * The attributes of an element that plays a choice.
 * @param {Choice<unknown>} choice
 */
export const playAttrs = (choice) => ({
  type: "button",
  "data-action": choice.action,
  "aria-label": ariaLabel(description(choice), [choice]),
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
  "aria-label": ariaLabel(text, choices),
  onclick: open,
});

/** @param {Appearance} appearance */
const face = ({ art, title, note, risk, extra }) => [
  h("span", { class: "tt-control-art" }, art),
  h(
    "span",
    { class: "tt-control-text" },
    h("b", null, title),
    note && h("small", null, note),
    risk && h("small", { class: "tt-risk" }, risk),
    extra,
  ),
];

/**
 * @param {Attributes} attributes From `playAttrs` or `pickAttrs`.
 * @param {Appearance} appearance
 * @param {Choice<unknown>[]} choices The choices that it plays or opens.
 * @param {number} digit Its shortcut key. Numbers from 10 up get none.
 */
export function control(attributes, appearance, choices, digit) {
  const key = digit < 10 ? String(digit) : null;
  const look = { class: "tt-control", "data-tone": appearance.tone, "data-pictured": appearance.isPictured };
  return h(
    "button",
    { ...attributes, ...look, "aria-keyshortcuts": key },
    face(appearance),
    hintBadge(choices),
    key && h("kbd", null, key),
  );
}

/** @param {number} controls */
export const hasRoomForNotes = (controls) => controls <= MOST_WITH_NOTES;

/** @param {HTMLElement[]} controls */
export function controlList(controls) {
  const { length } = controls;
  const detail = hasRoomForNotes(length) ? "notes" : length <= MOST_WITH_TITLES ? "titles" : "pictures";
  return h("div", { class: "tt-choices", "data-detail": detail }, controls);
}

/** @param {string} text */
export const question = (text) => h("h2", { class: "tt-question", "data-question": true, tabindex: -1 }, text);

/**
 * A mistake's two moves, drawn like the controls that offered them.
 * @param {import("#proto/lobby").Mistake} mistake
 * @param {(details: any) => Children} artOf
 */
export function mistakeList({ played, playedDetails, chance, better, betterDetails, betterChance }, artOf) {
  /** @type {(kind: string, appearance: Appearance, hint: HTMLElement) => HTMLElement} */
  const move = (kind, appearance, hint) => h("div", { class: "tt-control", "data-mark": kind }, face(appearance), hint);
  const moves = [
    move("played", { art: artOf(playedDetails), title: played, note: "Played" }, badge(percent(chance), "tt-worse")),
    move(
      "best",
      { art: artOf(betterDetails), title: better, note: "Better" },
      badge(percent(betterChance), "tt-best"),
    ),
  ];
  return controlList(moves);
}

/**
 * Redraws a board, and moves the focus if the element that had it has gone. Within one decision it goes to the same
 * control. It never goes to a choice of a new decision, which a key that is pressed again would play.
 * @param {HTMLElement} board
 * @param {boolean} isSameDecision
 * @param {() => void} redraw
 */
export function withFocusKept(board, isSameDecision, redraw) {
  const before = document.activeElement;
  if (!(before instanceof HTMLElement && board.contains(before))) return redraw();
  const area = before.closest("[data-controls]");
  const name = ["data-action", "data-approach", "data-pick"].find((key) => before.hasAttribute(key));
  redraw();
  if (before.isConnected && (isSameDecision || !name)) return;
  const same = isSameDecision && name && area?.querySelector(`[${name}="${before.getAttribute(name)}"]`);
  const next = same || board.querySelector("[data-question]");
  (next instanceof HTMLElement ? next : board).focus({ preventScroll: true });
}
