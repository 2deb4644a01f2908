// Every picture is a stack of paths in a box of 48 by 48, inked like a comic so that it reads at any size.

import { s } from "../../dom.js";

/** @typedef {Record<string, string | number>} Layer The attributes of one path. */

export const INK = "#1c1420";
export const BONE = "#efe8d4";
export const STEEL = "#b9c5d2";
export const IRON = "#6f7b8c";
export const GOLD = "#f5c242";
export const WOOD = "#9a6234";
export const BLOOD = "#c93a32";
export const SHADE = "#1c142030";
export const SHINE = "#ffffff70";

/** @type {(fill: string, d: string) => Layer} */
export const inked = (fill, d) => ({ d, fill, stroke: INK, "stroke-width": 1.4 });

/** @type {(fill: string, d: string) => Layer} */
export const flat = (fill, d) => ({ d, fill });

/** @type {(stroke: string, width: number, d: string) => Layer} */
export const line = (stroke, width, d) => ({ d, fill: "none", stroke, "stroke-width": width });

/** @type {(colour: string, width: number, d: string) => Layer[]} */
export const rod = (colour, width, d) => [line(INK, width + 2.6, d), line(colour, width, d)];

/** @type {(layer: Layer) => Layer[]} */
export const mirrored = (layer) => [layer, { ...layer, transform: "matrix(-1 0 0 1 48 0)" }];

/** @type {(transform: string, layers: Layer[]) => Layer[]} */
export const moved = (transform, layers) =>
  layers.map((layer) => ({ ...layer, transform: `${transform} ${layer.transform ?? ""}` }));

/** @type {(x: number, y: number, rx: number, ry?: number) => string} */
export const oval = (x, y, rx, ry = rx) =>
  `M${x - rx} ${y}a${rx} ${ry} 0 1 0 ${2 * rx} 0a${rx} ${ry} 0 1 0 ${-2 * rx} 0z`;

/** @type {WeakMap<Layer[], SVGSVGElement>} */
const drawn = new WeakMap();

/**
 * A picture is decoration: whoever shows one also says in words what it means.
 * @param {Layer[]} layers
 * @param {Record<string, string | number>} [attributes]
 */
export function picture(layers, attributes = {}) {
  const original =
    drawn.get(layers) ??
    s(
      "svg",
      { class: "tt-art", viewBox: "0 0 48 48", "aria-hidden": true },
      s(
        "g",
        { "stroke-linejoin": "round", "stroke-linecap": "round" },
        layers.map((layer) => s("path", layer)),
      ),
    );
  drawn.set(layers, original);
  const copy = /** @type {SVGSVGElement} */ (original.cloneNode(true));
  for (const [name, value] of Object.entries(attributes)) copy.setAttribute(name, String(value));
  return copy;
}
