// The board of a match in progress, with its status bar, hints, log and list of seats.

import { boardFor } from "../boards.js";
import { fill, h } from "../dom.js";
import { percent, resultText } from "../format.js";
import { bindKeys, restoreFocus } from "../keys.js";
import { LiveMatch } from "../live-match.js";
import { absolute, link, setTitle } from "../routes.js";
import { button, keyCap, panel } from "./controls.js";
import { createCountdown } from "./countdown.js";
import { confirmDialog, openDialog } from "./dialogs.js";
import { gameOver } from "./game-over.js";
import { icon } from "./icons.js";
import { createLog, latestText } from "./log.js";
import { paceField } from "./pace.js";
import { seatList } from "./results.js";
import { introduction, openRules, rulesKeys } from "./rules.js";
import { copyField } from "./sharing.js";

const HINTS_LISTED = 4;

/**
 * @param {object} match
 * @param {import("#proto/lobby").Table} match.table
 * @param {import("#proto/arena").Configuration} match.configuration
 * @param {ReturnType<typeof import("./rules.js").findGuide>} match.guide
 * @param {import("../storage.js").StoredSeat | undefined} match.stored
 * @param {AbortSignal} match.signal
 */
export function matchView({ table, configuration, guide, stored, signal }) {
  const live = new LiveMatch(table, { token: stored?.token, signal }, update);
  const { seat } = live;
  const board = boardFor(configuration);
  const log = createLog();
  const countdown = createCountdown(signal);

  const status = h("h1", { "aria-live": "polite" });
  const latest = h("p", { class: "latest", "aria-live": "polite" });
  const errorText = h("p", { class: "notice bad", role: "alert" });
  const hint = button([icon("bulb"), "Hint", keyCap("H")], () => live.askHint(), { "aria-keyshortcuts": "H" });
  const skip = button([icon("skip"), "Skip", keyCap("Space")], () => live.skip(), { "aria-keyshortcuts": "Space" });
  const rules = button([icon("book"), "Rules", keyCap("R")], () => openRules(guide), { "aria-keyshortcuts": "R" });
  const resign = button([icon("flag"), "Resign"], () => confirmResign(live), { class: "small" });
  const share = button("Share", () => openShareDialog(table.id), { class: "small" });
  const headline = h("div", { class: "headline" }, status, countdown.element);
  const tools = h("div", { class: "tools" }, hint, skip, rules);
  const intro = introduction(guide);
  const extras = h("div", { class: "extras" }, seat !== null && intro.element);
  const hints = h("div", { "aria-live": "polite" });
  const seats = h("div");
  const settings = h("div", { class: "row settings" }, paceField(), share, resign);
  const players = h("div", { class: "card stack" }, seats, settings);
  const element = h(
    "div",
    { class: "match" },
    h("div", { class: "card bar" }, headline, tools, latest, errorText),
    extras,
    h("div", { class: "board" }, board.element),
    h("div", { class: "side" }, hints, log.element, players),
  );
  bindKeys({ h: () => hint.click(), " ": () => skip.click(), ...rulesKeys(guide) }, signal);

  /** @type {Partial<Pick<LiveMatch, "moment" | "turn" | "hint">>} */
  let drawn = {};

  /** @param {import("#proto/lobby").Moment[]} newMoments */
  function update(newMoments) {
    const { moment, turn, result, isBusy, isBehind, table } = live;
    if (newMoments.length) log.add(newMoments);
    setText(latest, latestText(newMoments) ?? latest.textContent);
    setText(errorText, live.isConnected ? table.problem : "The connection is lost. The match is safe. Trying again…");
    setText(status, result ? resultText(result, seat, configuration.sides) : statusText(live));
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
    if (moment && !isBusy && (moment !== drawn.moment || turn !== drawn.turn || live.hint !== drawn.hint)) {
      draw(moment);
    }
  }

  /** @param {import("#proto/lobby").Moment} moment */
  function draw(moment) {
    const { turn, result, table } = live;
    if (turn !== drawn.turn) countdown.set(turn?.timeLeft);
    drawn = { moment, turn, hint: live.hint };
    board.show({
      view: moment.view,
      events: moment.events,
      names: table.chairs.map(({ name }) => name),
      seat,
      turn,
      hints: live.hint && new Map(live.hint.map(({ action, winChance }) => [action, winChance])),
      choose(action) {
        intro.dismiss();
        live.choose(action);
      },
      over: Boolean(result),
    });
    fill(hints, live.hint && hintList(live.hint));
    if (result) {
      fill(extras, gameOver({ table, result, sides: configuration.sides, stored, signal }));
      seats.hidden = true;
      scrollTo({ top: 0 });
    }
    if (turn) restoreFocus(board.element.querySelector("[data-action], [data-pick]"));
  }

  return { element, live };
}

/**
 * Sets the text only if it differs, since a screen reader announces every write.
 * @param {Element} element
 * @param {string} text
 */
function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** @param {LiveMatch} live */
function statusText({ moment, seat, table }) {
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

/** @param {LiveMatch} live */
async function confirmResign(live) {
  const question = { title: "Resign?", text: "You will rank last in this match.", yes: "Resign" };
  if (await confirmDialog(question)) await live.resign();
}

/** @param {string} tableId */
function openShareDialog(tableId) {
  openDialog(
    "Let others watch",
    h("p", null, "Anyone with this link can watch. They see no secrets, and cannot move."),
    copyField("The link for spectators", absolute(link(["table", tableId]))),
  );
}
