// The finished matches that can be watched: this browser's, a tournament's, or a file's.

import { fill, h } from "../dom.js";
import { count, dateText } from "../format.js";
import { field, panel } from "../parts/controls.js";
import { pagedList } from "../parts/paged-list.js";
import { resultLink } from "../parts/results.js";
import { link, setTitle } from "../routes.js";
import { call } from "../rpc.js";
import { readStored } from "../storage.js";

const MAX_FILE_MEGABYTES = 1;
const PAGE_SIZE = 10;
export const OPENED_FILE = "delve-arena.1.replay";

/** @param {import("../routes.js").ScreenContext} context */
export async function replaysScreen({ lobby, signal }) {
  setTitle("Replays");
  const own = readStored("seats").flatMap(({ finished, seat, since }) =>
    finished?.match
      ? resultLink(finished.match.seats, link(["replay", "table", finished.id], { seat }), dateText(since))
      : [],
  );
  return h(
    "div",
    { class: "page" },
    h("h1", null, "Replays"),
    panel(
      "Your matches",
      own.length ? h("ul", { class: "links" }, own) : h("p", null, "None yet. Those that you finish are kept here."),
    ),
    lobby.runs.map((run) => runPanel(run, signal)),
    filePanel(),
  );
}

/**
 * @param {string} run
 * @param {AbortSignal} signal
 */
function runPanel(run, signal) {
  const total = h("small");
  const results = h("div");
  const first = h("input", { type: "number", min: 0, max: 1e15, value: 0, onchange: list });
  function list() {
    if (!first.checkValidity()) return;
    let firstNumber = Number(first.value);
    const more = async () => {
      const request = { run, firstNumber: `${firstNumber}`, pageSize: PAGE_SIZE };
      const page = await call("Lobby/ListRunMatches", request, { signal });
      total.textContent = `${count(page.total)} matches of ${page.game}, numbered as in results.csv.`;
      firstNumber = Number(page.matches.at(-1)?.number ?? firstNumber) + 1;
      return page.matches.map(({ number, seats }) =>
        resultLink(seats, link(["replay", "run", run, number]), `Match ${number}`),
      );
    };
    fill(results, pagedList(more, PAGE_SIZE));
  }
  list();
  return panel(`Tournament: ${run}`, h("div", { class: "row settings" }, field("From match", first), total), results);
}

function filePanel() {
  const input = h("input", { type: "file", accept: ".json,application/json", onchange: open });
  async function open() {
    const file = input.files?.[0];
    if (!file) return;
    if (file.size > MAX_FILE_MEGABYTES * 2 ** 20) {
      throw new Error(`${file.name} is over the limit of ${MAX_FILE_MEGABYTES} MB. Is it a replay?`);
    }
    sessionStorage.setItem(OPENED_FILE, await file.text());
    location.hash = link(["replay", "file"]);
  }
  return panel("A replay file", field("Open a file", input, "One saved from this page, or by delve match --replay."));
}
