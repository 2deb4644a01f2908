// The middle of the board: the supply, and a summary of the latest turn.

import { h } from "../../dom.js";
import { CREATURES } from "../art/creatures.js";
import { picture } from "../art/picture.js";
import { portrait } from "../art/portraits.js";
import { THINGS } from "../art/things.js";
import { entry, labelled, times } from "../widgets.js";
import { monsterArt } from "./cards.js";

/** @import { WatchResponse } from "#proto/arena" */
/** @import { FortuneView as View, FortuneComponents as Components } from "#proto/fortune" */

const FEWEST_SEATS = 2;

/** @type {Record<string, import("../art/picture.js").Layer[]>} */
const EVENT_ART = {
  KIND_DRAW: THINGS.card,
  KIND_SCROLL: THINGS.scroll,
  KIND_SLAY: CREATURES.dragon,
  KIND_LOOT: THINGS.loot,
  KIND_OPEN: THINGS.chest,
  KIND_LEAVE_CHESTS: THINGS.chest,
  KIND_PILFER: THINGS.pilfer,
  KIND_SPARE: THINGS.pilfer,
  KIND_FLEE: THINGS.boot,
  KIND_STASH: THINGS.satchel,
  KIND_LEVEL: THINGS.experience,
  KIND_DESCEND: THINGS.stairs,
  KIND_STAY: THINGS.stairs,
  KIND_BRAVERY: THINGS.flag,
  KIND_ABILITY: THINGS.feat,
};

/** @type {(components: Components, view: View) => HTMLElement[]} */
export function supply(components, view) {
  const all = Math.max(view.supply, entry(components.supply, view.players.length - FEWEST_SEATS));
  const coins = times(all, (index) => h("i", { class: index < view.supply ? "fo-left" : null }));
  const delve = view.phase === "PHASE_OVER" ? "Game over" : `Delve ${view.delves + 1} · deck ${view.deckSize}`;
  return [
    h("p", null, picture(THINGS.loot), h("b", null, view.supply), view.supply === 1 ? "token left" : "tokens left"),
    h("small", null, delve),
    labelled("fo-coins", `${view.supply} of ${all} tokens are left`, coins),
  ];
}

/** @param {WatchResponse | undefined} sent */
const opensTurn = (sent) => ["KIND_DRAW", "KIND_STASH"].includes(sent?.event?.kind);

/**
 * The game's events of the latest turn that has had any, or else of the set-up.
 * @param {WatchResponse[]} history
 */
export const latestTurn = (history) =>
  history.slice(Math.max(history.findLastIndex(opensTurn), 0)).filter(({ event }) => event);

/**
 * @param {Components} components
 * @param {import("../../scene.js").Scene} scene
 * @param {WatchResponse[]} told The events of the latest turn.
 */
export function turnSummary(components, { view, names, seat: you }, told) {
  const lines = told.map(({ event, text }) => {
    const art = event.kind === "KIND_FIGHT" ? monsterArt(event.monster) : (EVENT_ART[event.kind] ?? THINGS.torch);
    return h("li", null, picture(art), h("span", null, text));
  });
  const list = h("div", { role: "group", "aria-label": "The latest turn", tabindex: 0 }, h("ul", null, lines));
  if (!opensTurn(told[0])) return [h("h2", null, "Into the dungeon"), list];
  const { seat } = told[0].event;
  const character = entry(components.characters, view.players[seat].character);
  const who = h("span", { class: "tt-name" }, seat === you ? "You" : names[seat]);
  return [h("h2", null, portrait(character.name), who), list];
}
