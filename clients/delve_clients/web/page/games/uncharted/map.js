// The map: its layers, what the camera follows, and the preview of the spot under the pointer.

import { fill, h, s } from "../../dom.js";
import { motionIsWelcome, region } from "../pieces.js";
import { createCamera } from "./camera.js";
import { pieces, placed } from "./figures.js";
import { isHero, squareOf, squaresOf } from "./glossary.js";
import { playOut } from "./motion.js";
import { spots } from "./spots.js";
import { survey, terrain } from "./terrain.js";

/** @typedef {import("./glossary.js").View} View */
/** @typedef {import("./glossary.js").Square} Square */
/** @typedef {import("./offers.js").Offer} Offer */
/** @typedef {import("./motion.js").Event} Event */

/** @type {(squares: Square[]) => SVGElement} */
const trail = (squares) => s("polyline", { points: squares.map(({ x, y }) => `${x + 0.5},${y + 0.5}`).join(" ") });

/** @type {(events: Event[]) => HTMLElement[]} */
const footprints = (events) =>
  events.flatMap(({ path }) => path).map((square) => placed([square], h("span", { class: "un-footprint" })));

/**
 * What should be in sight, the most pressing last.
 * @type {(view: View, events: Event[], offers: Offer[]) => Square[][]}
 */
function subjects(view, events, offers) {
  const party = view.figures.filter(isHero).map(squareOf);
  const deeds = events.filter(({ kind }) => ["KIND_MOVE", "KIND_ATTACK", "KIND_PLACE", "KIND_RAISE"].includes(kind));
  const busy = deeds.flatMap(({ figure = -1, target = -1 }) => [
    ...squaresOf(view, figure),
    ...squaresOf(view, target),
  ]);
  const choosable = offers.flatMap(({ squares }) => squares);
  const newest = view.zones.at(-1);
  if (view.resume !== "UNCHARTED_PHASE_UNSPECIFIED" && newest?.corner) {
    const { corner, width, terrain: grid } = newest;
    return [party, [corner, { x: corner.x + width - 1, y: corner.y + grid.length / width - 1 }]];
  }
  const active = squaresOf(view, view.active ?? -1);
  if (active.length) return [busy, choosable, active];
  // If the figures to choose from are far apart, the middle between them may be bare rock.
  return choosable.length ? [busy, choosable, choosable.slice(0, 1)] : [busy.length ? busy : party, busy.slice(-1)];
}

/**
 * @param {import("./glossary.js").Components} components
 * @param {(key: string) => void} pick
 */
export function createMap(components, pick) {
  const ground = region(h("div", { class: "un-ground" }));
  const [standing, choosing] = [region(h("div")), region(h("div", { "data-controls": true }))];
  const trails = s("svg", { class: "un-trails", "aria-hidden": true });
  const world = h("div", { class: "un-world" }, ground.element, trails, standing.element, choosing.element);
  const frame = h("div", { class: "un-frame", role: "group", "aria-label": "The map", tabindex: 0 }, world);
  const caption = h("p", { class: "un-caption", "aria-hidden": true });
  const camera = createCamera(frame, world);
  /** @type {(words: string, drawing: string, onclick: () => void) => HTMLElement} */
  const tool = (words, drawing, onclick) =>
    h(
      "button",
      { type: "button", "aria-label": words, title: words, onclick },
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
   * @param {Event[]} events The moment's.
   * @param {Offer[]} offers
   * @param {boolean} isNarrowed
   */
  function show(view, events, offers, isNarrowed) {
    const surveyed = survey(view);
    const { left, top, width, height } = surveyed.bounds;
    const active = squaresOf(view, view.active ?? -1);
    /** @type {(words: string, path: Square[]) => void} */
    const preview = (words, path) => {
      caption.textContent = words;
      fill(trails, path.length > 0 && trail([...active, ...path]));
    };
    trails.setAttribute("viewBox", `${left} ${top} ${width} ${height}`);
    const lie = view.zones.map(({ card, corner, terrain: grid }) => [card, corner, grid]);
    ground.show(lie, () => terrain(components, view, surveyed));
    const isNew = standing.show(view, () => [footprints(events), pieces(components, view)]);
    if (isNew && shown && shown.turns <= view.turns && motionIsWelcome()) {
      playOut(standing.element, shown, view, events);
    }
    choosing.show([view, offers, isNarrowed], () => {
      preview("", []);
      return spots(offers, { isNarrowed, home: active[0] ?? { x: left, y: top }, pick, preview });
    });
    camera.follow(surveyed.bounds, subjects(view, events, offers));
    shown = view;
  }

  return { element: h("div", { class: "un-map" }, frame, caption, tools), show };
}
