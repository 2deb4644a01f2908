// Small elements and functions that both boards use.

import { fill, h } from "../dom.js";
import { picture } from "./art/picture.js";

/** @import { Layer } from "./art/picture.js" */
/** @import { Children } from "../dom.js" */
/** @import { Scene } from "../scene.js" */

/**
 * A part of a board that is drawn again only when what it shows has changed, so that it keeps its focus and scroll.
 * @param {HTMLElement} element
 */
export function region(element) {
  let shown = "";
  return {
    element,
    /**
     * @param {unknown} inputs All that `draw` depends on, as plain data.
     * @param {() => Children} draw
     * @returns Whether it was drawn.
     */
    show(inputs, draw) {
      const key = JSON.stringify([inputs]);
      if (key === shown) return false;
      shown = key;
      fill(element, draw());
      return true;
    },
  };
}

/**
 * An image made of some shapes, with a text for screen readers, which a tap or the pointer shows too.
 * @param {string} className
 * @param {string} text
 * @param {...Children} shapes
 */
export const labelled = (className, text, ...shapes) =>
  h("span", { class: className, role: "img", "aria-label": text, title: text }, shapes);

/** @type {(art: Layer[], value: string | number, text: string) => HTMLElement} */
export const counter = (art, value, text) => labelled("tt-counter", text, picture(art), value);

/**
 * @template T
 * @param {number} count
 * @param {(index: number) => T} make
 */
export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** @type {(className: string, full: number, all: number, text: string) => HTMLElement} */
export const pips = (className, full, all, text) =>
  labelled(
    `tt-pips ${className}`,
    text,
    times(all, (index) => h("i", { class: index < full ? "tt-full" : null })),
  );

/**
 * Returns `list[index]`, and throws if there is no such entry.
 * @template T
 * @param {readonly T[]} list
 * @param {number} index
 */
export function entry(list, index) {
  const found = list[index];
  if (found === undefined) throw new RangeError(`The position names entry ${index} of a list of ${list.length}.`);
  return found;
}

export const allowsMotion = () => !matchMedia("(prefers-reduced-motion: reduce)").matches;

/**
 * The events to animate: those that a scene brings, unless the scene before brought the same.
 * @type {(before: Scene | undefined, scene: Scene) => Scene["events"]}
 */
export const eventsToAnimate = (before, { events }) =>
  allowsMotion() && events[0]?.number !== before?.events[0]?.number ? events : [];

/**
 * Why a seat has left the match, in the game's words, if it has.
 * @type {(scene: Scene, seat: number) => string | undefined}
 */
export const outLabel = ({ moment }, seat) => moment.out.find((out) => out.seat === seat)?.label;

/** @param {string | undefined} label From `outLabel`. */
export const outTag = (label) => label && h("span", { class: "tt-tag tt-out" }, label);

/**
 * The finished match, in the last position.
 * @param {Scene} scene
 */
export const resultOf = ({ history }) => history.at(-1)?.ended;
