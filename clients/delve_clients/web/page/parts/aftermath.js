import { h } from "../dom.js";
import { link } from "../routes.js";
import { hostTable } from "../seating.js";
import { button } from "./controls.js";
import { podium } from "./results.js";
import { createReview } from "./review.js";

/**
 * The result of a table's match, and what to do next.
 * @param {object} ending
 * @param {import("#proto/lobby").Table} ending.table
 * @param {import("#proto/arena").Match} ending.result
 * @param {number[]} ending.sides
 * @param {import("../saved.js").HeldSeat | undefined} ending.held
 * @param {AbortSignal} ending.signal
 */
export function aftermath({ table, result, sides, held, signal }) {
  const seat = table.seat ?? null;
  const request = held?.request;
  const replay = ["replay", "table", table.id];
  const again = request
    ? button("Play again", () => hostTable(request), { class: "primary" })
    : h("a", { class: "button primary", href: link(["new", table.game]) }, "New game");
  /** @type {import("./review.js").Subject} */
  const subject = {
    names: result.seats.map(({ name }) => name),
    sides,
    seat,
    isOwn: seat !== null,
    jump(decision, seat) {
      location.hash = link(replay, { seat, decision });
    },
  };
  return [
    h(
      "div",
      { class: "card stack" },
      podium(result.seats, sides),
      h("div", { class: "row even" }, again, h("a", { class: "button", href: link(replay, { seat }) }, "Replay")),
      table.rated && h("a", { href: link(["league"]) }, "See your rating"),
    ),
    createReview({ tableId: table.id }, subject, signal).element,
  ];
}
