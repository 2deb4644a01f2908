// Delays the other seats' moves, so that a person can follow them.

import { readStored } from "./storage.js";

/** @import { Moment } from "#proto/lobby" */
/** @import { Board, Stage } from "./scene.js" */

/**
 * One picture in the playing out of a moment.
 * @typedef {object} Frame
 * @property {Stage} moment The moment as far as it has got. In its last frame, that is the moment itself.
 * @property {Moment["events"]} events Those that this frame adds.
 */

/** @type {Record<string, number>} Milliseconds for a frame with one event. */
export const PACES = { slow: 2000, normal: 1100, fast: 450, instant: 0 };
const MAX_WAIT_WITH_CLOCK_MS = 1500;

/**
 * How long a frame is displayed before the next, in milliseconds.
 * @param {Frame} frame
 */
export function displayTime({ events }) {
  return (PACES[readStored("pace")] ?? PACES.normal) * (events.length ? Math.min(2, 0.7 + 0.3 * events.length) : 0.15);
}

/**
 * Returns one frame for a moment, or one for each stage if the board splits it.
 * @param {Board["stages"]} split
 * @param {Moment | undefined} before
 * @param {Moment} moment
 * @returns {Frame[]}
 */
export function framesOf(split, before, moment) {
  const stages = split && before?.view && moment.view ? split(before, moment) : [moment];
  return stages.map((stage, at) => {
    const soFar = stages.slice(0, at + 1).flatMap(({ events }) => events);
    return { moment: at < stages.length - 1 ? { ...stage, events: soFar } : moment, events: stage.events };
  });
}

/**
 * @param {Moment | undefined} moment
 * @param {number | null} seat
 */
export const isOut = (moment, seat) => moment?.out.some((out) => out.seat === seat) ?? false;

/**
 * Whether a seat's player has to choose.
 * @param {Moment | undefined} moment
 * @param {number | null} seat
 */
export const isAsked = (moment, seat) => moment?.mover === seat && !moment.isAutomatic && !isOut(moment, seat);

/** A queue of frames, which releases each when the one before has been displayed for long enough. */
export class Pacer {
  /** @type {Frame[]} */
  #queue = [];
  /** @type {Frame | undefined} */
  #shown;
  #shownAt = 0;
  #timer = 0;
  #isSkipping = false;

  /**
   * @param {(frames: Frame[]) => void} show Called with the frames that are due. Only the last need be drawn.
   * @param {{seat: number | null, hasClock: boolean, signal: AbortSignal}} viewer
   */
  constructor(show, viewer) {
    this.show = show;
    this.viewer = viewer;
  }

  get isBehind() {
    return this.#queue.length > 0;
  }

  /** @param {Frame[]} frames */
  add(frames) {
    this.#queue.push(...frames);
    this.#advance();
  }

  /** Shows everything at once, until it is the viewer's turn. */
  skip() {
    this.#isSkipping = this.isBehind;
    this.#advance();
  }

  /** Drops what is waiting, so that the next frame is shown at once. */
  clear() {
    clearTimeout(this.#timer);
    this.#queue = [];
    this.#shown = undefined;
  }

  #advance() {
    clearTimeout(this.#timer);
    const { seat, signal } = this.viewer;
    if (signal.aborted) return;
    const due = [];
    const lastDrawable = this.#queue.findLastIndex(({ moment }) => moment.view);
    while (due.length <= lastDrawable) {
      const wait = this.#waitBefore(this.#queue[0].moment);
      if (wait > 0) {
        this.#timer = setTimeout(() => this.#advance(), wait);
        break;
      }
      const [frame] = this.#queue.splice(0, 1);
      due.push(frame);
      this.#shown = frame;
      this.#shownAt = performance.now();
    }
    const shown = this.#shown?.moment;
    if (seat === null || isOut(shown, seat) || isAsked(shown, seat)) this.#isSkipping = false;
    if (due.length) this.show(due);
  }

  /** @param {Moment} next */
  #waitBefore(next) {
    const { seat, hasClock } = this.viewer;
    const shown = this.#shown;
    if (!shown?.moment.view || !next.view || this.#isSkipping || document.hidden) return 0;
    const hasJustLeft = isOut(this.#queue.at(-1)?.moment, seat) && !isOut(shown.moment, seat);
    if (isAsked(shown.moment, seat) || hasJustLeft) return 0;
    const maxWait = hasClock ? MAX_WAIT_WITH_CLOCK_MS / this.#queue.length ** 2 : Infinity;
    return this.#shownAt + Math.min(maxWait, displayTime(shown)) - performance.now();
  }
}
