// The middle of the table: the supply, the card that was drawn, and what came of it.

import { h } from "../../dom.js";
import { CREATURES } from "../art/creatures.js";
import { picture } from "../art/picture.js";
import { portrait } from "../art/portraits.js";
import { THINGS } from "../art/things.js";
import { entry, sign, times } from "../pieces.js";
import { capitalised, countOf, lastWord, listed, those } from "../words.js";
import { cardWords, monsterArt } from "./cards.js";

/** @typedef {import("#proto/fortune").FortuneView} View */
/** @typedef {import("#proto/fortune").FortuneEvent & {number: number}} Event */
/** @typedef {import("#proto/fortune").FortuneComponents} Components */
/** @typedef {import("../art/picture.js").Layer} Layer */

const FEWEST_SEATS = 2;

/** @type {(tokens: number, experience: number) => string} */
export const haul = (tokens, experience) =>
  listed(those(tokens && countOf(tokens, "token"), experience && `${experience} experience`)) || "nothing";

/** @type {(components: Components, view: View) => HTMLElement[]} */
export function supply(components, view) {
  const all = Math.max(view.supply, entry(components.supply, view.players.length - FEWEST_SEATS));
  const coins = times(all, (index) => h("i", { class: index < view.supply ? "fo-left" : null }));
  const delve = view.phase === "PHASE_OVER" ? "Game over" : `Delve ${view.delves + 1} · deck ${view.deckSize}`;
  return [
    h("p", null, picture(THINGS.loot), h("b", null, view.supply), view.supply === 1 ? "token left" : "tokens left"),
    h("small", null, delve),
    sign("fo-coins", `${view.supply} of ${all} tokens are left. The game ends with the last.`, coins),
  ];
}

/**
 * The events of the latest turn that has had any.
 * @param {Event[]} story
 */
export function latestTurn(story) {
  const opening = story.map(({ kind }) => kind === "KIND_DRAW" || kind === "KIND_STASH").lastIndexOf(true);
  return story.slice(Math.max(opening, 0));
}

/** @type {(event: Event, names: string[], components: Components) => [Layer[], string] | undefined} */
function deed(event, names, components) {
  const team = listed(event.companions.map(lastWord));
  const tokens = countOf(event.count, "token");
  switch (event.kind) {
    case "KIND_DRAW": {
      const isDragon = entry(components.cards, event.card).kind === "KIND_DRAGON";
      return isDragon ? [CREATURES.dragon, `${countOf(event.count, "dragon")} met in this delve`] : undefined;
    }
    case "KIND_FIGHT":
      return [monsterArt(event.monster), `${team} beats ${countOf(event.count, lastWord(event.monster))}`];
    case "KIND_SLAY":
      return [CREATURES.dragon, `slain by ${team}`];
    case "KIND_LOOT":
      return [THINGS.loot, `+${tokens}`];
    case "KIND_OPEN":
      return [THINGS.chest, `${team} opens ${countOf(event.count, "chest")}`];
    case "KIND_LEAVE_CHESTS":
      return [THINGS.chest, `leaves ${countOf(event.count, "chest")} shut`];
    case "KIND_PILFER":
      return [THINGS.pilfer, `steals ${tokens} from ${names[event.victim]}`];
    case "KIND_SPARE":
      return [THINGS.pilfer, "steals nothing"];
    case "KIND_FLEE":
      return [THINGS.boot, `flees, losing ${haul(event.count, event.experience)}`];
    case "KIND_STASH":
      return [THINGS.satchel, `keeps ${haul(event.count, event.experience)}`];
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
export function tale(components, view, events, names, you) {
  const stash = events.find(({ kind }) => kind === "KIND_STASH");
  const seat = view.card ? view.mover : (stash ?? events.find(({ kind }) => kind === "KIND_DRAW"))?.seat;
  const deeds = those(...events.map((event) => deed(event, names, components)));
  const draw = events.find(({ kind }) => kind === "KIND_DRAW");
  const found = draw && capitalised(cardWords(entry(components.cards, draw.card), draw.depth));
  const list = h(
    "ul",
    null,
    deeds.map(([art, words]) => h("li", null, picture(art), h("span", null, capitalised(words)))),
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
