// Pans and zooms the map. The viewport scrolls natively, so touch, the wheel and the focus all move it.

import { allowsMotion } from "../widgets.js";
import { boxAround } from "./terrain.js";

/** @import { Box } from "./terrain.js" */
/** @import { Square } from "./view.js" */

/** A square's side, in pixels. Automatic zoom stays between TOUCHABLE and COMFORTABLE. */
const [SMALLEST, TOUCHABLE, COMFORTABLE, LARGEST] = [8, 34, 56, 88];
const ZOOM_STEP = 1.3;
const DRAG_PIXELS = 6;

/** @type {(value: number, low: number, high: number) => number} */
const clamped = (value, low, high) => Math.min(Math.max(value, low), high);

/**
 * Along one axis, the centre nearest to `middle` at which a viewport of `span` squares shows a range with a margin of
 * one square. If the range does not fit, its own centre.
 * @type {(middle: number, span: number, start: number, length: number) => number}
 */
const centreToShow = (middle, span, start, length) =>
  length + 2 > span ? start + length / 2 : clamped(middle, start + length + 1 - span / 2, start - 1 + span / 2);

/** @param {HTMLElement} viewport */
function dragToScroll(viewport) {
  let travelled = 0;
  viewport.addEventListener("pointerdown", () => {
    travelled = 0;
  });
  viewport.addEventListener("pointermove", (event) => {
    if (event.pointerType !== "mouse" || event.buttons !== 1) return;
    travelled += Math.hypot(event.movementX, event.movementY);
    if (travelled > DRAG_PIXELS) viewport.scrollBy(-event.movementX, -event.movementY);
  });
  // The square that was grabbed is still under the pointer when the drag ends, and must not be played.
  const ignoreAfterDrag = (/** @type {MouseEvent} */ event) => {
    if (travelled > DRAG_PIXELS && event.detail > 0) event.stopPropagation();
  };
  viewport.addEventListener("click", ignoreAfterDrag, { capture: true });
}

/**
 * @param {HTMLElement} viewport The element that scrolls.
 * @param {HTMLElement} world Its only child.
 */
export function createCamera(viewport, world) {
  let bounds = { left: 0, top: 0, width: 1, height: 1 };
  let side = TOUCHABLE;
  /** @type {number | "whole" | "auto"} */
  let zoom = "auto";
  /** @type {Square[][]} */
  let targets = [];
  let home = { x: 0, y: 0 };
  let fittedTo = "";

  /** @param {Box} map */
  const frameOf = (map) => JSON.stringify([map, viewport.clientWidth, viewport.clientHeight]);

  const middle = () => ({
    x: bounds.left + (viewport.scrollLeft + viewport.clientWidth / 2 - world.offsetLeft) / side,
    y: bounds.top + (viewport.scrollTop + viewport.clientHeight / 2 - world.offsetTop) / side,
  });

  /** @type {(point: Square, behavior: ScrollBehavior) => void} */
  function centreOn({ x, y }, behavior) {
    const left = (x - bounds.left) * side + world.offsetLeft - viewport.clientWidth / 2;
    const top = (y - bounds.top) * side + world.offsetTop - viewport.clientHeight / 2;
    viewport.scrollTo({ left, top, behavior });
  }

  /** @param {Box} next */
  function resize(next) {
    const before = middle();
    const whole = Math.floor(Math.min(viewport.clientWidth / next.width, viewport.clientHeight / next.height));
    bounds = next;
    fittedTo = frameOf(next);
    side = typeof zoom === "number" ? zoom : clamped(whole, zoom === "auto" ? TOUCHABLE : SMALLEST, COMFORTABLE);
    world.style.setProperty("--side", `${side}px`);
    for (const [name, value] of Object.entries(bounds)) world.style.setProperty(`--map-${name}`, String(value));
    centreOn(before, "instant");
  }

  /** @param {ScrollBehavior} behavior */
  function scrollToTargets(behavior) {
    let { x, y } = home;
    for (const { left, top, width, height } of targets.filter((squares) => squares.length).map(boxAround)) {
      x = centreToShow(x, viewport.clientWidth / side, left, width);
      y = centreToShow(y, viewport.clientHeight / side, top, height);
    }
    centreOn({ x, y }, behavior);
  }

  /** @param {typeof zoom} next */
  function zoomTo(next) {
    zoom = next;
    resize(bounds);
    scrollToTargets("instant");
  }

  dragToScroll(viewport);
  new ResizeObserver(() => fittedTo !== frameOf(bounds) && zoomTo(zoom)).observe(viewport);

  return {
    /**
     * Where the camera ends up depends only on these and the zoom, and not on where it was.
     * @param {Box} map
     * @param {Square} start The point to look at, if what is wanted can be seen from there.
     * @param {Square[][]} wanted What should be in sight. Where not all of it fits, the later groups win.
     */
    follow(map, start, wanted) {
      const frame = frameOf(map);
      if (frame === fittedTo && JSON.stringify([start, wanted]) === JSON.stringify([home, targets])) return;
      const isSameMap = JSON.stringify(map) === JSON.stringify(bounds);
      [home, targets] = [start, wanted];
      if (frame !== fittedTo) resize(map);
      scrollToTargets(isSameMap && allowsMotion() ? "smooth" : "instant");
    },
    /** @param {number} steps Positive to zoom in. */
    zoomBy: (steps) => zoomTo(clamped(Math.round(side * ZOOM_STEP ** steps), SMALLEST, LARGEST)),
    toggleWhole: () => zoomTo(zoom === "whole" ? "auto" : "whole"),
  };
}
