// The board of a match in progress, with its status bar, hints, log and list of seats.

import { boardFor } from "../boards.js";
import { fill, h, setText } from "../dom.js";
import { percent } from "../format.js";
import { focusQuestion } from "../keys.js";
import { LiveMatch } from "../live-match.js";
import { isAsked, isOut } from "../pacing.js";
import { absolute, link, setTitle } from "../routes.js";
import { positionOf } from "../scene.js";
import { createClocks } from "./clocks.js";
import { button, keyCap, panel } from "./controls.js";
import { confirmDialog, openDialog } from "./dialogs.js";
import { createGameOver, resultTexts } from "./game-over.js";
import { icon } from "./icons.js";
import { createLog, latestText } from "./log.js";
import { toast } from "./notices.js";
import { paceField } from "./pace.js";
import { seatList } from "./results.js";
import { introduction, openRules, RULES_KEYS } from "./rules.js";
import { copyField } from "./sharing.js";

const HINTS_LISTED = 4;

/**
 * @param {import("#proto/lobby").Table} table
 * @param {import("#proto/arena").Configuration} configuration
 * @param {ReturnType<typeof import("./rules.js").findGuide>} guide
 * @param {{token?: string, signal: AbortSignal}} options
 */
export function matchView(table, configuration, guide, options) {
  const board = boardFor(configuration);
  const live = new LiveMatch(table, board.stages, options, update);
  const { seat } = live;
  const { sides } = configuration;
  const log = createLog();
  const clocks = createClocks(options.signal);
  const seatClocks = table.chairs.map(({ name }, at) => clocks.display(`Time left for ${name}`, () => at));

  const status = h("h1", { "aria-live": "polite" });
  const moversClock = clocks.display("Time left", () => (isOut(live.moment, seat) ? undefined : live.moment?.mover));
  const latest = h("p", { class: "latest", "aria-live": "polite" });
  const explanation = h("p", { class: "explanation", role: "status" });
  const problem = h("p", { class: "notice bad", role: "alert" });
  // Each tool keeps its place for the whole match, so that a click never lands on one that has just taken another's.
  const takeBack = tool("undo", "Take back", "U", () => live.takeBack());
  const hint = tool("bulb", "Hint", "H", () => live.askHint());
  const skip = tool("skip", "Skip", "Space", () => live.skip(), { "data-repeatable": true });
  const rules = tool("book", "Rules", "R", () => openRules(guide), { "aria-keyshortcuts": RULES_KEYS });
  const resign = button([icon("flag"), "Resign"], () => confirmResign(live), { class: "small" });
  const share = button("Share", () => openShareDialog(table.id), { class: "small" });
  const headline = h("div", { class: "headline" }, status, moversClock);
  const tools = h("div", { class: "tools" }, takeBack, hint, skip, rules);
  const intro = introduction(guide);
  const [outcome, hints, review, seats] = [h("div", { class: "outcome" }), h("div"), h("div"), h("div")];
  hints.ariaLive = "polite";
  const players = h(
    "div",
    { class: "card stack" },
    seats,
    h("div", { class: "row settings" }, paceField(), share, resign),
  );
  const element = h(
    "div",
    { class: "match" },
    h("div", { class: "card bar" }, headline, tools, explanation, latest, problem),
    outcome,
    h("div", { class: "board" }, board.element),
    h("div", { class: "side" }, seat !== null && intro.element, hints, log.element, review, players),
  );

  /** @type {Partial<Pick<LiveMatch, "moment" | "turn" | "hint">>} */
  let drawn = {};
  /** @type {ReturnType<typeof createGameOver> | undefined} */
  let gameOver;

  function update() {
    const { moment, turn, result, isBusy, table } = live;
    element.dataset.state = result ? "over" : isBusy ? "busy" : turn ? "turn" : "waiting";
    setText(problem, table.problem);
    showTools();
    if (!moment) return;
    element.dataset.decisions = `${moment.decisions}`;
    const texts = result ? resultTexts(result, seat, sides) : statusTexts(moment, table);
    setText(status, texts.title);
    setText(explanation, texts.explanation);
    setText(latest, latestText(live.past));
    setTitle(`${texts.title} · ${guide.game.title}`);
    log.show(live.past);
    const note = table.rated ? "This match counts for your rating. It has no hints." : table.caveat;
    fill(seats, !result && seatList(table, moment, seatClocks), note && h("small", null, note));
    clocks.tick();
    showOutcome();
    // A turn follows its moment by one round trip. Drawing them together keeps the controls from blinking.
    if (!isBusy && (moment !== drawn.moment || turn !== drawn.turn || live.hint !== drawn.hint)) drawBoard();
  }

  function showTools() {
    const { moment, result, table } = live;
    const isPlaying = seat !== null && !isOut(moment, seat) && !result;
    takeBack.hidden = !isPlaying && !live.canTakeBack;
    takeBack.disabled = !live.canTakeBack;
    hint.hidden = !isPlaying || table.rated || !guide.game.canSearch;
    hint.disabled = !isAsked(moment, seat);
    skip.hidden = Boolean(result);
    skip.disabled = !live.isBehind;
    resign.hidden = !isPlaying;
  }

  function showOutcome() {
    const { result, table } = live;
    if (result !== gameOver?.result) {
      gameOver = result && createGameOver(table, result, sides, guide.game.canSearch, options);
      fill(outcome, gameOver?.element);
      fill(review, gameOver?.review);
      intro.element?.remove();
      scrollTo({ top: 0 });
    }
    gameOver?.show(table);
  }

  function drawBoard() {
    const { moment, turn, hint, past, table } = live;
    const isNewQuestion = turn && turn.decision !== drawn.turn?.decision;
    drawn = { moment, turn, hint };
    board.show({
      ...positionOf(past),
      events: live.takeNewEvents(),
      names: table.chairs.map(({ name }) => name),
      seat,
      turn,
      hints: hint && new Map(hint.map(({ action, winChance }) => [action, winChance])),
      mistake: null,
      choose(action, followUp) {
        intro.dismiss();
        live.choose(action, followUp);
      },
    });
    fill(hints, hint && turn && hintList(hint, turn));
    if (isNewQuestion) focusQuestion(board.element);
  }

  return {
    element,
    /** @param {import("#proto/lobby").FollowTableResponse} update */
    receive(update) {
      if (update.rewind && !live.isTakingBack) toast(update.rewind.text);
      if (update.status) clocks.set(update.status.clocks);
      live.receive(update);
    },
  };
}

