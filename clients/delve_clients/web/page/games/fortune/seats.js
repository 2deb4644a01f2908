// A player's character board.

import { h } from "../../dom.js";
import { capitalised, enumName, plural } from "../../format.js";
import { CREATURES } from "../art/creatures.js";
import { picture } from "../art/picture.js";
import { portrait } from "../art/portraits.js";
import { THINGS } from "../art/things.js";
import { description, hintBadge, playAttrs, spoken } from "../choices.js";
import { counter, entry, labelled, outTag, times } from "../widgets.js";
import { smallCard } from "./cards.js";

/** @import { FortuneCharacter as Character, FortunePlayer as Player } from "#proto/fortune" */
/** @import { FortuneComponents as Components } from "#proto/fortune" */
/** @import { Layer } from "../art/picture.js" */
/** @import { Choice } from "./controls.js" */

const COMPANIONS = /** @type {const} */ ([
  ["fighters", "fighter", CREATURES.goblin],
  ["mages", "mage", CREATURES.ooze],
  ["clerics", "cleric", CREATURES.skeleton],
  ["thieves", "thief", THINGS.chest],
  ["champions", "champion", THINGS.feat],
]);

/** @type {Record<string, string>} */
const STATUSES = { STATUS_DELVING: "Delving", STATUS_STASHED: "Stashed", STATUS_FLED: "Fled" };

/**
 * A button laid over a companion or a bag, which plays its choice. Tab skips it, since the choice is listed too.
 * @param {Choice | undefined} choice
 */
const shortcut = (choice) =>
  choice &&
  h(
    "button",
    { ...playAttrs(choice), class: "fo-shortcut", tabindex: -1, title: choice.title },
    spoken(description(choice)),
    hintBadge([choice]),
  );

/**
 * The choice in which a companion, alone, does most. If it has several kinds of monster to pick from there is none,
 * since a tap would not say which is meant.
 * @type {(choices: Choice[], companion: string) => Choice | undefined}
 */
function strongestChoice(choices, companion) {
  const found = choices.filter(({ details }) => details.companions.map(enumName).join() === companion);
  if (new Set(found.map(({ details }) => details.monster)).size > 1) return undefined;
  return found.sort((a, b) => b.details.count - a.details.count)[0];
}

/** @type {(components: Components, player: Player, choices: Choice[]) => HTMLElement} */
function party({ characters, companionTexts }, player, choices) {
  const whole = entry(entry(characters, player.character).parties, player.level - 1);
  const members = COMPANIONS.flatMap(([field, name, speciality], kind) => {
    const ready = player.ready?.[field] ?? 0;
    return times(Math.max(whole[field], ready), (index) =>
      h(
        "span",
        { class: "fo-member" },
        labelled(
          index < ready ? "fo-companion" : "fo-companion fo-spent",
          `${capitalised(name)}, ${index < ready ? "ready" : "not ready"}: ${companionTexts[kind]}`,
          portrait(name),
          picture(speciality),
          h("small", null, name),
        ),
        index < ready && shortcut(strongestChoice(choices, name)),
      ),
    );
  });
  return h("div", { class: "fo-party" }, members);
}

/** @type {(className: string, title: string, art: Layer[], tokens: number, experience: number, theft?: Choice) => HTMLElement} */
const bag = (className, title, art, tokens, experience, theft) =>
  h(
    "div",
    { class: `fo-bag ${className}` },
    picture(art),
    h("small", null, title),
    h(
      "span",
      null,
      counter(THINGS.loot, tokens, plural(tokens, "token")),
      counter(THINGS.experience, experience, `${experience} experience`),
    ),
    shortcut(theft),
  );

/** @type {(player: Player, character: Character) => HTMLElement} */
function progress({ dragons, stairs, depth }, character) {
  const needed = character.stairsNeeded[depth - 1];
  const way = needed === undefined ? "" : `, of ${needed} for the next depth`;
  return h(
    "span",
    { class: "fo-progress" },
    counter(CREATURES.dragon, dragons, `${plural(dragons, "dragon")} met in this delve`),
    counter(THINGS.stairs, stairs, `${plural(stairs, "stair")} found${way}`),
  );
}

/** @type {(player: Player, character: Character) => HTMLElement} */
function nextLevel({ level }, { levelCosts, ability, parties }) {
  const cost = levelCosts[level - 1];
  const text = ability?.text ?? "";
  if (cost === undefined) return h("p", { class: "fo-ability fo-gained" }, picture(THINGS.feat), capitalised(text));
  return h("p", { class: "fo-ability" }, `Next level: ${cost} experience. At level ${parties.length}: ${text}.`);
}

/**
 * @param {Components} components
 * @param {Player} player
 * @param {{name: string, isYou: boolean, isMover: boolean, isBravest: boolean, isOver: boolean, out?: string}} seat
 * @param {Choice[]} choices Those that concern this board.
 */
export function characterBoard(components, player, { name, isYou, isMover, isBravest, isOver, out }, choices) {
  const character = entry(components.characters, player.character);
  const theft = (/** @type {boolean} */ fromSatchel) =>
    choices.find(({ details }) => details.kind === "KIND_PILFER" && details.fromSatchel === fromSatchel);
  return h(
    "article",
    {
      class: "tt-panel fo-seat",
      "data-status": isOver ? null : player.status,
      "data-mover": isMover,
      "data-you": isYou,
    },
    h(
      "header",
      null,
      portrait(character.name),
      h("h2", null, h("span", { class: "tt-name" }, name), isYou && h("span", { class: "tt-tag" }, "you")),
      h("small", null, `${character.name} · level ${player.level} · depth ${player.depth}`),
      outTag(out) ||
        (!isOver && h("span", { class: "tt-tag fo-status" }, isMover ? "To move" : STATUSES[player.status])),
    ),
    party(components, player, choices),
    h(
      "div",
      { class: "fo-bags" },
      bag("fo-pouch", "Pouch: at risk", THINGS.pouch, player.pouch, player.freshExperience, theft(false)),
      bag("fo-satchel", "Satchel: safe", THINGS.satchel, player.satchel, player.bankedExperience, theft(true)),
    ),
    h(
      "div",
      { class: "fo-display" },
      progress(player, character),
      player.display.map((card) => smallCard(components, card, player.depth)),
      isBravest && h("span", { class: "tt-tag" }, "Bravest"),
    ),
    nextLevel(player, character),
  );
}
