// Animates a moment's moves and attacks in order, over a map that already shows the final position.

import { h } from "../../dom.js";
import { plural } from "../../format.js";
import { placed } from "./figures.js";
import { distance, squareOf, squaresOf } from "./view.js";

/** @import { Event, Square, View } from "./view.js" */

const [STEP_MS, ATTACK_MS, LABEL_MS, MAX_TOTAL_MS] = [70, 260, 1100, 1800];

/** @type {(event: Event) => number} */
const duration = ({ kind, path }) => (kind === "KIND_ATTACK" ? ATTACK_MS : path.length * STEP_MS);

/** @type {(from: Square, to: Square, share?: number) => string} */
const offset = (from, to, share = 1) => `${100 * share * (to.x - from.x)}% ${100 * share * (to.y - from.y)}%`;

/** @type {(event: Event) => string} */
export const hitText = ({ hits }) => (hits ? plural(hits, "hit") : "Miss");

/**
 * @param {HTMLElement} layer Holds the figures.
 * @param {View} before
 * @param {View} view
 * @param {Event[]} events
 */
export function animateEvents(layer, before, view, events) {
  const whole = events.reduce((sum, event) => sum + duration(event), 0);
  const pace = Math.min(1, MAX_TOTAL_MS / whole);
  /** @type {Map<number, Square>} */
  const reached = new Map();
  const whereIs = (/** @type {number} */ id) => reached.get(id) ?? squaresOf(before, id)[0] ?? squaresOf(view, id)[0];
  const walkers = new Set();
  let delay = 0;
  for (const event of events) {
    const { kind, figure = -1, target = -1 } = event;
    const piece = layer.querySelector(`[data-figure="${figure}"]`);
    const [from, end, targetSquare] = [whereIs(figure), squaresOf(view, figure)[0], whereIs(target)];
    const timing = { delay, duration: duration(event) * pace };
    if (kind === "KIND_PLACE" || kind === "KIND_RAISE") {
      piece?.animate({ scale: [0, 1] }, { delay, duration: ATTACK_MS, fill: "backwards" });
      reached.set(figure, squareOf(event));
    } else if (kind === "KIND_MOVE" && from && end) {
      // After a viewer's jump, where the figure was last drawn is not where this walk began.
      const start = event.path.slice(0, 1).some((step) => distance(from, step) < 2) ? [from] : [];
      const translate = [...start, ...event.path].map((square) => offset(end, square));
      // The fill keeps the figure at its start until its first move begins, and in place between its moves.
      piece?.animate({ translate }, { ...timing, fill: walkers.has(figure) ? "forwards" : "both" });
      walkers.add(figure);
      reached.set(figure, squareOf(event));
    } else if (kind === "KIND_ATTACK" && targetSquare) {
      if (from) {
        const lunge = offset(from, targetSquare, 0.4 / Math.max(1, distance(from, targetSquare)));
        piece?.animate({ transform: ["none", `translate(${lunge.replace(" ", ",")})`, "none"] }, timing);
      }
      const label = placed(
        [targetSquare],
        h("b", { class: event.hits ? "un-hit-label un-hit" : "un-hit-label", "aria-hidden": true }, hitText(event)),
      );
      layer.append(label);
      const rise = { opacity: [1, 1, 1, 0], translate: ["0 0", "0 -60%"] };
      label.animate(rise, { delay: delay + timing.duration / 2, duration: LABEL_MS }).onfinish = () => label.remove();
    }
    delay += timing.duration;
  }
}
