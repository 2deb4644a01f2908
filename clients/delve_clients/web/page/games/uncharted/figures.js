// All that stands or lies on the map, and can change: figures, bones, trap counters, doors and chests.

import { h, s } from "../../dom.js";
import { enumName, plural, truthy } from "../../format.js";
import { picture } from "../art/picture.js";
import { portrait } from "../art/portraits.js";
import { THINGS } from "../art/things.js";
import { entry, labelled, outLabel } from "../widgets.js";
import { boxAround } from "./terrain.js";
import { COMPASS, figureName, isHero, squareOf } from "./view.js";

/** @import { View, Components, Figure, Square } from "./view.js" */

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

/** @type {(components: Components, view: View, figure: Figure, out: string | undefined) => HTMLElement} */
function figurePiece(components, view, figure, out) {
  const facing = enumName(figure.facing);
  const text = truthy(
    figureName(components, figure.id, figure.kind),
    `facing ${facing}`,
    figure.wounds && plural(figure.wounds, "wound"),
    figure.boxedIn && "boxed in",
    out?.toLowerCase(),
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
    `${text.join(", ")}: ${entry(components.profiles, figure.kind).text}`,
    base,
    avatar(components, figure.id, figure.kind),
    figure.wounds > 0 && h("b", { class: "un-wounds" }, figure.wounds),
    figure.boxedIn && picture(THINGS.lock, { class: "tt-art un-boxed-in" }),
    out && picture(THINGS.flag, { class: "tt-art un-out" }),
  );
  piece.dataset.figure = String(figure.id);
  piece.classList.toggle("un-active", figure.id === view.active);
  piece.classList.toggle("un-acted", hasActed(view, figure));
  return placed([squareOf(figure)], piece);
}

/** @type {(components: Components, lock: import("#proto/uncharted").UnchartedLock) => HTMLElement} */
function lockPiece(components, lock) {
  const lockIcon = { plain: THINGS.lock, ward: THINGS.ward }[enumName(lock.kind)];
  const noun = lock.id >= components.firstChest ? "chest" : "door";
  const card = lock.card === undefined ? undefined : entry(components.eventCards, lock.card);
  const isUpright = boxAround(lock.squares).height > 1;
  return placed(
    lock.squares,
    labelled(
      `un-${noun}${isUpright ? " un-upright" : ""}`,
      truthy(`A ${noun}`, card?.lockText, lock.trapDice && card?.trapText).join(", "),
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

/**
 * @param {Components} components
 * @param {import("../../scene.js").Scene} scene
 */
export function pieces(components, scene) {
  /** @type {View} */
  const view = scene.view;
  const outOf = (/** @type {Figure} */ figure) =>
    isHero(figure) ? outLabel(scene, figure.id % components.heroSeats) : undefined;
  return [
    ...view.zones
      .flatMap(({ counters }) => counters)
      .map((square) => placed([square], labelled("un-marker", "A face-down trap counter", picture(THINGS.counter)))),
    ...view.bones.map((pile) => placed([squareOf(pile)], labelled("un-marker", "Bones", picture(THINGS.bones)))),
    ...view.locks.map((lock) => lockPiece(components, lock)),
    ...view.figures.map((figure) => figurePiece(components, view, figure, outOf(figure))),
  ];
}
