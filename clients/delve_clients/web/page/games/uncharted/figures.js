// All that stands or lies on the map, and can change: figures, bones, trap counters, doors and chests.

import { h, s } from "../../dom.js";
import { capitalised, enumName, plural, truthy } from "../../format.js";
import { picture } from "../art/picture.js";
import { portrait } from "../art/portraits.js";
import { THINGS } from "../art/things.js";
import { entry, labelled } from "../widgets.js";
import { COMPASS, figureName, isHero, lockNoun, lockText, profileText, squareOf } from "./glossary.js";
import { boxAround } from "./terrain.js";

/** @import { View, Components, Figure, Square } from "./glossary.js" */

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
 * A figure's portrait, with the letter that names it in the log.
 * @type {(components: Components, id: number, kind: number) => HTMLElement}
 */
export function avatar(components, id, kind) {
  const profile = entry(components.profiles, kind);
  const mark = !isHero(profile) && h("b", { class: "un-mark", "aria-hidden": true }, components.marks[id]);
  return h("span", { class: "un-avatar" }, portrait(profile.name, !isHero(profile)), mark);
}

/** @type {(view: View, figure: Figure) => boolean} */
export const hasActed = (view, figure) =>
  (figure.done || figure.risen) &&
  figure.id !== view.active &&
  isHero(figure) !== view.overlordsTurn &&
  view.mover !== undefined;

/** @type {(components: Components, view: View, figure: Figure) => HTMLElement} */
function figurePiece(components, view, figure) {
  const facing = enumName(figure.facing);
  const text = truthy(
    `${capitalised(figureName(components, figure.id, figure.kind))} at (${squareOf(figure).x}, ${squareOf(figure).y})`,
    `facing ${facing}`,
    figure.wounds && plural(figure.wounds, "wound"),
    profileText({ ...entry(components.profiles, figure.kind), armour: figure.armour, move: figure.move }),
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
  const piece = labelled(
    `un-figure un-${enumName(figure.role)}`,
    text.join(", "),
    base,
    avatar(components, figure.id, figure.kind),
    figure.wounds > 0 && h("b", { class: "un-wounds" }, figure.wounds),
  );
  piece.dataset.figure = String(figure.id);
  piece.classList.toggle("un-active", figure.id === view.active);
  piece.classList.toggle("un-acted", hasActed(view, figure));
  return placed([squareOf(figure)], piece);
}

/** @param {import("./glossary.js").Lock} lock */
function lockPiece(lock) {
  const lockIcon = { plain: THINGS.lock, ward: THINGS.ward }[enumName(lock.kind)];
  const noun = lockNoun(lock.id);
  const isUpright = boxAround(lock.squares).height > 1;
  return placed(
    lock.squares,
    labelled(
      `un-${noun}${isUpright ? " un-upright" : ""}`,
      lockText(lock),
      noun === "chest" ? picture(THINGS.chest) : [h("i"), h("i")],
      h(
        "span",
        { class: "un-lock-icons" },
        lockIcon && picture(lockIcon),
        lock.trapDice > 0 && picture(THINGS.warning),
      ),
    ),
  );
}

/** @type {(components: Components, view: View) => HTMLElement[]} */
export const pieces = (components, view) => [
  ...view.zones
    .flatMap(({ counters }) => counters)
    .map((square) =>
      placed([square], labelled("un-marker", "A face-down counter: perhaps a trap", picture(THINGS.counter))),
    ),
  ...view.bones.map((pile) =>
    placed([squareOf(pile)], labelled("un-marker", `Bones ${components.marks[pile.id]}`, picture(THINGS.bones))),
  ),
  ...view.locks.map(lockPiece),
  ...view.figures.map((figure) => figurePiece(components, view, figure)),
];
