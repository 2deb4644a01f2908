// The review of a finished match: a chart of the chances of winning, and the worst mistakes.

import { fill, h, s } from "../dom.js";
import { percent } from "../format.js";
import { enterTable, randomToken, withToken } from "../lobby.js";
import { call } from "../rpc.js";
import { readStored, storedSeat } from "../storage.js";
import { button, panel } from "./controls.js";
import { icon } from "./icons.js";
import { at, line, plot } from "./plot.js";

/** @import { AnalyseResponse as Analysis, MatchSource, Mistake } from "#proto/lobby" */

/**
 * @typedef {object} ReviewOptions
 * @property {string[]} names
 * @property {number[]} sides
 * @property {boolean} canSearch Whether the game can be reviewed at all.
 * @property {(decision: number, seat: number | null) => void} jump
 * @property {() => void} [onLoad]
 */

const MISTAKES_SHOWN = 3;

/**
 * Opens a position of a finished match as a new, unrated one.
 * @param {MatchSource} source
 * @param {number} decision
 * @param {number} seat
 */
export async function playOn(source, decision, seat) {
  const request = { source, decision, seat, name: readStored("name"), token: randomToken() };
  enterTable(await withToken((token) => call("Lobby/PlayOn", request, { token })));
}

/**
 * @param {MatchSource} source
 * @param {AbortSignal} signal
 * @param {ReviewOptions} options
 */
export function createReview(source, signal, options) {
  const body = h("div", { class: "stack review" });
  const cursor = h("span", { class: "cursor" });
  /** @type {Analysis | undefined} */
  let analysis;
  /** @type {{seat: number | null, decision: number | null}} */
  let shown = { seat: null, decision: null };

  const mistakes = () =>
    analysis?.mistakes.filter(({ seat }) => shown.seat === null || seat === shown.seat).slice(0, MISTAKES_SHOWN) ?? [];

  async function load() {
    fill(body, h("p", { class: "loading" }, "Going over every move…"));
    try {
      analysis = await withToken((token) => call("Lobby/Analyse", { source }, { token, signal }));
    } catch (error) {
      signal.throwIfAborted();
      fill(body, h("p", { class: "notice bad" }, /** @type {Error} */ (error).message), button("Try again", load));
      return;
    }
    draw(analysis);
    placeCursor(analysis);
    options.onLoad?.();
  }

  /** @param {Analysis} analysis */
  function draw(analysis) {
    fill(
      body,
      chancesChart(analysis, mistakes(), shown.seat, options, cursor),
      !analysis.byNetwork && h("small", null, "No network knows this setup, so these chances are rough."),
      mistakeList(source, mistakes(), shown.seat, options),
    );
  }

  /** @param {Analysis} analysis */
  function placeCursor(analysis) {
    cursor.hidden = shown.decision === null;
    cursor.style.setProperty("--x", `${xOf(analysis, shown.decision ?? 0)}`);
    for (const item of body.querySelectorAll("[data-decision]")) {
      item.setAttribute("aria-current", `${item.getAttribute("data-decision") === `${shown.decision}`}`);
    }
  }

  if (options.canSearch) load();
  return {
    element: options.canSearch && panel("Chances of winning", body),
    /**
     * @param {number | null} seat Whose chances and mistakes to show, or null for everyone's.
     * @param {number | null} decision The one that the board shows, if the board follows the review.
     */
    show(seat, decision) {
      const isNewSeat = seat !== shown.seat;
      shown = { seat, decision };
      if (!analysis) return;
      if (isNewSeat) draw(analysis);
      placeCursor(analysis);
    },
    /** The listed mistake that was made at the decision that is shown, if there is one. */
    get mistake() {
      return mistakes().find(({ decision }) => decision === shown.decision) ?? null;
    },
  };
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
 * @param {number | null} seat
 * @param {ReviewOptions} options
 * @param {Element} cursor
 */
function chancesChart(analysis, mistakes, seat, { names, sides, jump }, cursor) {
  const mainSeat = seat ?? 0;
  /** @type {import("./plot.js").Point[][]} */
  const curves = analysis.chances.map(({ values }) => values.map((chance, x) => [xOf(analysis, x), chance]));
  // Between two sides, the other's line adds little. It is drawn for a spectator, since some pins lie on it.
  const hasRivals = seat === null || new Set(sides).size > 2;
  const rivals = [...sides.keys()].filter((other) => hasRivals && sides[other] !== sides[mainSeat]);
  const { values } = analysis.chances[mainSeat];
  const [first, least, most] = [values[0], Math.min(...values), Math.max(...values)].map(percent);
  /** @type {import("./plot.js").Point[][]} From the chance with the best choice to that with the one played. */
  const drops = mistakes.map(({ decision, chance, betterChance }) =>
    [betterChance, chance].map((y) => [xOf(analysis, decision), y]),
  );
  const { element, area } = plot({
    description: `The chances of ${names[mainSeat]} began at ${first}, and ran between ${least} and ${most}.`,
    gridlines: [0, 0.5, 1].map((chance) => [chance, percent(chance)]),
    ends: ["Start", "End"],
    shapes: [
      line("fill", [[0, 0], ...curves[mainSeat], [1, 0]], { "data-seat": mainSeat }),
      ...rivals.map((rival, nth) => line(`curve dashed-${nth}`, curves[rival], { "data-seat": rival })),
      line("curve lead", curves[mainSeat], { "data-seat": mainSeat }),
      ...drops.map((drop) => line("drop", drop)),
    ],
    marks: [
      cursor,
      ...drops.map(([top], nth) => h("span", { class: "pin", "aria-hidden": true, ...at(top) }, nth + 1)),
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
 * @param {MatchSource} source
 * @param {Mistake[]} mistakes
 * @param {number | null} seat
 * @param {ReviewOptions} options
 */
function mistakeList(source, mistakes, seat, { names, jump }) {
  const isOwn = Boolean(source.tableId && storedSeat(source.tableId, `${seat}`));
  if (!mistakes.length) return h("p", null, `The AI finds no real mistake${isOwn ? " in your play" : ""}.`);
  const items = mistakes.map((mistake, nth) => {
    const { decision } = mistake;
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
    return h(
      "li",
      null,
      button(label, () => jump(decision, mistake.seat), { "data-decision": decision, title: "Show this position" }),
      button([icon("play"), "Play on"], () => playOn(source, decision, mistake.seat), {
        class: "play-on",
        "aria-label": `Play on from here, before mistake ${nth + 1}`,
        title: "Play on from here, in a new unrated game",
      }),
    );
  });
  return [h("h3", null, isOwn ? "Your worst mistakes" : "The worst mistakes"), h("ol", { class: "mistakes" }, items)];
}
