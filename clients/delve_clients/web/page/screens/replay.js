// Steps through a finished match, both ways.

import { boardFor } from "../boards.js";
import { fill, h } from "../dom.js";
import { bindKeys } from "../keys.js";
import { button, field, iconButton, select } from "../parts/controls.js";
import { icon } from "../parts/icons.js";
import { createLog, latestText } from "../parts/log.js";
import { paceField } from "../parts/pace.js";
import { ranking } from "../parts/results.js";
import { createReview } from "../parts/review.js";
import { findGuide, openRules, rulesKeys } from "../parts/rules.js";
import { saveFile } from "../parts/sharing.js";
import { Playhead } from "../playhead.js";
import { link, replaceAddress, setTitle } from "../routes.js";
import { call, required } from "../rpc.js";
import { storedSeat } from "../storage.js";
import { fetchTable } from "../table-stream.js";
import { OPENED_FILE } from "./replays.js";

/** @param {import("../routes.js").ScreenContext} context */
export async function replayScreen({ parts, query, signal, lobby }) {
  const source = sourceOf(parts);
  const playhead = new Playhead(source, signal);
  /** @param {string} key */
  const numberParam = (key) => (/^\d{1,9}$/.test(query.get(key) ?? "") ? Number(query.get(key)) : null);
  await playhead.load(numberParam("seat"), numberParam("decision") ?? 0);
  const { configuration, match } = required(playhead.info);
  const guide = findGuide(lobby, match.game);
  const names = match.seats.map(({ name }) => name);
  const board = boardFor(configuration);
  const log = createLog();

  const position = h("span", { class: "position" });
  const latest = h("p", { class: "latest", "aria-live": "polite" });
  const slider = h("input", { type: "range", max: match.decisions, "aria-label": "Move" });
  slider.addEventListener("input", () => playhead.seek(slider.valueAsNumber));
  const play = iconButton("play", "Play", () => playhead.toggle());
  const steps = {
    Home: () => playhead.seek(0),
    ArrowLeft: () => playhead.step(-1),
    ArrowRight: () => playhead.step(1),
    End: () => playhead.seek(Infinity),
  };
  const transport = h(
    "div",
    { class: "tools transport" },
    iconButton("first", "Start", steps.Home),
    iconButton("previous", "Back", steps.ArrowLeft),
    play,
    iconButton("next", "Forward", steps.ArrowRight),
    iconButton("last", "End", steps.End),
  );
  bindKeys({ ...steps, " ": () => playhead.toggle(), ...rulesKeys(guide) }, signal);

  /** @type {[string, string][]} */
  const viewers = names.map((name, seat) => [`${seat}`, name]);
  const viewer = select([["", "A spectator"], ...viewers], "", async (seat) => {
    await playhead.load(seat ? Number(seat) : null, playhead.moment.decisions);
    const stale = review.element;
    review = reviewFor(playhead.seat);
    review.setCursor(playhead.moment.decisions);
    stale.replaceWith(review.element);
  });
  /** @type {import("../parts/review.js").ReviewOptions["jump"]} */
  function jump(decision, seat) {
    scrollTo({ top: 0 });
    if (seat === playhead.seat) playhead.seek(decision);
    else playhead.load(seat, decision);
  }
  /** @param {number | null} seat */
  function reviewFor(seat) {
    const isOwn = Boolean(source.tableId && storedSeat(source.tableId, `${seat}`));
    return createReview(source, { names, sides: configuration.sides, seat, isOwn, jump }, signal);
  }
  let review = reviewFor(playhead.seat);

  playhead.onChange = () => {
    const { moment, seat, isPlaying, past } = playhead;
    const over = moment.mover === undefined;
    board.show({ view: moment.view, events: moment.events, names, seat, turn: null, hints: null, choose() {}, over });
    log.clear();
    log.add(past);
    latest.textContent = latestText(past) ?? "";
    position.textContent = `Move ${moment.decisions} of ${match.decisions}`;
    slider.valueAsNumber = moment.decisions;
    viewer.value = `${seat ?? ""}`;
    play.title = play.ariaLabel = isPlaying ? "Pause" : "Play";
    fill(play, icon(isPlaying ? "pause" : "play"));
    review.setCursor(moment.decisions);
    replaceAddress(link(["replay", ...parts], { seat, decision: moment.decisions }));
  };
  playhead.onChange();
  setTitle(`Replay of ${guide.game.title}`);

  const save = async () => saveFile(`${match.game}-${parts.at(-1)}.json`, await replayText(source, signal));
  const extras = [
    button("Rules", () => openRules(guide), { class: "small" }),
    (source.leagueMatchId || source.tableId) && button("Save the replay", save, { class: "small" }),
  ];
  return h(
    "div",
    { class: "match" },
    h(
      "div",
      { class: "card bar" },
      h("div", { class: "headline" }, h("h1", null, "Replay"), position),
      transport,
      slider,
      latest,
    ),
    h("div", { class: "board" }, board.element),
    h(
      "div",
      { class: "side" },
      review.element,
      log.element,
      h(
        "div",
        { class: "card stack" },
        ranking(match.seats, configuration.sides),
        h("div", { class: "row settings" }, field("Seen by", viewer), paceField(), extras),
      ),
    ),
  );
}

/**
 * @param {string[]} parts
 * @returns {import("#proto/lobby").MatchSource}
 */
function sourceOf([kind, id, number]) {
  if (kind === "table") return { tableId: id };
  if (kind === "league") return { leagueMatchId: id };
  if (kind === "run") return { runMatch: { run: id, number } };
  const replayJson = sessionStorage.getItem(OPENED_FILE);
  if (kind !== "file" || replayJson === null) throw new Error("No replay is open. Choose one under Replays.");
  return { replayJson };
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
