// The cards, and the pictures and words for what is on them.

import { h } from "../../dom.js";
import { enumName, listed, plural, truthy } from "../../format.js";
import { CREATURES } from "../art/creatures.js";
import { picture } from "../art/picture.js";
import { portrait } from "../art/portraits.js";
import { THINGS } from "../art/things.js";
import { labelled, times } from "../widgets.js";

/** @import { FortuneCard as Card, FortuneRow as Row } from "#proto/fortune" */

const ICONS = /** @type {const} */ ([
  ["goblins", "goblin", CREATURES.goblin],
  ["oozes", "ooze", CREATURES.ooze],
  ["skeletons", "skeleton", CREATURES.skeleton],
  ["loot", "token", THINGS.loot],
  ["chests", "chest", THINGS.chest],
]);

/** @param {string} monster An enum value's name. */
export const monsterArt = (monster) => ICONS.find(([, noun]) => noun === enumName(monster))?.[2] ?? [];

/** @param {Row} row */
const rowText = (row) =>
  listed(truthy(...ICONS.map(([field, noun]) => row[field] && plural(row[field], noun)))) || "an empty room";

/** @type {(row: Row, left?: Row) => SVGElement[]} */
const rowIcons = (row, left = row) =>
  ICONS.flatMap(([field, , art]) =>
    times(row[field], (index) =>
      picture(art, index < row[field] - left[field] ? { class: "tt-art fo-dealt-with" } : {}),
    ),
  );

/** @param {Card} card */
const extras = (card) => truthy(card.stairs && plural(card.stairs, "stair"), card.scroll && "a scroll");

/** @type {(card: Card, depth: number) => string} */
export function cardText(card, depth) {
  const row = card.rows[depth - 1];
  const other = card.kind === "KIND_DRAGON" ? `a dragon, weak to a ${enumName(card.weakness)}` : "a chance to pilfer";
  return [row ? rowText(row) : other, ...extras(card)].join("; ");
}

/** @param {Card} card */
const corner = (card) => [times(card.stairs, () => picture(THINGS.stairs)), card.scroll && picture(THINGS.scroll)];

/**
 * @param {Card} card
 * @param {number} depth The row to mark.
 * @param {Row} [left] What is still to be dealt with in that row.
 */
function cardBody(card, depth, left) {
  if (card.kind === "KIND_PILFER") {
    return h("span", { class: "fo-card-scene" }, picture(THINGS.pilfer), h("span", null, "Steal from a rival"));
  }
  if (card.kind === "KIND_DRAGON") {
    const weakness = enumName(card.weakness);
    const caption = h("span", null, portrait(weakness), `Weak to a ${weakness}`);
    return h("span", { class: "fo-card-scene" }, picture(CREATURES.dragon), caption);
  }
  return card.rows.map((row, index) => {
    const isMarked = index + 1 === depth;
    const icons = rowIcons(row, isMarked ? left : row);
    return h(
      "span",
      { class: isMarked ? "fo-row fo-marked" : "fo-row" },
      h("b", null, index + 1),
      h("span", null, icons.length ? icons : h("i", null, "empty")),
    );
  });
}

/** @type {(card: Card, depth: number, left?: Row) => HTMLElement} */
export const cardFace = (card, depth, left) =>
  labelled(
    `fo-card fo-${enumName(card.kind)}`,
    `The card, at depth ${depth}: ${cardText(card, depth)}`,
    h("span", { class: "fo-card-head" }, h("b", null, enumName(card.kind)), corner(card)),
    cardBody(card, depth, left),
  );

export const cardBack = () => h("span", { class: "fo-card fo-back" }, picture(THINGS.torch));

/** @type {(card: Card, depth: number) => HTMLElement} */
export function smallCard(card, depth) {
  const row = card.rows[depth - 1];
  const main = row ? rowIcons(row)[0] : picture(card.kind === "KIND_DRAGON" ? CREATURES.dragon : THINGS.pilfer);
  return labelled(
    `fo-small-card fo-${enumName(card.kind)}`,
    cardText(card, depth),
    main,
    h("span", null, corner(card)),
  );
}
