// Who sat where, and how they finished.

import { h } from "../dom.js";
import { FORFEITS, isCompetitive, ordinal } from "../format.js";
import { icon } from "./icons.js";

/** @import { Seat } from "#proto/arena" */

/**
 * @param {import("#proto/lobby").Table} table
 * @param {number | undefined} mover
 */
export function seatList({ chairs, seat, match }, mover) {
  const items = chairs.map(({ name, isBot, role }, at) => {
    const notes = [at === seat && "you", role, FORFEITS[match?.seats[at].forfeit ?? "FORFEIT_UNSPECIFIED"]];
    return h(
      "li",
      { "data-seat": at, "aria-current": at === mover },
      icon(isBot ? "bot" : "person"),
      h("bdi", null, name),
      h("small", null, notes.filter(Boolean).join(", ")),
      at === mover && h("span", { class: "tag" }, "to move"),
    );
  });
  return h("ul", { class: "seats", "aria-label": "Seats" }, items);
}

/**
 * @param {Seat[]} seats
 * @param {number[]} sides
 */
export function ranking(seats, sides) {
  const items = ranked(seats).map((seat) =>
    h(
      "li",
      { "data-seat": seats.indexOf(seat) },
      isCompetitive(sides) && h("span", { class: "place" }, ordinal(seat.rank)),
      h("bdi", null, seat.name),
      h("small", null, FORFEITS[seat.forfeit]),
      areScored(seats) && h("span", { class: "points" }, `${seat.points} ${seat.points === 1 ? "point" : "points"}`),
    ),
  );
  return h("ol", { class: "seats", "aria-label": "Result" }, items);
}

/**
 * A finished match in one line, as a link to its replay.
 * @param {Seat[]} seats
 * @param {string} href
 * @param {string} note
 */
export function resultLink(seats, href, note) {
  const hasWinner = seats.some(({ rank }) => rank > 1);
  const names = ranked(seats).map(({ name, rank, points, forfeit }) =>
    h(
      "span",
      { class: rank === 1 && hasWinner && "winner" },
      rank === 1 && hasWinner && [icon("crown"), h("span", { class: "visually-hidden" }, "Winner: ")],
      h("bdi", null, name),
      h("small", null, ` ${FORFEITS[forfeit] || (areScored(seats) ? points : "")} `),
    ),
  );
  return h(
    "li",
    null,
    h("a", { href }, h("span", { class: "results-line" }, names, h("small", null, note)), icon("next")),
  );
}

/**
 * A game that is only won or lost gives its winners one point, which is not worth showing.
 * @param {Seat[]} seats
 */
function areScored(seats) {
  return seats.some(({ points }) => points > 1);
}

/** @param {Seat[]} seats */
function ranked(seats) {
  return seats.toSorted((one, other) => one.rank - other.rank);
}
