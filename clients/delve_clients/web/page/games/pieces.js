// Small parts that both boards are made of.

import { fill, h } from "../dom.js";
import { picture } from "./art/picture.js";

/** @typedef {import("./art/picture.js").Layer} Layer */
/** @typedef {import("../dom.js").Children} Children */

/**
 * A part of a board that is drawn again only when what it shows has changed, so that its motion plays once.
 * @param {HTMLElement} element
 */
export function region(element) {
  let shown = "";
  return {
    element,
    /**
     * @param {unknown} facts All that `draw` depends on, as plain data.
     * @param {() => Children} draw
     * @returns Whether it was drawn.
     */
    show(facts, draw) {
      const key = JSON.stringify([facts]);
      if (key === shown) return false;
      shown = key;
      fill(element, draw());
      return true;
    },
  };
}

/**
 * Shapes that stand for some words.
 * @param {string} className
 * @param {string} words
 * @param {...Children} shapes
 */
export const sign = (className, words, ...shapes) =>
  h("span", { class: className, role: "img", "aria-label": words, title: words }, shapes);

/** @type {(art: Layer[], value: string | number, words: string) => HTMLElement} */
export const tally = (art, value, words) => sign("tt-tally", words, picture(art), value);

/**
 * @template T
 * @param {number} count
 * @param {(index: number) => T} make
 */
export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** @type {(className: string, full: number, all: number, words: string) => HTMLElement} */
export const pips = (className, full, all, words) =>
  sign(
    `tt-pips ${className}`,
    words,
    times(all, (index) => h("i", { class: index < full ? "tt-full" : null })),
  );

/**
 * An entry that the server's message is known to have.
 * @template T
 * @param {readonly T[]} list
 * @param {number} index
 */
export function entry(list, index) {
  const found = list[index];
  if (found === undefined) throw new RangeError(`The position names entry ${index} of a list of ${list.length}.`);
  return found;
}

export const motionIsWelcome = () => !matchMedia("(prefers-reduced-motion: reduce)").matches;
