// Plays a moment's walks and blows, one after another, over a map that already shows how they ended.

import { h } from "../../dom.js";
import { countOf } from "../words.js";
import { placed } from "./figures.js";
import { distance, squareOf, squaresOf } from "./glossary.js";

/** @typedef {import("./glossary.js").View} View */
/** @typedef {import("./glossary.js").Square} Square */
/** @typedef {import("#proto/uncharted").UnchartedEvent} Event */

const [STEP_MS, BLOW_MS, WORD_MS, MOST_MS] = [70, 260, 1100, 1800];

/** @type {(event: Event) => number} */
const duration = ({ kind, path }) => (kind === "KIND_ATTACK" ? BLOW_MS : path.length * STEP_MS);

/** @type {(from: Square, to: Square, share?: number) => string} */
const offset = (from, to, share = 1) => `${100 * share * (to.x - from.x)}% ${100 * share * (to.y - from.y)}%`;

/** @type {(event: Event) => string} */
export const hitWords = ({ hits }) => (hits ? countOf(hits, "hit") : "Miss");

/**
 * @param {HTMLElement} layer Holds the figures.
 * @param {View} before
 * @param {View} view
 * @param {Event[]} events
 */
export function playOut(layer, before, view, events) {
  const whole = events.reduce((sum, event) => sum + duration(event), 0);
  const pace = Math.min(1, MOST_MS / whole);
  /** @type {Map<number, Square>} */
  const reached = new Map();
  const whereIs = (/** @type {number} */ id) => reached.get(id) ?? squaresOf(before, id)[0] ?? squaresOf(view, id)[0];
  const walkers = new Set();
  let delay = 0;
  for (const event of events) {
    const { kind, figure = -1, target = -1 } = event;
    const piece = layer.querySelector(`[data-figure="${figure}"]`);
    const [from, end, aim] = [whereIs(figure), squaresOf(view, figure)[0], whereIs(target)];
    const timing = { delay, duration: duration(event) * pace };
    if (kind === "KIND_PLACE" || kind === "KIND_RAISE") {
      piece?.animate({ scale: [0, 1] }, { delay, duration: BLOW_MS, fill: "backwards" });
      reached.set(figure, squareOf(event));
    } else if (kind === "KIND_MOVE" && from && end) {
      // After a viewer's jump, where the figure was last drawn is not where this walk began.
      const start = event.path.slice(0, 1).some((step) => distance(from, step) < 2) ? [from] : [];
      const translate = [...start, ...event.path].map((square) => offset(end, square));
      // The first leg holds the figure at its start until its time comes, and each leg holds it for the next.
      piece?.animate({ translate }, { ...timing, fill: walkers.has(figure) ? "forwards" : "both" });
      walkers.add(figure);
      reached.set(figure, squareOf(event));
    } else if (kind === "KIND_ATTACK" && aim) {
      if (from) {
        const lunge = offset(from, aim, 0.4 / Math.max(1, distance(from, aim)));
        piece?.animate({ transform: ["none", `translate(${lunge.replace(" ", ",")})`, "none"] }, timing);
      }
      const word = placed(
        [aim],
        h("b", { class: event.hits ? "un-burst un-hit" : "un-burst", "aria-hidden": true }, hitWords(event)),
      );
      layer.append(word);
      const rise = { opacity: [1, 1, 1, 0], translate: ["0 0", "0 -60%"] };
      word.animate(rise, { delay: delay + timing.duration / 2, duration: WORD_MS }).onfinish = () => word.remove();
    }
    delay += timing.duration;
  }
}
