// Looks things up in a view: what an id stands for, and where it is.

import { capitalised } from "../../format.js";
import { entry } from "../widgets.js";

/** @typedef {import("#proto/uncharted").UnchartedView} View */
/** @typedef {import("#proto/uncharted").UnchartedComponents} Components */
/** @typedef {import("#proto/uncharted").UnchartedFigure} Figure */
/** @typedef {import("#proto/uncharted").UnchartedSquare} Square */
/** @typedef {import("#proto/uncharted").UnchartedAction} Action */
/** @typedef {import("#proto/uncharted").UnchartedEvent} Event */

/** Clockwise. */
export const COMPASS = ["north", "east", "south", "west"];

/** @type {(who: {role: string}) => boolean} */
export const isHero = ({ role }) => role === "UNCHARTED_ROLE_HERO";

/** @type {(thing: {square?: Square}) => Square} */
export const squareOf = ({ square }) => square ?? { x: 0, y: 0 };

/** @type {(a: Square, b: Square) => number} */
export const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

/** @type {(view: View, id: number | undefined) => Figure | undefined} */
export const figureOf = (view, id) => view.figures.find((figure) => figure.id === id);

/** @type {(components: Components, id: number, kind: number) => string} */
export function figureName(components, id, kind) {
  const profile = entry(components.profiles, kind);
  return capitalised(isHero(profile) ? profile.name : `${profile.name} ${components.marks[id]}`);
}

/**
 * Where a figure, a pile of bones or a lock is. An id that is not on the map has no squares.
 * @type {(view: View, id: number | undefined) => Square[]}
 */
export function squaresOf(view, id) {
  const piece = figureOf(view, id) ?? view.bones.find((pile) => pile.id === id);
  return piece ? [squareOf(piece)] : (view.locks.find((lock) => lock.id === id)?.squares ?? []);
}

/** @type {(view: View) => boolean} */
export const isStocking = ({ resume }) => resume !== "UNCHARTED_PHASE_UNSPECIFIED";

/**
 * The game's events since the latest figure began its turn, or was raised.
 * @type {(history: import("#proto/arena").WatchResponse[]) => Event[]}
 */
export function latestTurn(history) {
  const start = history.findLastIndex(({ event }) => ["KIND_TURN", "KIND_RAISE"].includes(event?.kind));
  return history.slice(Math.max(start, 0)).flatMap(({ event }) => event ?? []);
}
