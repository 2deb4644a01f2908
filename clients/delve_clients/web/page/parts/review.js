// The review of a finished match: a chart of the chances of winning, and the worst mistakes.

import { fill, h, s } from "../dom.js";
import { percent } from "../format.js";
import { withToken } from "../lobby.js";
import { retry } from "../retry.js";
import { call } from "../rpc.js";
import { button, panel } from "./controls.js";
import { at, line, plot } from "./plot.js";

/** @import { AnalyseResponse as Analysis, Mistake } from "#proto/lobby" */

/**
 * @typedef {object} ReviewOptions
 * @property {string[]} names
 * @property {number[]} sides
 * @property {number | null} seat The seat whose chances and mistakes are shown, or null for every seat's mistakes.
 * @property {boolean} isOwn Whether that seat is the user's.
 * @property {(decision: number, seat: number | null) => void} jump
 */

const MISTAKES_SHOWN = 3;

/**
 * @param {import("#proto/lobby").MatchSource} source
 * @param {ReviewOptions} options
 * @param {AbortSignal} signal
 */
export function createReview(source, options, signal) {
  const body = h("div", { class: "stack review" });
  const cursor = h("span", { class: "cursor", hidden: true });
  /** @type {Analysis | undefined} */
  let analysis;
  let decision = -1;

  async function load() {
    fill(body, h("p", { class: "loading" }, "Going over every move…"));
    try {
      const analyse = () => withToken((token) => call("Lobby/Analyse", { source }, { token, signal }));
      analysis = await retry(analyse, signal);
      const mistakes = analysis.mistakes
        .filter(({ seat }) => options.seat === null || seat === options.seat)
        .slice(0, MISTAKES_SHOWN);
      fill(
        body,
        chancesChart(analysis, mistakes, options, cursor),
        !analysis.byNetwork && h("small", null, "No network knows this setup, so these chances are rough."),
        mistakeList(mistakes, options),
      );
      setCursor(decision);
    } catch (error) {
      signal.throwIfAborted();
      fill(body, h("p", { class: "notice bad" }, /** @type {Error} */ (error).message), button("Try again", load));
    }
  }

  /** @param {number} now The decision that the board shows. */
  function setCursor(now) {
    decision = now;
    cursor.hidden = now < 0;
    cursor.style.setProperty("--x", `${analysis ? xOf(analysis, now) : 0}`);
    for (const item of body.querySelectorAll("[data-decision]")) {
      item.setAttribute("aria-current", `${item.getAttribute("data-decision") === `${now}`}`);
    }
  }

  load();
  return { element: panel("Chances of winning", body), setCursor };
}

/**
 * @param {Analysis} analysis
 * @param {number} decision
 */
function xOf({ chances }, decision) {
  return decision / Math.max(1, chances[0].values.length - 1);
}

/**
 * @param {Analysis} analysis
 * @param {Mistake[]} mistakes
 * @param {ReviewOptions} options
 * @param {Element} cursor
 */
function chancesChart(analysis, mistakes, { names, sides, seat, jump }, cursor) {
  const mainSeat = seat ?? 0;
  /** @type {import("./plot.js").Point[][]} */
  const curves = analysis.chances.map(({ values }) => values.map((chance, x) => [xOf(analysis, x), chance]));
  // Between two sides, the other's line would only mirror this one.
  const rivals = new Set(sides).size > 2 ? [...sides.keys()].filter((other) => sides[other] !== sides[mainSeat]) : [];
  const { values } = analysis.chances[mainSeat];
  const [first, least, most] = [values[0], Math.min(...values), Math.max(...values)].map(percent);
  const { element, area } = plot({
    description: `The chances of ${names[mainSeat]} began at ${first}, and ran between ${least} and ${most}.`,
    gridlines: [0, 0.5, 1].map((chance) => [chance, percent(chance)]),
    ends: ["Start", "End"],
    shapes: [
      line("fill", [[0, 0], ...curves[mainSeat], [1, 0]], { "data-seat": mainSeat }),
      ...rivals.map((rival, nth) => line(`curve dashed-${nth}`, curves[rival], { "data-seat": rival })),
      line("curve lead", curves[mainSeat], { "data-seat": mainSeat }),
    ],
    marks: [
      cursor,
      ...mistakes.map(({ decision }, nth) =>
        h("span", { class: "pin", "aria-hidden": true, ...at(curves[mainSeat][decision]) }, nth + 1),
      ),
    ],
  });
  area.addEventListener("click", ({ clientX, target }) => {
    const pinned = mistakes[[...area.querySelectorAll(".pin")].indexOf(/** @type {Element} */ (target))];
    const { left, width } = area.getBoundingClientRect();
    const share = Math.min(1, Math.max(0, (clientX - left) / width));
    jump(pinned?.decision ?? Math.round(share * (values.length - 1)), pinned?.seat ?? seat);
  });
  const legend = [mainSeat, ...rivals].map((shown, nth) => {
    const kind = `curve ${nth ? `dashed-${nth - 1}` : "lead"}`;
    const sample = s("line", { class: kind, "data-seat": shown, x2: 28, y1: 4, y2: 4 });
    return h("li", null, s("svg", { viewBox: "0 0 28 8", "aria-hidden": true }, sample), h("bdi", null, names[shown]));
  });
  return [element, h("ul", { class: "legend" }, legend)];
}

/**
 * @param {Mistake[]} mistakes
 * @param {ReviewOptions} options
 */
function mistakeList(mistakes, { names, seat, isOwn, jump }) {
  if (!mistakes.length) return h("p", null, `The AI finds no real mistake${isOwn ? " in your play" : ""}.`);
  const items = mistakes.map((mistake, nth) => {
    const label = [
      h("span", { class: "pin" }, nth + 1),
      h(
        "span",
        { class: "choices" },
        h("span", null, seat === null ? [h("bdi", null, names[mistake.seat]), ": "] : "Played: ", mistake.played),
        h("b", { class: "bad" }, percent(mistake.chance)),
        h("span", null, "Better: ", mistake.better),
        h("b", { class: "good" }, percent(mistake.betterChance)),
      ),
    ];
    const attributes = { "data-decision": mistake.decision, title: "Show this position" };
    return h(
      "li",
      null,
      button(label, () => jump(mistake.decision, mistake.seat), attributes),
    );
  });
  return [h("h3", null, isOwn ? "Your worst mistakes" : "The worst mistakes"), h("ol", { class: "mistakes" }, items)];
}
