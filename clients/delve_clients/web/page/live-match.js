import { Pacer } from "./pacing.js";
import { retry } from "./retry.js";
import { call, failedWith, required } from "./rpc.js";

/** @import { Moment } from "#proto/lobby" */

/** The state of a match in progress, as one seat or a spectator sees it, and the calls that act on it. */
export class LiveMatch {
  /** @type {Moment | undefined} The moment that is displayed. */
  moment;
  /** @type {import("#proto/arena").Turn | null} */
  turn = null;
  /** @type {import("#proto/advisor").RatedAction[] | null} */
  hint = null;
  /** True from a click until the next moment, and while the turn is fetched. The board is not redrawn meanwhile. */
  isBusy = false;
  isConnected = true;
  #pacer;
  #options;
  #onChange;

  /**
   * @param {import("#proto/lobby").Table} table
   * @param {{token?: string, signal: AbortSignal}} options
   * @param {(newMoments: Moment[]) => void} onChange
   */
  constructor(table, options, onChange) {
    this.table = table;
    this.seat = table.seat ?? null;
    this.matchId = required(table.match).id;
    this.#options = options;
    this.#onChange = onChange;
    const hasClock = Object.values(table.match?.clock ?? {}).some(Boolean);
    this.#pacer = new Pacer((due) => this.#show(due), { seat: this.seat, hasClock, signal: options.signal });
  }

  /** The finished match, once its last moment is displayed. */
  get result() {
    return this.moment?.events.find(({ ended }) => ended)?.ended;
  }

  get isBehind() {
    return this.#pacer.isBehind;
  }

  /** @param {import("#proto/lobby").FollowTableResponse} update */
  receive({ table, moment }) {
    const wasConnected = this.isConnected;
    this.isConnected = true;
    if (table) this.table = table;
    if (moment) this.#pacer.add(moment);
    // Fetch the turn again, since a restart of the server may have reset its clock.
    if (!wasConnected && this.turn && !this.isBusy) this.#fetchTurn(required(this.moment));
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
      await this.#retry(() => call("Arena/Act", { matchId, decision: turn.decision, action }, this.#options));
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
  #show(due) {
    const moment = required(due.at(-1));
    Object.assign(this, { moment, turn: null, hint: null });
    this.isBusy = moment.mover === this.seat && !this.isBehind;
    this.#onChange(due);
    if (this.isBusy) this.#fetchTurn(moment);
  }

  /** @param {Moment} moment */
  async #fetchTurn(moment) {
    const { turn } = await this.#retry(() => call("Arena/GetTurn", { matchId: this.matchId }, this.#options));
    if (this.moment !== moment) return;
    this.turn = turn?.decision === moment.decisions ? turn : null;
    this.isBusy = false;
    this.#onChange([]);
  }

  /**
   * @template Value
   * @param {() => Promise<Value>} attempt
   */
  #retry(attempt) {
    return retry(attempt, this.#options.signal);
  }
}
