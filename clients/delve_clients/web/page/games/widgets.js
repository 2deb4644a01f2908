// Small elements and functions that both boards use.

import { fill, h } from "../dom.js";
import { picture } from "./art/picture.js";

/** @import { Layer } from "./art/picture.js" */
/** @import { Children } from "../dom.js" */

/**
 * A part of a board that is drawn again only when what it shows has changed, so that its animation plays once.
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
 * An image made of some shapes, with a text for its tooltip and for screen readers.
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
