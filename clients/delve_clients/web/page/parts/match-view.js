// The board of a match in progress, and all that stands around it.

import { boardFor } from "../boards.js";
import { fill, h } from "../dom.js";
import { bindKeys, rescueFocus } from "../keys.js";
import { absolute, link, setTitle } from "../routes.js";
import { Sitting } from "../sitting.js";
import { percent, verdict } from "../words.js";
import { aftermath } from "./aftermath.js";
import { button, keyCap, panel } from "./controls.js";
import { createCountdown } from "./countdown.js";
import { confirmed, openDialog } from "./dialogs.js";
import { icon } from "./icons.js";
import { createLog, told } from "./log.js";
import { paceField } from "./pace.js";
import { seatList } from "./results.js";
import { introduction, openRules } from "./rules.js";
import { copyable } from "./sharing.js";

const HINTS_LISTED = 4;

/**
 * @param {object} match
 * @param {import("#proto/lobby").Table} match.table
 * @param {import("#proto/arena").Configuration} match.configuration
 * @param {ReturnType<typeof import("./rules.js").guideTo>} match.guide
 * @param {import("../saved.js").HeldSeat | undefined} match.held
 * @param {AbortSignal} match.signal
 */
export function matchView({ table, configuration, guide, held, signal }) {
  const sitting = new Sitting(table, { token: held?.token, signal }, update);
  const { seat } = sitting;
  const board = boardFor(configuration);
  const log = createLog();
  const countdown = createCountdown(signal);

  const status = h("h1", { "aria-live": "polite" });
  const latest = h("p", { class: "latest", "aria-live": "polite" });
  const trouble = h("p", { class: "notice bad", role: "alert" });
  const hint = button([icon("bulb"), "Hint", keyCap("H")], () => sitting.askHint(), { "aria-keyshortcuts": "H" });
  const skip = button([icon("skip"), "Skip", keyCap("Space")], () => sitting.skip(), { "aria-keyshortcuts": "Space" });
  const rules = button([icon("book"), "Rules", keyCap("R")], () => openRules(guide), { "aria-keyshortcuts": "R" });
  const resign = button([icon("flag"), "Resign"], () => giveUp(sitting), { class: "small" });
  const share = button("Share", () => offerLink(table.id), { class: "small" });
  const headline = h("div", { class: "headline" }, status, countdown.element);
  const tools = h("div", { class: "tools" }, hint, skip, rules);
  const intro = introduction(guide);
  const lessons = h("div", { class: "lessons" }, seat !== null && intro.element);
  const advice = h("div", { "aria-live": "polite" });
  const seats = h("div");
  const settings = h("div", { class: "row settings" }, paceField(), share, resign);
  const roster = h("div", { class: "card stack" }, seats, settings);
  const element = h(
    "div",
    { class: "match" },
    h("div", { class: "card bar" }, headline, tools, latest, trouble),
    lessons,
    h("div", { class: "board" }, board.element),
    h("div", { class: "side" }, advice, log.element, roster),
  );
  bindKeys(
    { h: () => hint.click(), " ": () => skip.click(), r: () => rules.click(), "?": () => rules.click() },
    signal,
  );

  /** @type {Partial<Pick<Sitting, "moment" | "turn" | "hint">>} */
  let drawn = {};

  /** @param {import("#proto/lobby").Moment[]} fresh */
  function update(fresh) {
    const { moment, turn, result, isBusy, isBehind, table } = sitting;
    if (fresh.length) log.add(fresh);
    const news = fresh.map(told).findLast((lines) => lines.length);
    if (news) latest.textContent = news.join(" ");
    write(trouble, sitting.isConnected ? table.problem : "The connection is lost. The match is safe. Trying again…");
    write(status, result ? verdict(result, seat, configuration.sides) : standing(sitting));
    setTitle(`${status.textContent} · ${guide.game.title}`);
    element.dataset.state = result ? "over" : isBusy ? "busy" : turn ? "turn" : "waiting";
    element.dataset.decisions = `${moment?.decisions ?? ""}`;
    const hasLeft = seat === null || table.match?.seats[seat].forfeit !== "FORFEIT_UNSPECIFIED";
    resign.hidden = hasLeft || Boolean(result);
    skip.hidden = Boolean(result) || (!isBehind && !hasLeft);
    skip.disabled = !isBehind;
    hint.hidden = table.rated || resign.hidden || !skip.hidden;
    hint.disabled = table.rated || moment?.mover !== seat;
    const note = table.rated ? "This match counts for your rating. It has no hints." : table.caveat;
    fill(seats, seatList(table, moment?.mover), note ? h("small", null, note) : null);
    // A turn follows its moment by one round trip. Drawing them together keeps the controls from blinking.
    if (moment && !isBusy && (moment !== drawn.moment || turn !== drawn.turn || sitting.hint !== drawn.hint)) {
      draw(moment);
    }
  }

  /** @param {import("#proto/lobby").Moment} moment */
  function draw(moment) {
    const { turn, result, table } = sitting;
    if (turn !== drawn.turn) countdown.set(turn?.timeLeft);
    drawn = { moment, turn, hint: sitting.hint };
    board.show({
      view: moment.view,
      events: moment.events,
      names: table.chairs.map(({ name }) => name),
      seat,
      turn,
      hints: sitting.hint && new Map(sitting.hint.map(({ action, winChance }) => [action, winChance])),
      choose(action) {
        intro.dismiss();
        sitting.choose(action);
      },
      over: Boolean(result),
    });
    fill(advice, sitting.hint && hintList(sitting.hint));
    if (result) {
      fill(lessons, aftermath({ table, result, sides: configuration.sides, held, signal }));
      seats.hidden = true;
      scrollTo({ top: 0 });
    }
    if (turn) rescueFocus(board.element.querySelector("[data-action], [data-pick]"));
  }

  return { element, sitting };
}

/**
 * A screen reader would say it again if it were written again.
 * @param {Element} element
 * @param {string} text
 */
function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** @param {Sitting} sitting */
function standing({ moment, seat, table }) {
  if (moment?.mover === undefined) return "Setting the table…";
  return moment.mover === seat ? "Your turn" : `${table.chairs[moment.mover].name} is playing`;
}

/** @param {import("#proto/advisor").RatedAction[]} actions */
function hintList(actions) {
  const items = actions
    .slice(0, HINTS_LISTED)
    .map(({ label, winChance }) => h("li", { "--share": winChance }, label, h("b", null, percent(winChance))));
  const rest = actions.length - items.length;
  return panel(
    "Your chance of winning",
    h("ol", { class: "hints" }, items),
    rest > 0 && h("small", null, `The board shows the other ${rest}.`),
  );
}

/** @param {Sitting} sitting */
async function giveUp(sitting) {
  const question = { title: "Resign?", text: "You will rank last in this match.", yes: "Resign" };
  if (await confirmed(question)) await sitting.resign();
}

/** @param {string} tableId */
function offerLink(tableId) {
  openDialog(
    "Let others watch",
    h("p", null, "Anyone with this link can watch. They see no secrets, and cannot move."),
    copyable("The link for spectators", absolute(link(["table", tableId]))),
  );
}
