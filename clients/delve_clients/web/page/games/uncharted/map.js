// The map: its layers, what the camera follows, and the preview of the square under the pointer.

import { fill, h, s } from "../../dom.js";
import { allowsMotion, region } from "../widgets.js";
import { animateEvents } from "./animation.js";
import { createCamera } from "./camera.js";
import { pieces, placed } from "./figures.js";
import { isHero, squareOf, squaresOf } from "./glossary.js";
import { squareButtons } from "./square-buttons.js";
import { layoutOf, terrain } from "./terrain.js";

/** @import { View, Square } from "./glossary.js" */
/** @import { Choice } from "./choice-details.js" */
/** @import { Event } from "./animation.js" */

/** @type {(squares: Square[]) => SVGElement} */
const trail = (squares) => s("polyline", { points: squares.map(({ x, y }) => `${x + 0.5},${y + 0.5}`).join(" ") });

/** @type {(events: Event[]) => HTMLElement[]} */
const footprints = (events) =>
  events.flatMap(({ path }) => path).map((square) => placed([square], h("span", { class: "un-footprint" })));

/**
 * What should be in sight, the most important last.
 * @type {(view: View, events: Event[], choices: Choice[]) => Square[][]}
 */
function cameraTargets(view, events, choices) {
  const party = view.figures.filter(isHero).map(squareOf);
  const actions = events.filter(({ kind }) => ["KIND_MOVE", "KIND_ATTACK", "KIND_PLACE", "KIND_RAISE"].includes(kind));
  const involved = actions.flatMap(({ figure = -1, target = -1 }) => [
    ...squaresOf(view, figure),
    ...squaresOf(view, target),
  ]);
  const choosable = choices.flatMap(({ squares }) => squares);
  const newest = view.zones.at(-1);
  if (view.resume !== "UNCHARTED_PHASE_UNSPECIFIED" && newest?.corner) {
    const { corner, width, terrain: grid } = newest;
    return [party, [corner, { x: corner.x + width - 1, y: corner.y + grid.length / width - 1 }]];
  }
  const active = squaresOf(view, view.active ?? -1);
  if (active.length) return [involved, choosable, active];
  // If the figures to choose from are far apart, the middle between them may be bare rock.
  return choosable.length
    ? [involved, choosable, choosable.slice(0, 1)]
    : [involved.length ? involved : party, involved.slice(-1)];
}

/**
 * @param {import("./glossary.js").Components} components
 * @param {(key: string) => void} pick
 */
export function createMap(components, pick) {
  const ground = region(h("div", { class: "un-ground" }));
  const [pieceLayer, choiceLayer] = [region(h("div")), region(h("div", { "data-controls": true }))];
  const trails = s("svg", { class: "un-trails", "aria-hidden": true });
  const world = h("div", { class: "un-world" }, ground.element, trails, pieceLayer.element, choiceLayer.element);
  const viewport = h("div", { class: "un-viewport", role: "group", "aria-label": "The map", tabindex: 0 }, world);
  const caption = h("p", { class: "un-caption", "aria-hidden": true });
  const camera = createCamera(viewport, world);
  /** @type {(text: string, drawing: string, onclick: () => void) => HTMLElement} */
  const tool = (text, drawing, onclick) =>
    h(
      "button",
      { type: "button", "aria-label": text, title: text, onclick },
      s("svg", { viewBox: "0 0 16 16", "aria-hidden": true }, s("path", { d: drawing })),
    );
  const tools = h(
    "div",
    { class: "un-tools" },
    tool("Zoom out", "M3 8h10", () => camera.zoomBy(-1)),
    tool("Zoom in", "M3 8h10M8 3v10", () => camera.zoomBy(1)),
    tool("Show the whole map, or go back", "M2 6V2h4M10 2h4v4M14 10v4h-4M6 14H2v-4", camera.toggleWhole),
  );
  /** @type {View | undefined} */
  let shown;

  /**
   * @param {View} view
   * @param {Event[]} events The events of this moment.
   * @param {Choice[]} choices
   * @param {boolean} isNarrowed
   */
  function show(view, events, choices, isNarrowed) {
    const layout = layoutOf(view);
    const { left, top, width, height } = layout.bounds;
    const active = squaresOf(view, view.active ?? -1);
    /** @type {(text: string, path: Square[]) => void} */
    const preview = (text, path) => {
      caption.textContent = text;
      fill(trails, path.length > 0 && trail([...active, ...path]));
    };
    trails.setAttribute("viewBox", `${left} ${top} ${width} ${height}`);
    const zoneKeys = view.zones.map(({ card, corner, terrain: grid }) => [card, corner, grid]);
    ground.show(zoneKeys, () => terrain(components, view, layout));
    const isNew = pieceLayer.show(view, () => [footprints(events), pieces(components, view)]);
    if (isNew && shown && shown.turns <= view.turns && allowsMotion()) {
      animateEvents(pieceLayer.element, shown, view, events);
    }
    choiceLayer.show([view, choices, isNarrowed], () => {
      preview("", []);
      return squareButtons(choices, { isNarrowed, home: active[0] ?? { x: left, y: top }, pick, preview });
    });
    camera.follow(layout.bounds, cameraTargets(view, events, choices));
    shown = view;
  }

  return { element: h("div", { class: "un-map" }, viewport, caption, tools), show };
}
