// Steps through a finished match, both ways.

import { boardFor } from "../boards.js";
import { fill, h, setText } from "../dom.js";
import { button, field, select } from "../parts/controls.js";
import { resultTexts } from "../parts/game-over.js";
import { icon } from "../parts/icons.js";
import { createLog, latestText } from "../parts/log.js";
import { paceField } from "../parts/pace.js";
import { ranking } from "../parts/results.js";
import { createReview, playOn } from "../parts/review.js";
import { guideOfMatch, openRules, RULES_KEYS } from "../parts/rules.js";
import { saveFile } from "../parts/sharing.js";
import { atDecision, atMoment, Playhead } from "../playhead.js";
import { link, replaceAddress, setTitle } from "../routes.js";
import { call, required } from "../rpc.js";
import { positionOf } from "../scene.js";
import { fetchTable } from "../table-stream.js";
import { OPENED_FILE } from "./replays.js";

const BAD_LINK = "This link to a replay is damaged or cut short. Copy it again, or choose the match under Replays.";

/** @param {import("../routes.js").ScreenContext} context */
export async function replayScreen({ parts, query, signal, lobby }) {
  const source = sourceOf(parts);
  const playhead = new Playhead(source, signal);
  /** @param {string} key */
  const numberParam = (key) => (/^\d{1,9}$/.test(query.get(key) ?? "") ? Number(query.get(key)) : null);
  const linked = numberParam("moment");
  await playhead.load(numberParam("seat"), linked ? atMoment(linked) : atDecision(numberParam("decision") ?? 0));
  const [configuration, match] = [required(playhead.configuration), required(playhead.match)];
  const { sides } = configuration;
  const guide = guideOfMatch(lobby, configuration);
  const names = match.seats.map(({ name }) => name);
  const board = boardFor(configuration);
  playhead.split = board.stages;
  const log = createLog({ isNumbered: true });
  const transport = createTransport(playhead, match.decisions);
  const latest = h("p", { class: "latest", "aria-live": "polite" });

  /** @type {[string, string][]} */
  const viewers = names.map((name, seat) => [`${seat}`, name]);
  const viewer = select([["", "A spectator"], ...viewers], "", (seat) =>
    playhead.load(seat ? Number(seat) : null, ({ number }) => number >= playhead.moment.number),
  );
  const review = createReview(source, signal, {
    names,
    sides,
    canSearch: guide.game.canSearch,
    jump(decision, seat) {
      scrollTo({ top: 0 });
      if (seat === playhead.seat) playhead.seek(atDecision(decision));
      else playhead.load(seat, atDecision(decision));
    },
    onLoad: () => playhead.onChange([]),
  });
  /** The viewer's seat, or for a spectator the one that must act. */
  const seatToPlay = () => playhead.seat ?? playhead.moment.mover ?? 0;
  const playOnHere = button("Play on from here", () => playOn(source, playhead.moment.decisions, seatToPlay()), {
    class: "small",
    title: "Start a new unrated game against bots, from this position",
  });

  let shownSeat = "";
  playhead.onChange = (events) => {
    const { moment, seat, past } = playhead;
    const position = positionOf(past);
    review.show(seat, moment.decisions);
    const mistake = moment.moverName ? null : review.mistake;
    board.show({ ...position, events, names, seat, turn: null, hints: null, mistake, choose() {} });
    log.show(past);
    log.scrollToLatest();
    setText(latest, latestText(past));
    transport.show();
    playOnHere.disabled = position.over || Boolean(moment.moverName);
    if (shownSeat !== `${seat ?? ""}`) viewer.value = shownSeat = `${seat ?? ""}`;
    // A seat's leaving makes a second moment at one decision, which only its number tells from the first.
    const number = past.at(-2)?.decisions === moment.decisions ? moment.number : null;
    replaceAddress(link(["replay", ...parts], { seat, decision: moment.decisions, moment: number }));
  };
  playhead.onChange([]);
  setTitle(`Replay of ${guide.game.title}`);

  const save = async () =>
    saveFile(`${match.game.replace(/\W+/g, "-")}-${parts.at(-1)}.json`, await replayText(source, signal));
  const extras = [
    button("Rules", () => openRules(guide), { class: "small", "aria-keyshortcuts": RULES_KEYS }),
    (source.leagueMatchId || source.tableId) && button("Save the replay", save, { class: "small" }),
  ];
  const { title, explanation } = resultTexts(match, null, sides);
  return h(
    "div",
    { class: "match replay" },
    h(
      "div",
      { class: "card bar" },
      h("div", { class: "headline" }, h("h1", null, "Replay"), transport.position),
      transport.controls,
      latest,
    ),
    h("div", { class: "board" }, board.element),
    h(
      "div",
      { class: "side" },
      h("div", { class: "card row settings" }, field("Seen by", viewer), playOnHere),
      log.element,
      review.element,
      h(
        "div",
        { class: "card stack" },
        h("header", null, h("h2", null, title), h("p", { class: "explanation" }, explanation)),
        ranking(match.seats, sides),
        h("div", { class: "row settings" }, paceField(), extras),
      ),
    ),
  );
}

