// The interface between the page and a game's board.

/**
 * @typedef {object} Scene
 * @property {any} view The position, as the game's view message.
 * @property {import("#proto/arena").WatchResponse[]} events The events since the moment before.
 * @property {string[]} names By seat.
 * @property {number | null} seat The viewer's, or null for a spectator.
 * @property {import("#proto/arena").Turn | null} turn Set while the viewer must choose.
 * @property {Map<number, number> | null} hints Each action's chance of winning.
 * @property {(action: number) => void} choose Plays one of the turn's actions.
 * @property {boolean} over
 */

/**
 * Draws the position and the turn's controls. An element that plays an action carries `data-action`, and one that
 * only opens a further choice carries `data-pick`. The board handles the digit keys.
 * @typedef {object} Board
 * @property {Element} element
 * @property {(scene: Scene) => void} show
 */

export {};
