// Delays the other seats' moves, so that a person can follow them.

import { readStored } from "./storage.js";

/** @import { Moment } from "#proto/lobby" */

/** @type {Record<string, number>} Milliseconds for a moment with one event. */
export const PACES = { slow: 2000, normal: 1100, fast: 450, instant: 0 };
const MAX_WAIT_WITH_CLOCK_MS = 1500;

/**
 * How long a moment is displayed before the next, in milliseconds.
 * @param {Moment} moment
 */
export function displayTime({ events }) {
  return (PACES[readStored("pace")] ?? PACES.normal) * (events.length ? Math.min(2, 0.7 + 0.3 * events.length) : 0.15);
}

/** A queue of moments, which releases each when the one before has been displayed for long enough. */
export class Pacer {
  /** @type {Moment[]} */
  #queue = [];
  /** @type {Moment | undefined} */
  #shown;
  #shownAt = 0;
  #timer = 0;
  #isSkipping = false;

  /**
   * @param {(moments: Moment[]) => void} show Called with the moments that are due. Only the last need be drawn.
   * @param {{seat: number | null, hasClock: boolean, signal: AbortSignal}} viewer
   */
  constructor(show, viewer) {
    this.show = show;
    this.viewer = viewer;
  }

  get isBehind() {
    return this.#queue.length > 0;
  }

  /** @param {Moment} moment */
  add(moment) {
    this.#queue.push(moment);
    this.#advance();
  }

  /** Shows everything at once, until it is the viewer's turn. */
  skip() {
    this.#isSkipping = this.isBehind;
    this.#advance();
  }

  #advance() {
    clearTimeout(this.#timer);
    if (this.viewer.signal.aborted) return;
    const due = [];
    const lastDrawable = this.#queue.findLastIndex(({ view }) => view);
    while (due.length <= lastDrawable) {
      const wait = this.#waitBefore(this.#queue[0]);
      if (wait > 0) {
        this.#timer = setTimeout(() => this.#advance(), wait);
        break;
      }
      const [moment] = this.#queue.splice(0, 1);
      due.push(moment);
      this.#shown = moment;
      this.#shownAt = performance.now();
    }
    if (this.viewer.seat === null || this.#shown?.mover === this.viewer.seat) this.#isSkipping = false;
    if (due.length) this.show(due);
  }

  /** @param {Moment} next */
  #waitBefore(next) {
    const isOwn = next.actor === this.viewer.seat || this.#shown?.mover === this.viewer.seat;
    if (!this.#shown?.view || !next.view || isOwn || this.#isSkipping || document.hidden) return 0;
    const maxWait = this.viewer.hasClock ? MAX_WAIT_WITH_CLOCK_MS / this.#queue.length ** 2 : Infinity;
    return this.#shownAt + Math.min(maxWait, displayTime(this.#shown)) - performance.now();
  }
}
