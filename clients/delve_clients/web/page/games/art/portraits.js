// Finds a face for a name. Component files are the user's, so any name must get one.

import { h } from "../../dom.js";
import { CREATURES } from "./creatures.js";
import { PEOPLE } from "./people.js";
import { picture } from "./picture.js";

/** @import { Layer } from "./picture.js" */

const { raider, barrow, ...foes } = CREATURES;
const { robber, witch, necromancer, ...friends } = PEOPLE;

/** @type {Map<string, Layer[]>} */
const FRIENDS = new Map(Object.entries(friends));
/** @type {Map<string, Layer[]>} */
const FOES = new Map(Object.entries({ ...foes, robber, witch, necromancer, goblin: raider, knight: barrow }));

/**
 * @param {string} name
 * @param {boolean} [isFoe]
 */
export function portrait(name, isFoe = false) {
  const faces = isFoe ? FOES : FRIENDS;
  const lastKnownWord = name
    .toLowerCase()
    .split(/\W+/)
    .reverse()
    .find((word) => faces.has(word));
  const sum = [...name].reduce((total, letter) => total + letter.charCodeAt(0), 0);
  const layers = faces.get(lastKnownWord ?? "") ?? [...faces.values()][sum % faces.size] ?? [];
  return h("span", { class: isFoe ? "tt-portrait tt-foe" : "tt-portrait" }, picture(layers));
}
