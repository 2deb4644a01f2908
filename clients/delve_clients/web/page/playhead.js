// A place in a finished match, as one viewer saw it.

import { dwell } from "./pacing.js";
import { present, stream } from "./rpc.js";
import { withAccess } from "./seating.js";

/** @typedef {import("#proto/lobby").Moment} Moment */

const QUICKEST_MS = 60;

export class Playhead {
  /** @type {{configuration: import("#proto/arena").Configuration, match: import("#proto/arena").Match} | undefined} */
  about;
  /** @type {number | null} */
  seat = null;
  isPlaying = false;
  onChange = () => {};
  /** @type {Moment[]} */
  #moments = [];
  #index = 0;
  /** @type {number | null} A decision that was asked for before it had arrived. */
  #awaited = null;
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
   * Resolves once that decision is on show. The rest of the match goes on arriving.
   * @param {number | null} seat
   * @param {number} decision
   */
  async load(seat, decision) {
    this.#loading.abort();
    this.#loading = new AbortController();
    const signal = AbortSignal.any([this.#signal, this.#loading.signal]);
    const request = { source: this.#source, seat: seat ?? undefined };
    const { parts, configuration } = await withAccess(async (token) => {
      const parts = stream("Lobby/Recount", request, { token, signal });
      return { parts, configuration: present((await parts.next()).value.configuration) };
    });
    this.about = { configuration, match: present((await parts.next()).value.match) };
    /** @type {Moment[]} */
    const moments = [];
    while (!moments.length || !reaches(present(moments.at(-1)), decision)) {
      moments.push(present((await parts.next()).value?.moment));
    }
    this.seat = seat;
    this.#moments = moments;
    this.seek(decision);
    this.#loadRest(parts, moments);
  }

  /** @param {number} decision */
  seek(decision) {
    const index = this.#moments.findIndex((moment) => reaches(moment, decision));
    this.#go(index < 0 ? this.#moments.length - 1 : index, false);
    if (index < 0) this.#awaited = decision;
  }

  /** @param {number} by */
  step(by) {
    this.#go(this.#index + by, false);
  }

  toggle() {
    this.#go(!this.isPlaying && this.moment.mover === undefined ? 0 : this.#index, !this.isPlaying);
  }

  /**
   * @param {AsyncGenerator<import("#proto/lobby").RecountResponse>} parts
   * @param {Moment[]} moments
   */
  async #loadRest(parts, moments) {
    for await (const part of parts) {
      const moment = present(part.moment);
      moments.push(moment);
      if (this.#awaited !== null && reaches(moment, this.#awaited)) this.seek(this.#awaited);
    }
  }

  /**
   * @param {number} index
   * @param {boolean} isPlaying
   */
  #go(index, isPlaying) {
    clearTimeout(this.#timer);
    this.#awaited = null;
    this.#index = Math.max(0, Math.min(this.#moments.length - 1, index));
    this.isPlaying = isPlaying && this.moment.mover !== undefined;
    if (this.isPlaying) {
      this.#timer = setTimeout(() => this.#go(this.#index + 1, true), Math.max(QUICKEST_MS, dwell(this.moment)));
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
