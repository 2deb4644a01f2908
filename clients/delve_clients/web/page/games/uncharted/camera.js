// Which part of the map is in sight. The window scrolls by itself, so fingers, wheels and the focus all move it.

import { motionIsWelcome } from "../pieces.js";
import { boxAround } from "./terrain.js";

/** @typedef {import("./terrain.js").Box} Box */
/** @typedef {import("./glossary.js").Square} Square */

/** A square's side, in pixels. Unless told to, the camera never makes one too small for a finger. */
const [SMALLEST, TOUCHABLE, AMPLE, LARGEST] = [8, 34, 56, 88];
const ZOOM_STEP = 1.3;
const DRAG_PIXELS = 6;

/** @type {(value: number, low: number, high: number) => number} */
const clamped = (value, low, high) => Math.min(Math.max(value, low), high);

/**
 * The nearest middle for a window of `span` squares that shows a stretch with a square to spare, or else its middle.
 * @type {(middle: number, span: number, start: number, length: number) => number}
 */
const covering = (middle, span, start, length) =>
  length + 2 > span ? start + length / 2 : clamped(middle, start + length + 1 - span / 2, start - 1 + span / 2);

/** @param {HTMLElement} frame */
function dragToScroll(frame) {
  let travelled = 0;
  frame.addEventListener("pointerdown", () => {
    travelled = 0;
  });
  frame.addEventListener("pointermove", (event) => {
    if (event.pointerType !== "mouse" || event.buttons !== 1) return;
    travelled += Math.hypot(event.movementX, event.movementY);
    if (travelled > DRAG_PIXELS) frame.scrollBy(-event.movementX, -event.movementY);
  });
  // The square that was grabbed is still under the pointer when the drag ends, and must not be played.
  const ignoreAfterDrag = (/** @type {MouseEvent} */ event) => {
    if (travelled > DRAG_PIXELS && event.detail > 0) event.stopPropagation();
  };
  frame.addEventListener("click", ignoreAfterDrag, { capture: true });
}

/**
 * @param {HTMLElement} frame Scrolls.
 * @param {HTMLElement} world Its only child.
 */
export function createCamera(frame, world) {
  let bounds = { left: 0, top: 0, width: 1, height: 1 };
  let side = TOUCHABLE;
  /** @type {number | "whole" | "auto"} */
  let zoom = "auto";
  /** @type {Square[][]} */
  let subjects = [];

  const middle = () => ({
    x: bounds.left + (frame.scrollLeft + frame.clientWidth / 2 - world.offsetLeft) / side,
    y: bounds.top + (frame.scrollTop + frame.clientHeight / 2 - world.offsetTop) / side,
  });

  /** @type {(point: Square, behavior: ScrollBehavior) => void} */
  function centreOn({ x, y }, behavior) {
    const left = (x - bounds.left) * side + world.offsetLeft - frame.clientWidth / 2;
    const top = (y - bounds.top) * side + world.offsetTop - frame.clientHeight / 2;
    frame.scrollTo({ left, top, behavior });
  }

  /** @param {Box} next */
  function lay(next) {
    const before = middle();
    const room = frame.clientHeight - Number.parseFloat(getComputedStyle(frame).paddingTop || "0");
    const whole = Math.floor(Math.min(frame.clientWidth / next.width, room / next.height));
    bounds = next;
    side = typeof zoom === "number" ? zoom : clamped(whole, zoom === "auto" ? TOUCHABLE : SMALLEST, AMPLE);
    world.style.setProperty("--side", `${side}px`);
    for (const [name, value] of Object.entries(bounds)) world.style.setProperty(`--map-${name}`, String(value));
    centreOn(before, "instant");
  }

  /** @param {ScrollBehavior} behavior */
  function aim(behavior) {
    let { x, y } = middle();
    for (const { left, top, width, height } of subjects.filter((squares) => squares.length).map(boxAround)) {
      x = covering(x, frame.clientWidth / side, left, width);
      y = covering(y, frame.clientHeight / side, top, height);
    }
    centreOn({ x, y }, behavior);
  }

  /** @param {typeof zoom} next */
  function zoomTo(next) {
    zoom = next;
    lay(bounds);
    aim("instant");
  }

  dragToScroll(frame);
  new ResizeObserver(() => zoomTo(zoom)).observe(frame);

  return {
    /**
     * @param {Box} map
     * @param {Square[][]} wanted What should be in sight. Where not all of it fits, the later groups win.
     */
    follow(map, wanted) {
      if (JSON.stringify([map, wanted]) === JSON.stringify([bounds, subjects])) return;
      const isSameMap = JSON.stringify(map) === JSON.stringify(bounds);
      subjects = wanted;
      if (!isSameMap) lay(map);
      aim(isSameMap && motionIsWelcome() ? "smooth" : "instant");
    },
    /** @param {number} steps Inwards. */
    zoomBy: (steps) => zoomTo(clamped(Math.round(side * ZOOM_STEP ** steps), SMALLEST, LARGEST)),
    toggleWhole: () => zoomTo(zoom === "whole" ? "auto" : "whole"),
  };
}
