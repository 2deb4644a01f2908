import { withToken } from "./lobby.js";
import { displayTime, framesOf } from "./pacing.js";
import { required, retry, stream } from "./rpc.js";

/** @import { Moment } from "#proto/lobby" */
/** @import { Frame } from "./pacing.js" */

/** @typedef {(moment: Moment) => boolean} Target It stands for the first moment that it accepts, or else the last. */

const MIN_STEP_MS = 60;

/** @type {(decision: number) => Target} */
export const atDecision = (decision) => (moment) => moment.decisions >= decision;

/** @type {(number: number) => Target} */
export const atMoment = (number) => (moment) => moment.number >= number;

/** The current position in a replay, as one seat or a spectator saw it. It can seek, step and play. */
export class Playhead {
  /** @type {import("#proto/arena").Configuration | undefined} */
  configuration;
  /** @type {import("#proto/arena").Match | undefined} */
  match;
  /** @type {number | null} */
  seat = null;
  /** @type {import("./scene.js").Stage[]} The moments up to the one that is displayed. */
  past = [];
  isPlaying = false;
  /** @type {import("./scene.js").Board["stages"]} */
  split;
  /** @type {(newEvents: Moment["events"]) => void} It is given events only after a step forward. */
  onChange = () => {};
  /** @type {Moment[]} */
  #moments = [];
  /** @type {Target | null} Where to go once it has been loaded. */
  #pendingSeek = null;
  #timer = 0;
  #loading = new AbortController();
  #source;
  #signal;

  /**
   * @param {import("#proto/lobby").MatchSource} source
   * @param {AbortSignal} signal
   */
  constructor(source, signal) {
    this.#source = source;
    this.#signal = signal;
    signal.addEventListener("abort", () => clearTimeout(this.#timer));
  }

  get moment() {
    return required(this.past.at(-1));
  }

  /**
   * Resolves once the target is displayed. The rest of the match loads in the background.
   * @param {number | null} seat
   * @param {Target} target
   * @returns {Promise<void>}
   */
  load(seat, target) {
    this.#loading.abort();
    this.#loading = new AbortController();
    const signal = AbortSignal.any([this.#signal, this.#loading.signal]);
    /** @type {Moment[]} */
    const moments = [];
    return new Promise((resolve, reject) => {
      /** @param {Moment} moment */
      const add = (moment) => {
        moments.push(moment);
        if (this.#moments === moments) {
          if (this.#pendingSeek && reaches(moment, this.#pendingSeek)) this.seek(this.#pendingSeek);
        } else if (reaches(moment, target)) {
          this.seat = seat;
          this.#moments = moments;
          this.seek(target);
          resolve();
        }
      };
      this.#recount(seat, signal, (moment) => moment.number === moments.length && add(moment)).catch((error) => {
        if (this.#moments === moments) throw error;
        reject(error);
      });
    });
  }

  /** @param {Target} target */
  seek(target) {
    const found = this.#moments.find((moment) => reaches(moment, target));
    this.isPlaying = false;
    this.#show([{ moment: found ?? required(this.#moments.at(-1)), events: [] }]);
    if (!found) this.#pendingSeek = target;
  }

  /** @param {1 | -1} by */
  step(by) {
    const moment = this.#moments[this.moment.number + by];
    this.isPlaying = false;
    if (moment && by > 0) this.#show([{ moment, events: moment.events }]);
    else this.seek(atMoment(this.moment.number + by));
  }

  toggle() {
    this.isPlaying = !this.isPlaying;
    const isRestart = this.isPlaying && this.moment.mover === undefined;
    this.#show([{ moment: this.#moments[isRestart ? 0 : this.moment.number], events: [] }]);
  }

  /**
   * Reads the match from its start, and again from there after a lost connection.
   * @param {number | null} seat
   * @param {AbortSignal} signal
   * @param {(moment: Moment) => unknown} onMoment
   */
  #recount(seat, signal, onMoment) {
    const request = { source: this.#source, seat: seat ?? undefined };
    return withToken((token) =>
      retry(async (connection) => {
        for await (const { configuration, match, moment } of stream("Lobby/Recount", request, { token, signal })) {
          signal.throwIfAborted();
          connection.clear();
          this.configuration ??= configuration;
          this.match ??= match;
          if (moment) onMoment(moment);
        }
      }, signal),
    );
  }

  /** @param {Frame[]} frames The first is displayed. While the replay plays, the others follow it. */
  #show([frame, ...later]) {
    clearTimeout(this.#timer);
    this.#pendingSeek = null;
    this.past = [...this.#moments.slice(0, frame.moment.number), frame.moment];
    this.isPlaying &&= frame.moment.mover !== undefined;
    if (this.isPlaying) {
      const next = () => this.#show(later.length ? later : this.#nextFrames());
      this.#timer = setTimeout(next, Math.max(MIN_STEP_MS, displayTime(frame)));
    }
    this.onChange(frame.events);
  }

  /** @returns {Frame[]} */
  #nextFrames() {
    const { moment } = this;
    const next = this.#moments[moment.number + 1];
    return next ? framesOf(this.split, moment, next) : [{ moment, events: [] }];
  }
}

/**
 * @param {Moment} moment
 * @param {Target} target
 */
function reaches(moment, target) {
  return target(moment) || moment.mover === undefined;
}
