// All that stands or lies on the map, and can change: figures, bones, trap counters, doors and chests.

import { h, s } from "../../dom.js";
import { picture } from "../art/picture.js";
import { portrait } from "../art/portraits.js";
import { THINGS } from "../art/things.js";
import { entry, sign } from "../pieces.js";
import { capitalised, countOf, lastWord, those } from "../words.js";
import { COMPASS, figureName, isHero, lockNoun, lockWords, profileWords, squareOf } from "./glossary.js";
import { boxAround } from "./terrain.js";

/** @typedef {import("./glossary.js").View} View */
/** @typedef {import("./glossary.js").Components} Components */
/** @typedef {import("./glossary.js").Figure} Figure */
/** @typedef {import("./glossary.js").Square} Square */

/** Each side has a shape of base as well as a colour. */
const BASES = {
  UNCHARTED_ROLE_UNSPECIFIED: "",
  UNCHARTED_ROLE_HERO: "M3 24a21 21 0 1 0 42 0 21 21 0 1 0-42 0z",
  UNCHARTED_ROLE_MINION: "M15 3h18l12 12v18L33 45H15L3 33V15z",
  UNCHARTED_ROLE_BOSS: "M24 0l6 5 11 2 2 11 5 6-5 6-2 11-11 2-6 5-6-5-11-2-2-11-5-6 5-6L7 7l11-2z",
};

/**
 * @template {HTMLElement} Piece
 * @param {Square[]} squares
 * @param {Piece} element
 */
export function placed(squares, element) {
  for (const [name, value] of Object.entries(boxAround(squares))) element.style.setProperty(`--${name}`, `${value}`);
  element.classList.add("un-placed");
  return element;
}

/**
 * A figure's face with the letter by which the log knows it.
 * @type {(components: Components, id: number, kind: number) => HTMLElement}
 */
export function likeness(components, id, kind) {
  const profile = entry(components.profiles, kind);
  const mark = !isHero(profile) && h("b", { class: "un-mark", "aria-hidden": true }, components.marks[id]);
  return h("span", { class: "un-likeness" }, portrait(profile.name, !isHero(profile)), mark);
}

/** @type {(view: View, figure: Figure) => boolean} */
export const hasGone = (view, figure) =>
  (figure.done || figure.risen) &&
  figure.id !== view.active &&
  isHero(figure) !== view.overlordsTurn &&
  view.mover !== undefined;

/** @type {(components: Components, view: View, figure: Figure) => HTMLElement} */
function standing(components, view, figure) {
  const facing = lastWord(figure.facing);
  const words = those(
    `${capitalised(figureName(components, figure.id, figure.kind))} at (${squareOf(figure).x}, ${squareOf(figure).y})`,
    `facing ${facing}`,
    figure.wounds && countOf(figure.wounds, "wound"),
    profileWords({ ...entry(components.profiles, figure.kind), armour: figure.armour, move: figure.move }),
  );
  const base = s(
    "svg",
    { class: "un-base", viewBox: "0 0 48 48" },
    s("path", { d: BASES[figure.role] }),
    s("path", {
      class: "un-facing",
      d: "M24-6l10 12q-10-4-20 0z",
      transform: `rotate(${90 * COMPASS.indexOf(facing)} 24 24)`,
    }),
  );
  const piece = sign(
    `un-figure un-${lastWord(figure.role)}`,
    words.join(", "),
    base,
    likeness(components, figure.id, figure.kind),
    figure.wounds > 0 && h("b", { class: "un-wounds" }, figure.wounds),
  );
  piece.dataset.figure = String(figure.id);
  piece.classList.toggle("un-active", figure.id === view.active);
  piece.classList.toggle("un-gone", hasGone(view, figure));
  return placed([squareOf(figure)], piece);
}

/** @param {import("./glossary.js").Lock} lock */
function shut(lock) {
  const seal = { plain: THINGS.lock, ward: THINGS.ward }[lastWord(lock.kind)];
  const noun = lockNoun(lock.id);
  const isUpright = boxAround(lock.squares).height > 1;
  return placed(
    lock.squares,
    sign(
      `un-${noun}${isUpright ? " un-upright" : ""}`,
      lockWords(lock),
      noun === "chest" ? picture(THINGS.chest) : [h("i"), h("i")],
      h("span", { class: "un-seals" }, seal && picture(seal), lock.trapDice > 0 && picture(THINGS.warning)),
    ),
  );
}

/** @type {(components: Components, view: View) => HTMLElement[]} */
export const pieces = (components, view) => [
  ...view.zones
    .flatMap(({ counters }) => counters)
    .map((square) =>
      placed([square], sign("un-litter", "A face-down counter: perhaps a trap", picture(THINGS.counter))),
    ),
  ...view.bones.map((pile) =>
    placed([squareOf(pile)], sign("un-litter", `Bones ${components.marks[pile.id]}`, picture(THINGS.bones))),
  ),
  ...view.locks.map(shut),
  ...view.figures.map((figure) => standing(components, view, figure)),
];
