import { withToken } from "./lobby.js";
import { displayTime } from "./pacing.js";
import { required, stream } from "./rpc.js";

/** @import { Moment } from "#proto/lobby" */

const MIN_STEP_MS = 60;

/** The current position in a replay, as one seat or a spectator saw it. It can seek, step and play. */
export class Playhead {
  /** @type {{configuration: import("#proto/arena").Configuration, match: import("#proto/arena").Match} | undefined} */
  info;
  /** @type {number | null} */
  seat = null;
  isPlaying = false;
  onChange = () => {};
  /** @type {Moment[]} */
  #moments = [];
  #index = 0;
  /** @type {number | null} A decision to seek to once it has been loaded. */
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
    return this.#moments[this.#index];
  }

  get past() {
    return this.#moments.slice(0, this.#index + 1);
  }

  /**
   * Resolves once that decision is displayed. The rest of the match loads in the background.
   * @param {number | null} seat
   * @param {number} decision
   */
  async load(seat, decision) {
    this.#loading.abort();
    this.#loading = new AbortController();
    const signal = AbortSignal.any([this.#signal, this.#loading.signal]);
    const request = { source: this.#source, seat: seat ?? undefined };
    const { responses, configuration } = await withToken(async (token) => {
      const responses = stream("Lobby/Recount", request, { token, signal });
      return { responses, configuration: required((await responses.next()).value.configuration) };
    });
    this.info = { configuration, match: required((await responses.next()).value.match) };
    /** @type {Moment[]} */
    const moments = [];
    while (!moments.length || !reaches(required(moments.at(-1)), decision)) {
      moments.push(required((await responses.next()).value?.moment));
    }
    this.seat = seat;
    this.#moments = moments;
    this.seek(decision);
    this.#loadRest(responses, moments);
  }

  /** @param {number} decision */
  seek(decision) {
    const index = this.#moments.findIndex((moment) => reaches(moment, decision));
    this.#goTo(index < 0 ? this.#moments.length - 1 : index, false);
    if (index < 0) this.#pendingSeek = decision;
  }

  /** @param {number} by */
  step(by) {
    this.#goTo(this.#index + by, false);
  }

  toggle() {
    this.#goTo(!this.isPlaying && this.moment.mover === undefined ? 0 : this.#index, !this.isPlaying);
  }

  /**
   * @param {AsyncGenerator<import("#proto/lobby").RecountResponse>} responses
   * @param {Moment[]} moments
   */
  async #loadRest(responses, moments) {
    for await (const response of responses) {
      const moment = required(response.moment);
      moments.push(moment);
      if (this.#pendingSeek !== null && reaches(moment, this.#pendingSeek)) this.seek(this.#pendingSeek);
    }
  }

  /**
   * @param {number} index
   * @param {boolean} isPlaying
   */
  #goTo(index, isPlaying) {
    clearTimeout(this.#timer);
    this.#pendingSeek = null;
    this.#index = Math.max(0, Math.min(this.#moments.length - 1, index));
    this.isPlaying = isPlaying && this.moment.mover !== undefined;
    if (this.isPlaying) {
      this.#timer = setTimeout(
        () => this.#goTo(this.#index + 1, true),
        Math.max(MIN_STEP_MS, displayTime(this.moment)),
      );
    }
    this.onChange();
  }
}

/**
 * @param {Moment} moment
 * @param {number} decision
 */
function reaches({ decisions, mover }, decision) {
  return decisions >= decision || mover === undefined;
}
