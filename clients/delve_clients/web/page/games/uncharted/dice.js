// The latest attacks, with their dice as they fell.

import { h, s } from "../../dom.js";
import { capitalised } from "../../format.js";
import { oval, picture } from "../art/picture.js";
import { THINGS } from "../art/things.js";
import { counter } from "../widgets.js";
import { hitText } from "./animation.js";
import { avatar } from "./figures.js";
import { figureName, isLock, lockNoun } from "./glossary.js";

/** @import { Components } from "./glossary.js" */
/** @typedef {import("./animation.js").Event & {number: number}} Event */

/** By face: the places of its pips in a grid of three by three, in reading order. */
const PIPS = [[], [4], [2, 6], [2, 4, 6], [0, 2, 6, 8], [0, 2, 4, 6, 8], [0, 2, 3, 5, 6, 8]];
const ROLLS_SHOWN = 6;

/** @type {(face: number, className: string) => SVGElement} */
const die = (face, className) =>
  s(
    "svg",
    { class: `un-die ${className}`, viewBox: "0 0 20 20" },
    s("rect", { width: 20, height: 20, rx: 4 }),
    s("path", { d: (PIPS[face] ?? []).map((at) => oval(5 + 5 * (at % 3), 5 + 5 * Math.floor(at / 3), 1.9)).join("") }),
  );

/** @type {(next: Event | undefined, attack: Event) => string} */
function outcomeOf(next, { target, hits }) {
  if ((next?.kind === "KIND_OPEN" ? next.target : next?.figure) !== target || !hits) return "";
  /** @type {Record<string, string>} */
  const text = { KIND_WOUND: "wounded", KIND_BONES: "bones", KIND_DESTROY: "destroyed", KIND_OPEN: "broken" };
  return text[next?.kind ?? ""] ?? "";
}

/** @type {(components: Components, attack: Event, outcome: string, isNew: boolean) => HTMLElement} */
function roll(components, attack, outcome, isNew) {
  const { figure, figureKind, target = 0, targetKind, attackRoll, defenceRoll, armour, hits } = attack;
  const attacker = figure === undefined ? "a trap" : figureName(components, figure, figureKind);
  const defender = isLock(target) ? `the ${lockNoun(target)}` : figureName(components, target, targetKind);
  const hitCount = hitText(attack);
  const text = `${capitalised(attacker)} rolls ${attackRoll.join(" ")} against ${defenceRoll.join(" ")} by ${defender}, with armour ${armour}: ${hitCount} ${outcome}`;
  return h(
    "li",
    { class: isNew ? "un-roll un-rolling" : "un-roll" },
    h(
      "div",
      { role: "img", "aria-label": text, title: text },
      figure === undefined ? picture(THINGS.warning) : avatar(components, figure, figureKind),
      h(
        "span",
        { class: "un-dice" },
        attackRoll.map((face) => die(face, "un-attack")),
      ),
      h("b", { class: hits ? "un-hit-count un-hit" : "un-hit-count" }, hitCount),
      isLock(target) ? picture(THINGS.lock) : avatar(components, target, targetKind),
      h(
        "span",
        { class: "un-dice" },
        defenceRoll.map((face) => die(face, "un-defence")),
        counter(THINGS.shield, armour, `armour ${armour}`),
      ),
      h("small", null, outcome),
    ),
  );
}

/** @type {(history: Event[]) => Event[]} */
export const latestAttacks = (history) =>
  history
    .filter(({ kind }) => kind === "KIND_ATTACK")
    .slice(-ROLLS_SHOWN)
    .reverse();

/**
 * @param {Components} components
 * @param {Event[]} history
 * @param {number} firstNew The number of the moment's first event.
 */
export function diceTray(components, history, firstNew) {
  const rolls = latestAttacks(history).map((attack) =>
    roll(components, attack, outcomeOf(history[history.indexOf(attack) + 1], attack), attack.number >= firstNew),
  );
  return rolls.length
    ? h("ol", null, rolls)
    : h("p", null, picture(THINGS.die), "The dice of each attack will fall here.");
}
