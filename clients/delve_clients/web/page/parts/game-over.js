import { h } from "../dom.js";
import { createTable } from "../lobby.js";
import { link } from "../routes.js";
import { button } from "./controls.js";
import { ranking } from "./results.js";
import { createReview } from "./review.js";

/**
 * The result of a table's match, and what to do next.
 * @param {object} props
 * @param {import("#proto/lobby").Table} props.table
 * @param {import("#proto/arena").Match} props.result
 * @param {number[]} props.sides
 * @param {import("../storage.js").StoredSeat | undefined} props.stored
 * @param {AbortSignal} props.signal
 */
export function gameOver({ table, result, sides, stored, signal }) {
  const seat = table.seat ?? null;
  const request = stored?.request;
  const replay = ["replay", "table", table.id];
  const again = request
    ? button("Play again", () => createTable(request), { class: "primary" })
    : h("a", { class: "button primary", href: link(["new", table.game]) }, "New game");
  /** @type {import("./review.js").ReviewOptions} */
  const reviewOptions = {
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
      ranking(result.seats, sides),
      h("div", { class: "row even" }, again, h("a", { class: "button", href: link(replay, { seat }) }, "Replay")),
      table.rated && h("a", { href: link(["league"]) }, "See your rating"),
    ),
    createReview({ tableId: table.id }, reviewOptions, signal).element,
  ];
}
