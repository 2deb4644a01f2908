// Keeps the events that a board has been shown, since a card or a roll stays visible after its own moment.

/** @import { Scene } from "../scene.js" */

export function createEventHistory() {
  /** @type {Map<number, any>} */
  const events = new Map();
  let newest = -1;
  let turns = 0;

  /**
   * Returns the game's events that are known to lead up to this scene without a gap, oldest first and numbered.
   * @param {Scene} scene
   * @param {number} limit
   */
  return (scene, limit) => {
    for (const sent of scene.events) events.set(sent.number, sent.event);
    // A moment with no events has no event number. Assume that it follows the last, unless the turn count jumped.
    const follows = scene.view.turns === turns || scene.view.turns === turns + 1;
    newest = scene.events.at(-1)?.number ?? (follows ? newest : -1);
    turns = scene.view.turns;
    const history = [];
    for (let number = newest; events.has(number) && history.length < limit; number--) {
      if (events.get(number)) history.unshift({ ...events.get(number), number });
    }
    return history;
  };
}
