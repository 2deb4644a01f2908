// The middle of the board: the supply, and a summary of the latest turn.

import { h } from "../../dom.js";
import { capitalised, enumName, listed, plural, truthy } from "../../format.js";
import { CREATURES } from "../art/creatures.js";
import { picture } from "../art/picture.js";
import { portrait } from "../art/portraits.js";
import { THINGS } from "../art/things.js";
import { entry, labelled, times } from "../widgets.js";
import { cardText, monsterArt } from "./cards.js";

/** @import { FortuneView as View, FortuneComponents as Components } from "#proto/fortune" */
/** @import { Layer } from "../art/picture.js" */
/** @typedef {import("#proto/fortune").FortuneEvent & {number: number}} Event */

const FEWEST_SEATS = 2;

/** @type {(tokens: number, experience: number) => string} */
export const lootText = (tokens, experience) =>
  listed(truthy(tokens && plural(tokens, "token"), experience && `${experience} experience`)) || "nothing";

/** @type {(components: Components, view: View) => HTMLElement[]} */
export function supply(components, view) {
  const all = Math.max(view.supply, entry(components.supply, view.players.length - FEWEST_SEATS));
  const coins = times(all, (index) => h("i", { class: index < view.supply ? "fo-left" : null }));
  const delve = view.phase === "PHASE_OVER" ? "Game over" : `Delve ${view.delves + 1} · deck ${view.deckSize}`;
  return [
    h("p", null, picture(THINGS.loot), h("b", null, view.supply), view.supply === 1 ? "token left" : "tokens left"),
    h("small", null, delve),
    labelled("fo-coins", `${view.supply} of ${all} tokens are left. The game ends with the last.`, coins),
  ];
}

/**
 * The events of the latest turn that has had any.
 * @param {Event[]} history
 */
export function latestTurn(history) {
  const opening = history.map(({ kind }) => kind === "KIND_DRAW" || kind === "KIND_STASH").lastIndexOf(true);
  return history.slice(Math.max(opening, 0));
}

/** @type {(event: Event, names: string[], components: Components) => [Layer[], string] | undefined} */
function eventLine(event, names, components) {
  const team = listed(event.companions.map(enumName));
  const tokens = plural(event.count, "token");
  switch (event.kind) {
    case "KIND_DRAW": {
      const isDragon = entry(components.cards, event.card).kind === "KIND_DRAGON";
      return isDragon ? [CREATURES.dragon, `${plural(event.count, "dragon")} met in this delve`] : undefined;
    }
    case "KIND_FIGHT":
      return [monsterArt(event.monster), `${team} beats ${plural(event.count, enumName(event.monster))}`];
    case "KIND_SLAY":
      return [CREATURES.dragon, `slain by ${team}`];
    case "KIND_LOOT":
      return [THINGS.loot, `+${tokens}`];
    case "KIND_OPEN":
      return [THINGS.chest, `${team} opens ${plural(event.count, "chest")}`];
    case "KIND_LEAVE_CHESTS":
      return [THINGS.chest, `leaves ${plural(event.count, "chest")} shut`];
    case "KIND_PILFER":
      return [THINGS.pilfer, `steals ${tokens} from ${names[event.victim]}`];
    case "KIND_SPARE":
      return [THINGS.pilfer, "steals nothing"];
    case "KIND_FLEE":
      return [THINGS.boot, `flees, losing ${lootText(event.count, event.experience)}`];
    case "KIND_STASH":
      return [THINGS.satchel, `keeps ${lootText(event.count, event.experience)}`];
    case "KIND_LEVEL":
      return [THINGS.experience, `reaches level ${event.count}`];
    case "KIND_DESCEND":
      return [THINGS.stairs, `descends to depth ${event.depth}`];
    case "KIND_BRAVERY":
      return [THINGS.flag, `${tokens} to ${names[event.seat]} for bravery`];
    case "KIND_ABILITY":
      return [THINGS.feat, entry(components.characters, event.character).ability?.text ?? ""];
    case "KIND_DELVE":
      return [THINGS.torch, `delve ${event.count} begins`];
    default:
      return undefined;
  }
}

/**
 * @param {Components} components
 * @param {View} view
 * @param {Event[]} events Those of the latest turn.
 * @param {string[]} names
 * @param {number | null} you
 */
export function turnSummary(components, view, events, names, you) {
  const stash = events.find(({ kind }) => kind === "KIND_STASH");
  const seat = view.card ? view.mover : (stash ?? events.find(({ kind }) => kind === "KIND_DRAW"))?.seat;
  const lines = truthy(...events.map((event) => eventLine(event, names, components)));
  const draw = events.find(({ kind }) => kind === "KIND_DRAW");
  const found = draw && capitalised(cardText(entry(components.cards, draw.card), draw.depth));
  const list = h(
    "ul",
    null,
    lines.map(([art, text]) => h("li", null, picture(art), h("span", null, capitalised(text)))),
  );
  if (seat === undefined) {
    const aim = "Draw cards for loot, and stash it before one is too much for your party. The richest wins.";
    return [h("h3", null, "Into the dungeon"), h("p", null, aim)];
  }
  const character = entry(components.characters, entry(view.players, seat).character);
  const who = h("span", { class: "tt-name" }, seat === you ? "You" : names[seat]);
  return [
    h("h3", null, portrait(character.name), who, stash && !view.card ? " stashed" : " drew"),
    h("p", null, found),
    list,
  ];
}