/**
 * The buttons and the slider that move through a replay.
 * @param {Playhead} playhead
 * @param {number} decisions
 */
function createTransport(playhead, decisions) {
  /**
   * @param {Parameters<typeof icon>[0]} name
   * @param {string} label
   * @param {string} key
   * @param {() => void} action
   */
  function control(name, label, key, action) {
    const attributes = {
      "aria-label": label,
      title: label,
      "aria-keyshortcuts": key,
      "data-repeatable": name !== "play",
    };
    return button(icon(name), action, { class: "square", ...attributes });
  }
  /** @param {number} decision */
  const seek = (decision) => playhead.seek(atDecision(decision < decisions ? decision : Infinity));
  const play = control("play", "Play", "Space", () => playhead.toggle());
  const buttons = h(
    "div",
    { class: "tools transport" },
    control("first", "Start", "Home", () => playhead.seek(atMoment(0))),
    control("previous", "Back", "ArrowLeft", () => playhead.step(-1)),
    play,
    control("next", "Forward", "ArrowRight", () => playhead.step(1)),
    control("last", "End", "End", () => seek(Infinity)),
  );
  const slider = h("input", { type: "range", max: decisions, "aria-label": "Move" });
  slider.addEventListener("input", () => seek(slider.valueAsNumber));
  const position = h("span", { class: "position" });
  return {
    position,
    controls: [buttons, slider],
    show() {
      const { moment, isPlaying } = playhead;
      position.textContent = `Move ${moment.decisions} of ${decisions}`;
      slider.valueAsNumber = moment.decisions;
      // Replacing the icon between a press and its release would lose the click.
      if (play.title === (isPlaying ? "Pause" : "Play")) return;
      play.title = play.ariaLabel = isPlaying ? "Pause" : "Play";
      fill(play, icon(isPlaying ? "pause" : "play"));
    },
  };
}

/**
 * @param {string[]} parts
 * @returns {import("#proto/lobby").MatchSource}
 */
function sourceOf([kind, id = "", number = ""]) {
  const isNumber = (/** @type {string} */ text) => /^\d{1,18}$/.test(text);
  if (kind === "table" && id) return { tableId: id };
  if (kind === "league" && isNumber(id)) return { leagueMatchId: id };
  if (kind === "run" && isNumber(number)) return { runMatch: { run: id, number } };
  if (kind !== "file") throw new Error(BAD_LINK);
  const replayJson = sessionStorage.getItem(OPENED_FILE);
  if (replayJson !== null) return { replayJson };
  throw new Error("This replay is from a file, which a link does not carry. Open the file under Replays.");
}

/**
 * @param {import("#proto/lobby").MatchSource} source
 * @param {AbortSignal} signal
 */
async function replayText({ leagueMatchId, tableId }, signal) {
  if (!tableId) return (await call("League/GetLeagueReplay", { matchId: leagueMatchId }, { signal })).replayJson;
  // Fetching the table makes the Lobby load an old match back into the Arena.
  const table = required(await fetchTable(tableId, { signal }));
  return (await call("Arena/GetReplay", { matchId: table.match?.id }, { signal })).replayJson;
}
