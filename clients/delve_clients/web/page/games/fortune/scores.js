// The end: everybody's tokens, turned over.

import { h } from "../../dom.js";
import { picture } from "../art/picture.js";
import { portrait } from "../art/portraits.js";
import { THINGS } from "../art/things.js";
import { entry, sign, tally, times } from "../pieces.js";
import { countOf } from "../words.js";

/** @typedef {import("#proto/fortune").FortuneView} View */
/** @typedef {import("#proto/fortune").FortunePlayer} Player */
/** @typedef {import("#proto/fortune").FortuneComponents} Components */

const TOKENS = /** @type {const} */ ([
  ["ones", "one-coin token", THINGS.one],
  ["twos", "two-coin token", THINGS.two],
  ["threes", "three-coin token", THINGS.three],
  ["rubies", "ruby", THINGS.ruby],
  ["emeralds", "emerald", THINGS.emerald],
]);

/** @type {(player: Player, experience: number | undefined) => HTMLElement} */
function hoard({ tokens }, experience) {
  const heaps = TOKENS.map(([field, noun, art], order) => {
    const count = tokens?.[field] ?? 0;
    const heap = times(count, () => h("span", { "--order": order }, picture(art)));
    return count > 0 && sign("fo-heap", countOf(count, noun), heap);
  });
  const learned = experience ? tally(THINGS.experience, experience, `${experience} experience`) : null;
  return h("div", { class: "fo-hoard" }, heaps, learned);
}

/**
 * @param {Components} components
 * @param {View} view
 * @param {import("./stage.js").Event[]} story
 * @param {string[]} names
 */
export function scores(components, view, story, names) {
  const richestFirst = [...view.players.entries()].sort(([, a], [, b]) => b.points - a.points);
  const rows = richestFirst.map(([seat, player]) =>
    h(
      "li",
      { class: "tt-panel" },
      portrait(entry(components.characters, player.character).name),
      h("b", { class: "tt-name" }, names[seat]),
      h("strong", null, countOf(player.points, "point")),
      hoard(player, story.find((event) => event.kind === "KIND_SCORE" && event.seat === seat)?.experience),
    ),
  );
  return [
    h("h3", null, "The tokens are turned over"),
    h("ol", null, rows),
    h("small", null, "Coins score their number, n gems of one kind score n\u00a0×\u00a0n, and experience scores 1."),
  ];
}
