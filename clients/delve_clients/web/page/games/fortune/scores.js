// The final scores, with every player's tokens revealed.

import { h } from "../../dom.js";
import { plural } from "../../format.js";
import { picture } from "../art/picture.js";
import { portrait } from "../art/portraits.js";
import { THINGS } from "../art/things.js";
import { counter, entry, labelled, times } from "../widgets.js";

/** @import { FortuneView as View, FortunePlayer as Player, FortuneComponents as Components } from "#proto/fortune" */

const TOKENS = /** @type {const} */ ([
  ["ones", "one-coin token", THINGS.one],
  ["twos", "two-coin token", THINGS.two],
  ["threes", "three-coin token", THINGS.three],
  ["rubies", "ruby", THINGS.ruby],
  ["emeralds", "emerald", THINGS.emerald],
]);

/** @type {(player: Player, experience: number | undefined) => HTMLElement} */
function tokenPiles({ tokens }, experience) {
  const piles = TOKENS.map(([field, noun, art], order) => {
    const count = tokens?.[field] ?? 0;
    const pile = times(count, () => h("span", { "--order": order }, picture(art)));
    return count > 0 && labelled("fo-pile", plural(count, noun), pile);
  });
  const experienceCounter = experience ? counter(THINGS.experience, experience, `${experience} experience`) : null;
  return h("div", { class: "fo-piles" }, piles, experienceCounter);
}

/**
 * @param {Components} components
 * @param {View} view
 * @param {import("./play-area.js").Event[]} history
 * @param {string[]} names
 */
export function scores(components, view, history, names) {
  const richestFirst = [...view.players.entries()].sort(([, a], [, b]) => b.points - a.points);
  const rows = richestFirst.map(([seat, player]) =>
    h(
      "li",
      { class: "tt-panel" },
      portrait(entry(components.characters, player.character).name),
      h("b", { class: "tt-name" }, names[seat]),
      h("strong", null, plural(player.points, "point")),
      tokenPiles(player, history.find((event) => event.kind === "KIND_SCORE" && event.seat === seat)?.experience),
    ),
  );
  return [
    h("h3", null, "The tokens are turned over"),
    h("ol", null, rows),
    h("small", null, "Coins score their number, n gems of one kind score n\u00a0×\u00a0n, and experience scores 1."),
  ];
}
