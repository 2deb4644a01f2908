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

/**
 * How much the controls of a list show. What they leave out is still read by screen readers.
 * @typedef {"notes" | "titles" | "pictures"} Detail
 */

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

/** @param {string} text */
export const spoken = (text) => h("span", { class: "visually-hidden" }, text);

/** @type {(chance: number, rank?: "best" | "worse") => HTMLElement} */
const badge = (chance, rank) =>
  h(
    "span",
    { class: rank ? `tt-hint tt-${rank}` : "tt-hint" },
    percent(chance),
    h("small", { "aria-hidden": true }, " win"),
    spoken(rank === "best" ? " to win, the best choice" : " to win"),
  );

/**
 * The best chance of winning among some choices, if there are hints.
 * @param {Choice<unknown>[]} choices
 */
export function hintBadge(choices) {
  const chances = choices.flatMap(({ winChance }) => winChance ?? []);
  return chances.length > 0 && badge(Math.max(...chances), choices.some(({ isBest }) => isBest) ? "best" : undefined);
}

/** @param {{title: string, note?: string, risk?: string}} words */
export const description = ({ title, note, risk }) => truthy(title, note, risk).join(". ");

/**
 * The attributes of an element that plays a choice.
 * @param {Choice<unknown>} choice
 */
export const playAttrs = (choice) => ({ type: "button", "data-action": choice.action, onclick: choice.play });

/**
 * The attributes of an element that opens a further choice.
 * @type {(key: string, pick: (key: string) => void) => Attributes}
 */
export const pickAttrs = (key, pick) => ({ type: "button", "data-pick": key, onclick: () => pick(key) });

/** @type {(appearance: Appearance, detail: Detail) => HTMLElement[]} */
function face({ art, title, note, risk, extra, isPictured }, detail) {
  const notes = [note && h("small", null, note), risk && h("small", { class: "tt-risk" }, risk), extra];
  return [
    h("span", { class: "tt-control-art" }, art),
    h(
      "span",
      { class: isPictured && detail === "pictures" ? "visually-hidden" : "tt-control-text" },
      h("b", null, title),
      detail === "notes" ? notes : spoken(description({ title: "", note, risk })),
    ),
  ];
}

/**
 * @param {Attributes} attributes From `playAttrs` or `pickAttrs`.
 * @param {Appearance} appearance
 * @param {Choice<unknown>[]} choices The choices that it plays or opens.
 * @param {number} digit Its shortcut key. Numbers from 10 up get none.
 * @param {Detail} detail
 */
export function control(attributes, appearance, choices, digit, detail) {
  const key = digit < 10 ? String(digit) : null;
  const look = { class: "tt-control", "data-tone": appearance.tone, "data-pictured": appearance.isPictured };
  return h(
    "button",
    { ...attributes, ...look, "aria-keyshortcuts": key },
    face(appearance, detail),
    hintBadge(choices),
    key && h("kbd", { "aria-hidden": true }, key),
  );
}

/** @param {string} text */
export const question = (text) => h("h2", { class: "tt-question", "data-question": true, tabindex: -1 }, text);

/**
 * A mistake's two moves, drawn like the controls that offered them.
 * @param {import("#proto/lobby").Mistake} mistake
 * @param {(details: any) => Children} artOf
 */
export function mistakeList({ played, playedDetails, chance, better, betterDetails, betterChance }, artOf) {
  /** @type {(mark: string, appearance: Appearance, hint: HTMLElement) => HTMLElement} */
  const move = (mark, appearance, hint) =>
    h("div", { class: "tt-control", "data-mark": mark }, face(appearance, "notes"), hint);
  return h(
    "div",
    { class: "tt-choices tt-mistake" },
    move("played", { art: artOf(playedDetails), title: played, note: "Played" }, badge(chance, "worse")),
    move("best", { art: artOf(betterDetails), title: better, note: "Better" }, badge(betterChance, "best")),
  );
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
