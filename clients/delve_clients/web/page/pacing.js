// Lets the other seats' moves arrive at a speed that a person can follow.

import { recall } from "./saved.js";

/** @typedef {import("#proto/lobby").Moment} Moment */

/** @type {Record<string, number>} Milliseconds for a moment with one event. */
export const PACES = { slow: 2000, normal: 1100, fast: 450, instant: 0 };
const LONGEST_WAIT_ON_A_CLOCK_MS = 1500;

/**
 * How long a moment stays before the next takes its place.
 * @param {Moment} moment
 */
export function dwell({ events }) {
  return (PACES[recall("pace")] ?? PACES.normal) * (events.length ? Math.min(2, 0.7 + 0.3 * events.length) : 0.15);
}

export class Pacer {
  /** @type {Moment[]} */
  #queue = [];
  /** @type {Moment | undefined} */
  #shown;
  #shownAt = 0;
  #timer = 0;
  #isSkipping = false;

  /**
   * @param {(moments: Moment[]) => void} show Is given those that are due. Only the last need be drawn.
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
    const most = this.viewer.hasClock ? LONGEST_WAIT_ON_A_CLOCK_MS / this.#queue.length ** 2 : Infinity;
    return this.#shownAt + Math.min(most, dwell(this.#shown)) - performance.now();
  }
}
