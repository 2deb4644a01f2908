// A card or a roll stays on the table after the moment that told of it, so a board remembers what it was shown.

/** @typedef {import("../scene.js").Scene} Scene */

export function createRecollection() {
  /** @type {Map<number, any>} */
  const events = new Map();
  let newest = -1;
  let turns = 0;

  /**
   * Returns the game's events that are known to lead up to this scene without a gap, oldest first and numbered.
   * @param {Scene} scene
   * @param {number} most
   */
  return (scene, most) => {
    for (const told of scene.events) events.set(told.number, told.event);
    // A moment without events does not say where it is in the story. It follows the last unless a viewer jumped.
    const follows = scene.view.turns === turns || scene.view.turns === turns + 1;
    newest = scene.events.at(-1)?.number ?? (follows ? newest : -1);
    turns = scene.view.turns;
    const story = [];
    for (let number = newest; events.has(number) && story.length < most; number--) {
      if (events.get(number)) story.unshift({ ...events.get(number), number });
    }
    return story;
  };
}
