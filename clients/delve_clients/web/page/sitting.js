// A match in progress, from one seat or the gallery: what is on show, and what may be done about it.

import { Pacer } from "./pacing.js";
import { call, failedWith, present } from "./rpc.js";
import { persist } from "./waiting.js";

/** @typedef {import("#proto/lobby").Moment} Moment */

export class Sitting {
  /** @type {Moment | undefined} The one on show. */
  moment;
  /** @type {import("#proto/arena").Turn | null} */
  turn = null;
  /** @type {import("#proto/advisor").RatedAction[] | null} */
  hint = null;
  /** Whether an answer from the server is due, before which the board is left as it is. */
  isBusy = false;
  isConnected = true;
  #pacer;
  #options;
  #onChange;

  /**
   * @param {import("#proto/lobby").Table} table
   * @param {{token?: string, signal: AbortSignal}} options
   * @param {(fresh: Moment[]) => void} onChange
   */
  constructor(table, options, onChange) {
    this.table = table;
    this.seat = table.seat ?? null;
    this.matchId = present(table.match).id;
    this.#options = options;
    this.#onChange = onChange;
    const hasClock = Object.values(table.match?.clock ?? {}).some(Boolean);
    this.#pacer = new Pacer((due) => this.#arrive(due), { seat: this.seat, hasClock, signal: options.signal });
  }

  /** The finished match, once its last moment is on show. */
  get result() {
    return this.moment?.events.find(({ ended }) => ended)?.ended;
  }

  get isBehind() {
    return this.#pacer.isBehind;
  }

  /** @param {import("#proto/lobby").FollowTableResponse} news */
  hear({ table, moment }) {
    const wasConnected = this.isConnected;
    this.isConnected = true;
    if (table) this.table = table;
    if (moment) this.#pacer.add(moment);
    // A restart may have set the clock afresh.
    if (!wasConnected && this.turn && !this.isBusy) this.#fetchTurn(present(this.moment));
    if (table || moment?.view) this.#onChange([]);
  }

  loseConnection() {
    this.isConnected = false;
    this.#onChange([]);
  }

  skip() {
    this.#pacer.skip();
  }

  /** @param {number} action */
  async choose(action) {
    const { turn, moment, matchId } = this;
    if (!turn || this.isBusy) return;
    this.isBusy = true;
    this.#onChange([]);
    try {
      await this.#insist(() => call("Arena/Act", { matchId, decision: turn.decision, action }, this.#options));
    } catch (error) {
      if (this.moment === moment) this.isBusy = false;
      this.#onChange([]);
      if (!failedWith(error, "failed_precondition")) throw error;
    }
  }

  async askHint() {
    const { decision, actions } = await call("Lobby/GetHint", { tableId: this.table.id }, this.#options);
    if (this.turn?.decision !== decision) return;
    this.hint = actions;
    this.#onChange([]);
  }

  async resign() {
    await call("Arena/Resign", { matchId: this.matchId }, this.#options);
    this.skip();
  }

  /** @param {Moment[]} due */
  #arrive(due) {
    const moment = present(due.at(-1));
    Object.assign(this, { moment, turn: null, hint: null });
    this.isBusy = moment.mover === this.seat && !this.isBehind;
    this.#onChange(due);
    if (this.isBusy) this.#fetchTurn(moment);
  }

  /** @param {Moment} moment */
  async #fetchTurn(moment) {
    const { turn } = await this.#insist(() => call("Arena/GetTurn", { matchId: this.matchId }, this.#options));
    if (this.moment !== moment) return;
    this.turn = turn?.decision === moment.decisions ? turn : null;
    this.isBusy = false;
    this.#onChange([]);
  }

  /**
   * @template Value
   * @param {() => Promise<Value>} attempt
   */
  #insist(attempt) {
    return persist(attempt, this.#options.signal);
  }
}