/**
 * @param {Parameters<typeof icon>[0]} iconName
 * @param {string} label
 * @param {string} key
 * @param {() => unknown} action
 * @param {import("../dom.js").Attributes} [attributes]
 */
function tool(iconName, label, key, action, attributes) {
  return button([icon(iconName), label, keyCap(key)], action, { "aria-keyshortcuts": key, ...attributes });
}

/**
 * Whose turn it is, or that the viewer is out, and the sentences that stand under that.
 * @param {import("../scene.js").Stage} moment
 * @param {import("#proto/lobby").Table} table
 */
function statusTexts(moment, { seat, chairs }) {
  const out = moment.out.find((out) => out.seat === seat);
  if (out) return { title: "You are out", explanation: `${out.label}. The server plays your seat, and you can watch.` };
  if (moment.mover === seat) return { title: moment.isAutomatic ? "Nothing to decide" : "Your turn", explanation: "" };
  const mover = moment.mover ?? -1;
  const name = moment.moverName ?? (isOut(moment, mover) ? "The server" : chairs[mover].name);
  return { title: `${name} is playing`, explanation: "" };
}

/**
 * @param {import("#proto/advisor").RatedAction[]} actions Best first.
 * @param {import("#proto/arena").Turn} turn
 */
function hintList(actions, { prompt }) {
  const items = actions.slice(0, HINTS_LISTED).map(({ action, label, winChance }, place) => {
    const title = prompt?.choices.find((choice) => choice.action === action)?.title ?? label;
    return h("li", { "--share": winChance }, title, h("b", null, place === 0 && "★ ", percent(winChance)));
  });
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
  if (!(await confirmDialog(question))) return;
  await live.resign();
  scrollTo({ top: 0 });
}

/** @param {string} tableId */
function openShareDialog(tableId) {
  openDialog(
    "Let others watch",
    h("p", null, "Anyone with this link can watch. They see no secrets, and cannot move."),
    copyField("The link for spectators", absolute(link(["table", tableId]))),
  );
}
