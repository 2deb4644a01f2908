import { h } from "../dom.js";

/** @typedef {{label: string, value: string, note?: string | false, isBad?: boolean}} Tile */

/**
 * A row of key figures, each in a card with its label.
 * @param {...Tile} figures
 */
export function tiles(...figures) {
  const items = figures.map(({ label, value, note, isBad }) =>
    h(
      "div",
      { class: isBad ? "card bad" : "card" },
      h("dt", null, label),
      h("dd", null, h("b", null, value), note && h("small", null, note)),
    ),
  );
  return h("dl", { class: "tiles" }, items);
}
