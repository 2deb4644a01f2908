// The lines and rings that are drawn over the map: paths, approaches, a selected square, a hint and a mistake.

import { h, s } from "../../dom.js";
import { squareKey, squaresFor } from "./choice-details.js";
import { placed } from "./figures.js";
import { squaresOf } from "./view.js";

/** @import { Choice } from "./choice-details.js" */
/** @import { Action, Square, View } from "./view.js" */

/**
 * @typedef {object} Mark
 * @property {"selected" | "hint" | "played" | "best"} kind
 * @property {Square[][]} places Each gets a ring.
 * @property {Square[]} path
 */

/** @type {(view: View, kind: Mark["kind"], action: Action) => Mark} */
function markOf(view, kind, action) {
  const squares = squaresFor(view, action);
  // A feat is marked on all that it reaches, and a pass on the figure that stays where it is.
  const ids = action.targets.length ? action.targets : [action.figure];
  const places = squares.length ? [squares] : ids.map((id) => squaresOf(view, id));
  return { kind, places: places.filter(({ length }) => length), path: action.path };
}

/** @type {(scene: import("../../scene.js").Scene, choices: Choice[], selected: Choice[]) => Mark[]} */
export function marksOf({ view, mistake }, choices, selected) {
  if (mistake) return [markOf(view, "played", mistake.playedDetails), markOf(view, "best", mistake.betterDetails)];
  return [
    ...choices.filter(({ isBest }) => isBest).map(({ details }) => markOf(view, "hint", details)),
    ...selected.map(({ details, path }) => ({ ...markOf(view, "selected", details), path })),
  ];
}

/** @type {(view: View, path: Square[], kind?: Mark["kind"]) => SVGElement | false} */
export function trail(view, path, kind) {
  const points = [...squaresOf(view, view.active), ...path].map(({ x, y }) => `${x + 0.5},${y + 0.5}`);
  return path.length > 0 && s("polyline", { points: points.join(" "), "data-mark": kind });
}

/** @type {(marks: Mark[]) => HTMLElement[]} */
export const rings = (marks) =>
  marks.flatMap(({ kind, places }) =>
    places.map((squares) => placed(squares, h("span", { class: "un-ring", "data-mark": kind }))),
  );

/**
 * For each enemy that one tap would walk up to and fight, an arrow on the square that the fight would be made from.
 * @type {(choices: Choice[]) => SVGElement[]}
 */
export const approachArrows = (choices) =>
  [...Map.groupBy(choices, squareKey).values()].flatMap(([{ approach, details, squares }, ...others]) => {
    const [from, [to]] = [approach?.path.at(-1), squares];
    if (!from || others.length || details.kind !== "KIND_FIGHT") return [];
    const degrees = (Math.atan2(to.y - from.y, to.x - from.x) * 180) / Math.PI;
    const transform = `translate(${from.x + 0.5} ${from.y + 0.5}) rotate(${degrees})`;
    return s("path", { class: "un-approach", d: "M-.1-.07h.34v-.14l.3 .21-.3 .21v-.14h-.34z", transform });
  });
