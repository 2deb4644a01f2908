// A finished match, as a row of a list.

import { h } from "../dom.js";
import { FORFEITS } from "../format.js";
import { icon } from "./icons.js";
import { areScored, pointsText, ranked } from "./results.js";

/**
 * A finished match in one line, as a link to its replay.
 * @param {import("#proto/arena").Seat[]} seats
 * @param {string} href
 * @param {string} note
 */
export function resultLink(seats, href, note) {
  const names = ranked(seats).map((seat) =>
    h(
      "span",
      { class: seat.won && "winner" },
      seat.won && [icon("crown"), h("span", { class: "visually-hidden" }, "Winner: ")],
      h("bdi", null, seat.name),
      h("small", null, ` ${FORFEITS[seat.forfeit] || (areScored(seats) ? pointsText(seat) : "")} `),
    ),
  );
  return h(
    "li",
    null,
    h("a", { href }, h("span", { class: "results-line" }, names, h("small", null, note)), icon("next")),
  );
}
