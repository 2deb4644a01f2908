// The finished matches that can be watched: this browser's, a tournament's, or a file's.

import { fill, h } from "../dom.js";
import { count, dateText } from "../format.js";
import { withToken } from "../lobby.js";
import { remembered } from "../navigation.js";
import { field, panel, showProblem } from "../parts/controls.js";
import { resultLink } from "../parts/match-list.js";
import { pagedList } from "../parts/paged-list.js";
import { link, setTitle } from "../routes.js";
import { call, retry, stream } from "../rpc.js";
import { readStored } from "../storage.js";
import { fetchTable } from "../table-stream.js";

const MAX_FILE_MEGABYTES = 1;
const PAGE_SIZE = 10;
export const OPENED_FILE = "delve-arena.1.replay";

/** @param {import("../routes.js").ScreenContext} context */
export async function replaysScreen({ lobby, signal }) {
  setTitle("Replays");
  const finished = readStored("seats").filter(({ finished }) => finished);
  const own = (await Promise.all(finished.map(ownMatch))).filter(Boolean);
  return h(
    "div",
    { class: "page" },
    h("h1", null, "Replays"),
    panel(
      "Your matches",
      own.length ? h("ul", { class: "links" }, own) : h("p", null, "None yet. Those that you finish are kept here."),
    ),
    lobby.runs.map((run) => runPanel(run, signal)),
    filePanel(signal),
  );
}

/**
 * The link to a stored seat's replay, or null if the server has cleared its table away.
 * @param {import("../storage.js").StoredSeat} stored
 */
async function ownMatch({ tableId, seat, since }) {
  const match = (await fetchTable(tableId))?.match;
  if (!match?.over || match.abandoned) return null;
  return resultLink(match.seats, link(["replay", "table", tableId], { seat }), `${match.verdict} ${dateText(since)}`);
}

/**
 * @param {string} run
 * @param {AbortSignal} signal
 */
function runPanel(run, signal) {
  const shown = remembered(`run ${run}`, { first: 0, summary: "" });
  const summary = h("small", null, shown.summary);
  const results = h("div");
  const first = h("input", { type: "number", min: 0, max: 1e15, value: shown.first, onchange: list });
  function list() {
    if (!first.checkValidity()) return;
    shown.first = Number(first.value);
    /** @param {string} [last] */
    async function rowsAfter(last) {
      const request = { run, firstNumber: `${last ? Number(last) + 1 : shown.first}`, pageSize: PAGE_SIZE };
      const page = await call("Lobby/ListRunMatches", request, { signal });
      shown.summary = `${count(page.total)} matches of ${page.game}, numbered as in results.csv.`;
      summary.textContent = shown.summary;
      return page.matches.map(({ number, seats }) => ({
        key: number,
        element: resultLink(seats, link(["replay", "run", run, number]), `Match ${number}`),
      }));
    }
    fill(results, pagedList(`matches of ${run} from ${shown.first}`, rowsAfter, PAGE_SIZE));
  }
  list();
  return panel(`Tournament: ${run}`, h("div", { class: "row settings" }, field("From match", first), summary), results);
}

/** @param {AbortSignal} signal */
function filePanel(signal) {
  const input = h("input", { type: "file", accept: ".json,application/json", onchange: open });
  const fileField = field("Open a file", input, "One saved from this page, or by delve match --replay.");
  async function open() {
    const file = input.files?.[0];
    if (!file) return;
    showProblem(fileField, "");
    try {
      sessionStorage.setItem(OPENED_FILE, await checkedText(file, signal));
      location.hash = link(["replay", "file"]);
    } catch (error) {
      signal.throwIfAborted();
      input.value = "";
      showProblem(fileField, `${file.name}: ${/** @type {Error} */ (error).message}`);
    }
  }
  return panel("A replay file", fileField);
}

/**
 * Returns a file's text once the server has accepted it as a replay, and throws its reason if it does not.
 * @param {File} file
 * @param {AbortSignal} signal
 */
async function checkedText(file, signal) {
  if (file.size > MAX_FILE_MEGABYTES * 2 ** 20) {
    throw new Error(`This is over the limit of ${MAX_FILE_MEGABYTES} MB. Choose a replay of one match.`);
  }
  const source = { replayJson: await file.text() };
  /** @param {string} token */
  async function readFirst(token) {
    for await (const _ of stream("Lobby/Recount", { source }, { token, signal })) return;
  }
  await withToken((token) => retry(() => readFirst(token), signal));
  return source.replayJson;
}
