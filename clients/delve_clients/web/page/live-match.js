import { framesOf, isAsked, Pacer } from "./pacing.js";
import { call, failedWith, required } from "./rpc.js";

/** @import { Moment } from "#proto/lobby" */
/** @import { FollowUp, Stage } from "./scene.js" */

/** The state of a match in progress, as one seat or a spectator sees it, and the calls that act on it. */
export class LiveMatch {
  /** @type {Stage[]} The moments up to the one that is displayed. */
  past = [];
  /** @type {import("#proto/arena").Turn | null} */
  turn = null;
  /** @type {import("#proto/advisor").RatedAction[] | null} */
  hint = null;
  /** True from a click until the next moment, and while the turn is fetched. The board is not redrawn meanwhile. */
  isBusy = false;
  /** Whether the viewer has asked to take back, and the server has yet to rewind or refuse. */
  isTakingBack = false;
  /** @type {Moment[]} Every moment that has arrived. */
  #received = [];
  /** @type {Moment["events"]} */
  #newEvents = [];
  /** @type {{decision: number, pick: FollowUp} | null} */
  #followUp = null;
  /** @type {number | undefined} */
  #takeBackTo;
  #takeBacks;
  #pacer;
  #split;
  #options;
  #onChange;

  /**
   * @param {import("#proto/lobby").Table} table
   * @param {import("./scene.js").Board["stages"]} split
   * @param {{token?: string, signal: AbortSignal}} options
   * @param {() => void} onChange
   */
  constructor(table, split, options, onChange) {
    const match = required(table.match);
    this.table = table;
    this.seat = table.seat ?? null;
    this.matchId = match.id;
    this.#takeBacks = match.takeBacks;
    this.#split = split;
    this.#options = options;
    this.#onChange = onChange;
    const hasClock = Object.values(match.clock ?? {}).some(Boolean);
    this.#pacer = new Pacer((due) => this.#show(due), { seat: this.seat, hasClock, signal: options.signal });
  }

  /** The moment that is displayed. */
  get moment() {
    return this.past.at(-1);
  }

  /** The finished match, once its last moment is displayed. */
  get result() {
    return this.moment?.events.find(({ ended }) => ended)?.ended;
  }

  get isBehind() {
    return this.#pacer.isBehind;
  }

  get canTakeBack() {
    return this.#takeBackTo !== undefined && !this.isBusy;
  }

  /** Returns the events that have been played out since the last call, for the board to animate. */
  takeNewEvents() {
    return this.#newEvents.splice(0);
  }

  /** @param {import("#proto/lobby").FollowTableResponse} update */
  receive({ table, moment, rewind, status }) {
    if (table) this.table = table;
    if (rewind) this.#rewind(rewind);
    if (moment) {
      if (moment.actor === this.seat) this.#takeBackTo = undefined;
      const frames = framesOf(this.#split, this.#received.at(-1), moment);
      this.#received.push(moment);
      this.#pacer.add(frames);
    }
    if (status) {
      this.#takeBacks = status.takeBacks;
      this.#takeBackTo = status.takeBackTo;
    }
    if (table || status || rewind || moment?.view) this.#onChange();
  }

  skip() {
    this.#pacer.skip();
  }

  /**
   * @param {number} action
   * @param {FollowUp} [followUp]
   */
  async choose(action, followUp) {
    const { turn, matchId } = this;
    if (!turn || this.isBusy) return;
    const { decision } = turn;
    this.#followUp = followUp ? { decision: decision + 1, pick: followUp } : null;
    try {
      await this.#whileBusy(
        call("Arena/Act", { matchId, decision, action, takeBacks: this.#takeBacks }, this.#options),
      );
    } catch (error) {
      if (!failedWith(error, "failed_precondition")) throw error;
    }
  }

  /** Undoes the viewer's latest choice. */
  async takeBack() {
    if (!this.canTakeBack) return;
    const request = { tableId: this.table.id, decision: this.#takeBackTo, takeBacks: this.#takeBacks };
    this.#takeBackTo = undefined;
    this.isTakingBack = true;
    try {
      await this.#whileBusy(call("Lobby/TakeBack", request, this.#options));
    } catch (error) {
      this.isTakingBack = false;
      // A request that was sent again is refused if the first one worked.
      if (this.#takeBacks === request.takeBacks) throw error;
    }
  }

  async askHint() {
    const { turn } = this;
    if (!turn) return;
    try {
      const { decision, actions } = await call("Lobby/GetHint", { tableId: this.table.id }, this.#options);
      if (this.turn === turn && turn.decision === decision) this.hint = actions;
    } catch (error) {
      if (this.turn === turn && !this.isBusy) throw error;
    }
    this.#onChange();
  }

  async resign() {
    try {
      await call("Arena/Resign", { matchId: this.matchId }, this.#options);
    } catch (error) {
      // The match has ended meanwhile, or the request was sent again after it had worked.
      if (!failedWith(error, "failed_precondition")) throw error;
    }
  }

  /**
   * Refuses choices until a call has failed, or the moment that it leads to is displayed.
   * @param {Promise<unknown>} sent
   */
  async #whileBusy(sent) {
    const { moment } = this;
    this.isBusy = true;
    this.#onChange();
    try {
      await sent;
    } catch (error) {
      if (this.moment === moment) this.isBusy = false;
      this.#onChange();
      throw error;
    }
  }

  /** @param {import("#proto/lobby").Rewind} rewind */
  #rewind({ firstMoment, takeBacks }) {
    this.#received.splice(firstMoment);
    this.#pacer.clear();
    this.#takeBacks = takeBacks;
    this.#takeBackTo = undefined;
    this.#followUp = null;
    this.#newEvents = [];
    Object.assign(this, { past: [], turn: null, hint: null, isBusy: true, isTakingBack: false });
  }

  /** @param {import("./pacing.js").Frame[]} due */
  #show(due) {
    const { moment, events } = required(due.at(-1));
    const isJump = due.length > 1 || !this.moment;
    this.#newEvents = isJump ? [] : [...this.#newEvents, ...events];
    Object.assign(this, { past: [...this.#received.slice(0, moment.number), moment], turn: null, hint: null });
    this.isBusy = isAsked(moment, this.seat) && !this.isBehind;
    this.#onChange();
    if (this.isBusy) this.#fetchTurn(moment);
  }

  /** @param {Moment} moment */
  async #fetchTurn(moment) {
    const { turn, match } = await call("Arena/GetTurn", { matchId: this.matchId }, this.#options);
    if (this.moment !== moment) return;
    this.turn = turn?.decision === moment.decisions && match?.takeBacks === this.#takeBacks ? turn : null;
    this.isBusy = false;
    const action = this.turn && this.#followUp?.decision === moment.decisions ? this.#followUp.pick(this.turn) : null;
    this.#followUp = null;
    if (typeof action === "number") await this.choose(action);
    else this.#onChange();
  }
}
