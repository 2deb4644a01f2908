// The map: its layers, what the camera follows, and the preview of the square under the pointer.

import { fill, h, s } from "../../dom.js";
import { region } from "../widgets.js";
import { animateEvents } from "./animation.js";
import { createCamera } from "./camera.js";
import { pieces, placed } from "./figures.js";
import { approachArrows, marksOf, rings, trail } from "./marks.js";
import { squareButtons } from "./square-buttons.js";
import { boxAround, layoutOf, terrain } from "./terrain.js";
import { distance, isHero, isStocking, latestTurn, squareOf, squaresOf } from "./view.js";

/** @import { Choice } from "./choice-details.js" */
/** @import { Event, Square, View } from "./view.js" */

/** @type {(square: Square) => HTMLElement} */
const footprint = (square) => placed([square], h("span", { class: "un-footprint" }));

/**
 * The two opposite corners of a zone.
 * @type {(zone: import("#proto/uncharted").UnchartedZone) => Square[]}
 */
const cornersOf = ({ corner = { x: 0, y: 0 }, width, terrain: grid }) => [
  corner,
  { x: corner.x + width - 1, y: corner.y + grid.length / width - 1 },
];

/**
 * What should be in sight, the most important last.
 * @type {(view: View, events: Event[], choices: Choice[]) => Square[][]}
 */
function cameraTargets(view, events, choices) {
  const party = view.figures.filter(isHero).map(squareOf);
  if (isStocking(view)) return [party, view.zones.slice(-1).flatMap(cornersOf)];
  const actions = events.filter(({ kind }) => ["KIND_MOVE", "KIND_ATTACK", "KIND_PLACE", "KIND_RAISE"].includes(kind));
  const involved = actions.flatMap(({ figure, target }) => [...squaresOf(view, figure), ...squaresOf(view, target)]);
  const choosable = choices.flatMap(({ squares }) => squares);
  const active = squaresOf(view, view.active);
  if (active.length) return [involved, choosable, active];
  // If the figures to choose from are far apart, the middle between them may be bare rock.
  return choosable.length
    ? [involved, choosable, choosable.slice(0, 1)]
    : [involved.length ? involved : party, involved.slice(-1)];
}

/**
 * The middle of the zone nearest to a square. The camera starts there, and so stays still while play is in one zone.
 * @type {(view: View, square: Square) => Square}
 */
function nearestMiddle(view, square) {
  const middles = view.zones
    .map((zone) => boxAround(cornersOf(zone)))
    .map(({ left, top, width, height }) => ({ x: left + width / 2, y: top + height / 2 }));
  return middles.sort((a, b) => distance(a, square) - distance(b, square))[0];
}

/**
 * @param {import("./view.js").Components} components
 * @param {(key: string) => void} pick
 */
export function createMap(components, pick) {
  const ground = region(h("div", { class: "un-ground" }));
  const [pieceLayer, choiceLayer] = [region(h("div")), region(h("div", { "data-controls": true }))];
  const [ringLayer, lines, hovered] = [h("div"), s("g"), s("g")];
  const trails = s("svg", { class: "un-trails", "aria-hidden": true }, lines, hovered);
  const layers = [ground.element, pieceLayer.element, choiceLayer.element, trails, ringLayer];
  const world = h("div", { class: "un-world" }, layers);
  const viewport = h("div", { class: "un-viewport", role: "group", "aria-label": "The map", tabindex: 0 }, world);
  const caption = h("p", { class: "un-caption", "aria-hidden": true });
  const camera = createCamera(viewport, world);
  /** @type {(text: string, drawing: string, onclick: () => void) => HTMLElement} */
  const tool = (text, drawing, onclick) =>
    h(
      "button",
      { type: "button", "aria-label": text, title: text, "data-repeatable": true, onclick },
      s("svg", { viewBox: "0 0 16 16", "aria-hidden": true }, s("path", { d: drawing })),
    );
  const tools = h(
    "div",
    { class: "un-tools" },
    tool("Zoom out", "M3 8h10", () => camera.zoomBy(-1)),
    tool("Zoom in", "M3 8h10M8 3v10", () => camera.zoomBy(1)),
    tool("Show the whole map, or go back", "M2 6V2h4M10 2h4v4M14 10v4h-4M6 14H2v-4", camera.toggleWhole),
  );

  /**
   * @param {import("../../scene.js").Scene} scene
   * @param {object} turn
   * @param {Choice[]} turn.choices
   * @param {Choice[]} turn.selected Those of the square that has been picked, if one has.
   * @param {boolean} turn.isNarrowed Whether a spell, a treasure or a card has been picked.
   */
  function show(scene, { choices, selected, isNarrowed }) {
    /** @type {View} */
    const view = scene.view;
    const layout = layoutOf(view);
    const { left, top, width, height } = layout.bounds;
    const events = latestTurn(scene.history);
    const [home = { x: left, y: top }] = squaresOf(view, view.active);
    /** @type {(text: string, path: Square[]) => void} */
    const preview = (text, path) => {
      caption.textContent = text;
      fill(hovered, trail(view, path));
    };
    trails.setAttribute("viewBox", `${left} ${top} ${width} ${height}`);
    const zoneKeys = view.zones.map(({ card, corner, terrain: grid }) => [card, corner, grid]);
    ground.show(zoneKeys, () => terrain(components, view, layout));
    const walked = events.flatMap(({ path }) => path);
    pieceLayer.show([view, walked, scene.moment.out], () => [walked.map(footprint), pieces(components, scene)]);
    choiceLayer.show([view, choices, isNarrowed], () => {
      preview("", []);
      return squareButtons(choices, { isNarrowed, home, pick, preview });
    });
    const marks = marksOf(scene, choices, selected);
    fill(ringLayer, rings(marks));
    fill(
      lines,
      marks.map(({ path, kind }) => trail(view, path, kind)),
      approachArrows(choices),
    );
    const marked = marks.flatMap(({ kind, places }) => (kind === "selected" ? [] : places.flat()));
    const targets = [...cameraTargets(view, events, choices), marked];
    camera.follow(layout.bounds, nearestMiddle(view, targets.flat().at(-1) ?? home), targets);
  }

  return {
    element: h("div", { class: "un-map" }, viewport, caption, tools),
    show,
    /** @type {(before: View, view: View, events: Event[]) => void} */
    animate: (before, view, events) => animateEvents(pieceLayer.element, before, view, events),
  };
}
