// The interface between the page and a game's board.

/** @import { Turn, WatchResponse } from "#proto/arena" */
/** @import { Mistake, Moment } from "#proto/lobby" */

/**
 * All that a board draws. Its picture depends on nothing that it was shown before.
 * @typedef {object} Scene
 * @property {any} view The position, as the game's view message.
 * @property {Stage} moment The moment, or the stage of one, that the position belongs to.
 * @property {WatchResponse[]} history Every event that the viewer has seen, from the start up to this position.
 * @property {WatchResponse[]} events The last of those, if they have just happened. They are only animated.
 * @property {string[]} names By seat.
 * @property {number | null} seat The viewer's, or null for a spectator.
 * @property {Turn | null} turn Set while the viewer must choose.
 * @property {Map<number, number> | null} hints Each action's chance of winning.
 * @property {Mistake | null} mistake One that was made in this position.
 * @property {(action: number, followUp?: FollowUp) => void} choose Plays one of the turn's actions.
 * @property {boolean} over
 */

/**
 * The second half of a gesture that makes two choices. It is called once, if the very next decision is the viewer's.
 * The action that it returns is played at once; with none, the viewer is asked as usual.
 * @typedef {(turn: Turn) => number | undefined} FollowUp
 */

/**
 * Draws the position and the turn's controls. An element that plays an action carries `data-action`, one that plays
 * a move and then an attack carries `data-approach`, and one that only opens a further choice carries `data-pick`.
 * They act on `click` alone, and name their key in `aria-keyshortcuts`. The question carries `data-question`.
 * @typedef {object} Board
 * @property {HTMLElement} element
 * @property {(scene: Scene) => void} show
 * @property {(before: Moment | undefined, moment: Moment) => Stage[]} [stages] Splits a moment in which the rules
 *   move by themselves. The stages share out its events in order, and the last has the moment's own view and mover.
 */

/**
 * A moment, or a part of one in which the rules move by themselves. Such a part has a `moverName`, and its `mover` is
 * the number of no seat.
 * @typedef {Moment & {moverName?: string}} Stage
 */

/**
 * The parts of a scene that follow from its position.
 * @param {Stage[]} past The moments up to the one that is displayed.
 */
export function positionOf(past) {
  const moment = past[past.length - 1];
  return { moment, view: moment.view, history: past.flatMap(({ events }) => events), over: moment.mover === undefined };
}
