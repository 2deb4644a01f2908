// Who sat where, and how they finished.

import { h } from "../dom.js";
import { FORFEITS, isCompetitive, ordinal } from "../format.js";
import { icon } from "./icons.js";

/** @import { Seat } from "#proto/arena" */

/**
 * @param {import("#proto/lobby").Table} table
 * @param {import("#proto/lobby").Moment} moment
 * @param {Element[]} clocks By seat.
 */
export function seatList({ chairs, seat }, { mover, out }, clocks) {
  const items = chairs.map(({ name, isBot, role }, at) => {
    const label = out.find((left) => left.seat === at)?.label;
    return h(
      "li",
      { class: label && "out", "data-seat": at, "aria-current": at === mover && !label },
      icon(isBot ? "bot" : "person"),
      h("bdi", null, name),
      h("small", null, [at === seat && "you", role].filter(Boolean).join(", ")),
      label ? h("span", { class: "tag" }, label) : [at === mover && h("span", { class: "tag" }, "to move"), clocks[at]],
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
      { class: FORFEITS[seat.forfeit] ? "out" : null, "data-seat": seats.indexOf(seat) },
      isCompetitive(sides) && h("span", { class: "place" }, ordinal(seat.rank)),
      h("bdi", null, seat.name),
      h("small", null, FORFEITS[seat.forfeit]),
      areScored(seats) &&
        h("span", { class: "points" }, `${pointsText(seat)} ${pointsText(seat) === "1" ? "point" : "points"}`),
    ),
  );
  return h("ol", { class: "seats", "aria-label": "Result" }, items);
}

/**
 * A game that is only won or lost gives its winners one point, and its losers none or minus one. That is not shown.
 * @param {Seat[]} seats
 */
export function areScored(seats) {
  return seats.some(({ points, exactPoints }) => Math.abs(points) > 1 || exactPoints !== undefined);
}

/** @param {Seat} seat */
export const pointsText = ({ points, exactPoints }) =>
  `${exactPoints === undefined ? points : +exactPoints.toPrecision(6)}`;

/** @param {Seat[]} seats */
export function ranked(seats) {
  return seats.toSorted((one, other) => one.rank - other.rank);
}
