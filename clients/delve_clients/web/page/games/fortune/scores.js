// The final scores, with every player's tokens revealed.

import { h } from "../../dom.js";
import { plural } from "../../format.js";
import { picture } from "../art/picture.js";
import { portrait } from "../art/portraits.js";
import { THINGS } from "../art/things.js";
import { counter, entry, labelled, outLabel, outTag, resultOf, times } from "../widgets.js";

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
 * The seats in the order of their ranks, which puts any that left the match last.
 * @param {Components} components
 * @param {import("../../scene.js").Scene} scene
 */
export function scores(components, scene) {
  /** @type {View} */
  const view = scene.view;
  const rankOf = (/** @type {number} */ seat) => resultOf(scene)?.seats[seat].rank ?? 0;
  const rows = [...view.players.entries()]
    .sort(([a], [b]) => rankOf(a) - rankOf(b))
    .map(([seat, player]) => {
      const score = scene.history.findLast(({ event }) => event?.kind === "KIND_SCORE" && event.seat === seat);
      return h(
        "li",
        { class: "tt-panel" },
        portrait(entry(components.characters, player.character).name),
        h("p", null, h("b", { class: "tt-name" }, scene.names[seat]), outTag(outLabel(scene, seat))),
        h("strong", null, plural(player.points, "point")),
        tokenPiles(player, score?.event.experience),
      );
    });
  return [h("h2", null, "The tokens are turned over"), h("ol", null, rows), h("small", null, components.scoringText)];
}
