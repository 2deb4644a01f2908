// The cards, and the pictures of what is on them.

import { h } from "../../dom.js";
import { capitalised, enumName } from "../../format.js";
import { CREATURES } from "../art/creatures.js";
import { picture } from "../art/picture.js";
import { portrait } from "../art/portraits.js";
import { THINGS } from "../art/things.js";
import { entry, labelled, times } from "../widgets.js";

/** @import { FortuneCard as Card, FortuneComponents as Components, FortuneRow as Row } from "#proto/fortune" */

const ICONS = /** @type {const} */ ([
  ["goblins", "goblin", CREATURES.goblin],
  ["oozes", "ooze", CREATURES.ooze],
  ["skeletons", "skeleton", CREATURES.skeleton],
  ["loot", "loot", THINGS.loot],
  ["chests", "chest", THINGS.chest],
]);

/** @param {string} monster An enum value's name. */
export const monsterArt = (monster) => ICONS.find(([, noun]) => noun === enumName(monster))?.[2] ?? [];

/** @type {(row: Row, left?: Row) => SVGElement[]} */
const rowIcons = (row, left = row) =>
  ICONS.flatMap(([field, , art]) =>
    times(row[field], (index) =>
      picture(art, index < row[field] - left[field] ? { class: "tt-art fo-dealt-with" } : {}),
    ),
  );

/** @type {(components: Components, card: number, depth: number) => string} */
const cardText = ({ cards, cardTexts }, card, depth) =>
  entry(entry(cardTexts, card).byDepth, depth - 1) + (entry(cards, card).scroll ? "; a scroll" : "");

/** @param {Card} card */
const corner = (card) => [times(card.stairs, () => picture(THINGS.stairs)), card.scroll && picture(THINGS.scroll)];

/**
 * @param {Card} card
 * @param {number} depth The row to mark.
 * @param {Row} [left] What is still to be dealt with in that row.
 */
function cardBody(card, depth, left) {
  if (card.kind === "KIND_PILFER") {
    return h("span", { class: "fo-card-scene" }, picture(THINGS.pilfer));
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

/** @type {(components: Components, id: number, depth: number, left?: Row) => HTMLElement} */
export function cardFace(components, id, depth, left) {
  const card = entry(components.cards, id);
  return labelled(
    `fo-card fo-${enumName(card.kind)}`,
    `The card, at depth ${depth}: ${cardText(components, id, depth)}`,
    h("span", { class: "fo-card-head" }, h("b", null, enumName(card.kind)), corner(card)),
    cardBody(card, depth, left),
  );
}

export const cardBack = () => h("span", { class: "fo-card fo-back" }, picture(THINGS.torch));

/** @type {(components: Components, id: number, depth: number) => HTMLElement} */
export function smallCard(components, id, depth) {
  const card = entry(components.cards, id);
  const row = card.rows[depth - 1];
  const main = row ? rowIcons(row)[0] : picture(card.kind === "KIND_DRAGON" ? CREATURES.dragon : THINGS.pilfer);
  return labelled(
    `fo-small-card fo-${enumName(card.kind)}`,
    capitalised(cardText(components, id, depth)),
    main,
    h("span", null, corner(card)),
  );
}
