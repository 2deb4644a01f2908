// The latest attacks, with their dice as they fell.

import { h, s } from "../../dom.js";
import { truthy } from "../../format.js";
import { oval, picture } from "../art/picture.js";
import { THINGS } from "../art/things.js";
import { counter } from "../widgets.js";
import { hitText } from "./animation.js";
import { avatar } from "./figures.js";
import { figureName } from "./view.js";

/** @import { WatchResponse } from "#proto/arena" */
/** @import { Components, Event } from "./view.js" */

/**
 * An attack, and the event that tells what it did, if it did anything.
 * @typedef {{attack: WatchResponse, outcome: WatchResponse | undefined}} Roll
 */

/** By face: the places of its pips in a grid of three by three, in reading order. */
const PIPS = [[], [4], [2, 6], [2, 4, 6], [0, 2, 6, 8], [0, 2, 4, 6, 8], [0, 2, 3, 5, 6, 8]];
const ROLLS_SHOWN = 6;
const TUMBLE_MS = 400;

/** @type {Record<string, string>} */
const OUTCOMES = { KIND_WOUND: "wounded", KIND_BONES: "bones", KIND_DESTROY: "destroyed", KIND_OPEN: "broken" };

/** @type {(face: number, className: string) => SVGElement} */
const die = (face, className) =>
  s(
    "svg",
    { class: `un-die ${className}`, viewBox: "0 0 20 20" },
    s("rect", { width: 20, height: 20, rx: 4 }),
    s("path", { d: (PIPS[face] ?? []).map((at) => oval(5 + 5 * (at % 3), 5 + 5 * Math.floor(at / 3), 1.9)).join("") }),
  );

/** @type {(components: Components, roll: Roll) => HTMLElement} */
function rollItem(components, { attack, outcome }) {
  /** @type {Event} */
  const { figure, figureKind, target = 0, targetKind, attackRoll, defenceRoll, armour, hits } = attack.event;
  const attacker = figure !== undefined && `${figureName(components, figure, figureKind)}.`;
  const text = truthy(attacker, attack.text, outcome?.text).join(" ");
  return h(
    "li",
    { class: "un-roll" },
    h(
      "div",
      { role: "img", "aria-label": text, title: text },
      figure === undefined ? picture(THINGS.warning) : avatar(components, figure, figureKind),
      h(
        "span",
        { class: "un-dice" },
        attackRoll.map((face) => die(face, "un-attack")),
      ),
      h("b", { class: hits ? "un-hit-count un-hit" : "un-hit-count" }, hitText(attack.event)),
      target >= components.firstDoor ? picture(THINGS.lock) : avatar(components, target, targetKind),
      h(
        "span",
        { class: "un-dice" },
        defenceRoll.map((face) => die(face, "un-defence")),
        counter(THINGS.shield, armour, `armour ${armour}`),
      ),
      h("small", null, OUTCOMES[outcome?.event.kind]),
    ),
  );
}

/**
 * The latest first.
 * @type {(history: WatchResponse[]) => Roll[]}
 */
export const latestRolls = (history) =>
  [...history.entries()]
    .filter(([, { event }]) => event?.kind === "KIND_ATTACK")
    .slice(-ROLLS_SHOWN)
    .reverse()
    .map(([at, attack]) => {
      const next = history[at + 1];
      return { attack, outcome: attack.event.hits && OUTCOMES[next?.event?.kind] ? next : undefined };
    });

/** @type {(components: Components, rolls: Roll[]) => HTMLElement} */
export function diceTray(components, rolls) {
  const items = rolls.map((roll) => rollItem(components, roll));
  return items.length
    ? h("ol", null, items)
    : h("p", null, picture(THINGS.die), "The dice of each attack will fall here.");
}

/**
 * Throws the dice of the attacks that have just been made.
 * @type {(tray: HTMLElement, events: Event[]) => void}
 */
export function tumbleDice(tray, events) {
  const attacks = events.filter(({ kind }) => kind === "KIND_ATTACK").length;
  const tumble = { opacity: [0, 1], rotate: ["-220deg", "0deg"], translate: ["-1.5rem 0", "0 0"] };
  for (const thrown of tray.querySelectorAll(`.un-roll:nth-child(-n + ${attacks}) .un-die`)) {
    thrown.animate(tumble, { duration: TUMBLE_MS, easing: "ease-out" });
  }
}
