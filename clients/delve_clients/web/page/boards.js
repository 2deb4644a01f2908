// Finds the board that draws a game.

import { fill, h, s } from "./dom.js";
import { percent } from "./format.js";
import * as fortune from "./games/fortune/board.js";
import * as uncharted from "./games/uncharted/board.js";

/** @import { Board } from "./scene.js" */

const BOARDS = new Map(Object.entries({ fortune, uncharted }));

/**
 * @param {import("#proto/arena").Configuration} configuration
 * @returns {Board}
 */
export function boardFor(configuration) {
  return BOARDS.get(configuration.game)?.createBoard(configuration) ?? plainBoard();
}

/** @param {string} game */
export function logoOf(game) {
  const doorway = s("path", { d: "M10 44V22a14 14 0 0 1 28 0v22z", fill: "currentColor" });
  const drawing = BOARDS.get(game)?.logo() ?? s("svg", { viewBox: "0 0 48 48" }, doorway);
  return h("span", { class: "logo", "aria-hidden": true }, drawing);
}

/** @returns {Board} */
function plainBoard() {
  const element = h("div", { class: "card stack" });
  return {
    element,
    show({ view, turn, hints, choose }) {
      const { "@type": _, ...position } = view;
      const choices = turn?.legalActions.map((action, at) => {
        const chance = hints?.get(action);
        const label = chance === undefined ? turn.labels[at] : `${turn.labels[at]} (${percent(chance)})`;
        return h("button", { type: "button", "data-action": action, onclick: () => choose(action) }, label);
      });
      fill(element, h("div", { class: "row" }, choices), h("pre", null, JSON.stringify(position, null, 2)));
    },
  };
}
