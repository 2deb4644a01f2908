// The end of a table's match: its result, and what to do next.

import { fill, h } from "../dom.js";
import { isCompetitive, ordinal } from "../format.js";
import { enterTable } from "../lobby.js";
import { link } from "../routes.js";
import { call } from "../rpc.js";
import { storedSeat } from "../storage.js";
import { button } from "./controls.js";
import { ranking } from "./results.js";
import { createReview } from "./review.js";

/** @import { Match } from "#proto/arena" */
/** @import { Table } from "#proto/lobby" */

/**
 * How a match went for a seat, or for a spectator, and the sentences that stand under that.
 * @param {Match} match
 * @param {number | null} seat
 * @param {number[]} sides
 */
export function resultTexts({ seats, verdict, reason, abandoned }, seat, sides) {
  const hasLosers = isCompetitive(sides) && seats.some(({ won }) => won) && seats.some(({ won }) => !won);
  if (seat === null || abandoned || !(hasLosers || seats.length === 1))
    return { title: verdict.replace(/\.$/, ""), explanation: reason };
  const { won, rank } = seats[seat];
  const placing = new Set(sides).size > 2 ? `You come ${ordinal(rank)}` : "You lose";
  const saysAll = seats.every((other, at) => at === seat || !other.won);
  return { title: won ? "You win!" : placing, explanation: saysAll ? reason : `${verdict} ${reason}` };
}

/**
 * @param {Table} table
 * @param {Match} result
 * @param {number[]} sides
 * @param {boolean} canSearch
 * @param {{token?: string, signal: AbortSignal}} options
 */
export function createGameOver(table, result, sides, canSearch, options) {
  const seat = table.seat ?? null;
  const replay = ["replay", "table", table.id];
  const offer = h("p", { class: "offer", role: "status" });
  const next = h("div", { class: "row even" });
  const rating = h("p");
  const review = createReview({ tableId: table.id }, options.signal, {
    names: result.seats.map(({ name }) => name),
    sides,
    canSearch: canSearch && !result.abandoned,
    jump: (decision, seat) => location.assign(link(replay, { seat, decision })),
  });
  review.show(seat, null);
  /** @type {Table | undefined} */
  let shown;

  return {
    result,
    element: h("div", { class: "card stack" }, !result.abandoned && ranking(result.seats, sides), offer, next, rating),
    review: review.element,
    /** @param {Table} latest */
    show(latest) {
      if (latest === shown) return;
      shown = latest;
      const { rematch, chairs, ladder } = latest;
      const isInvited = rematch && seat !== null && !storedSeat(rematch.tableId, `${seat}`);
      fill(offer, isInvited && [h("bdi", null, chairs[rematch.seat].name), " offers a rematch."]);
      const replayLink = h("a", { class: "button", href: link(replay, { seat }) }, "Replay");
      fill(next, rematchControl(latest, options), !result.abandoned && replayLink);
      fill(rating, ladder && seat !== null && h("a", { href: link(["league", ladder.name]) }, "See your rating"));
    },
  };
}

/**
 * @param {Table} table
 * @param {{token?: string, signal: AbortSignal}} options
 */
function rematchControl({ id, game, seat, chairs, rematch }, options) {
  if (seat === undefined) {
    const [href, label] = rematch
      ? [link(["table", rematch.tableId]), "Watch the rematch"]
      : [link(["new", game]), "New game"];
    return h("a", { class: "button primary", href }, label);
  }
  const hasFriends = chairs.some(({ isBot }, at) => !isBot && at !== seat);
  const answer = rematch && (storedSeat(rematch.tableId, `${seat}`) ? "Go to the rematch" : "Accept the rematch");
  const ask = async () => enterTable(await call("Lobby/Rematch", { tableId: id }, options));
  return button(hasFriends ? (answer ?? "Offer a rematch") : "Play again", ask, { class: "primary" });
}
