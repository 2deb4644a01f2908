// Finds the board that draws a game.

import { h, s } from "./dom.js";
import * as fortune from "./games/fortune/board.js";
import * as generic from "./games/generic/board.js";
import * as uncharted from "./games/uncharted/board.js";

/** @import { Board } from "./scene.js" */

const BOARDS = new Map(Object.entries({ fortune, uncharted }));

/**
 * @param {import("#proto/arena").Configuration} configuration
 * @returns {Board}
 */
export function boardFor(configuration) {
  return BOARDS.get(configuration.game)?.createBoard(configuration) ?? generic.createBoard();
}

/** @param {string} game */
export function logoOf(game) {
  const doorway = s("path", { d: "M10 44V22a14 14 0 0 1 28 0v22z", fill: "currentColor" });
  const drawing = BOARDS.get(game)?.logo() ?? s("svg", { viewBox: "0 0 48 48" }, doorway);
  return h("span", { class: "logo", "aria-hidden": true }, drawing);
}
