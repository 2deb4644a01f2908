// How the league is doing, as `delve league status` says it.

import { h } from "../../dom.js";
import { count, dateText, durationText, fromNow, plural, sizeText } from "../../format.js";
import { link } from "../../routes.js";
import { required } from "../../rpc.js";
import { dataTable, panel } from "../controls.js";
import { botLink } from "../league.js";
import { tiles } from "../tiles.js";

/** @import { LeagueStatus } from "#proto/organiser" */
/** @import { Children } from "../../dom.js" */

const QUEUE_SHOWN = 10;

/** @param {string} name */
export const authorLink = (name) => h("a", { href: link(["organiser", "teams"], { name }) }, h("bdi", null, name));

/**
 * A list whose rows each have a title over a note, and perhaps buttons.
 * @param {[title: Children, note: Children, ...buttons: Children[]][]} rows
 */
export function rowList(rows) {
  const items = rows.map(([title, note, ...buttons]) =>
    h("li", null, h("div", null, h("b", null, title), h("small", null, note)), buttons),
  );
  return h("ul", { class: "rows" }, items);
}

/** @param {LeagueStatus} status */
export function statusView(status) {
  const { authors, withoutBot, awaitingTrial, awaitingRating, lastMatch, lastBackup } = status;
  const figures = tiles(
    { label: "Teams with a bot", value: `${count(authors - withoutBot.length)} of ${count(authors)}` },
    {
      label: "Queue",
      value: plural(awaitingTrial.length, "trial"),
      note: `${count(awaitingRating.length)} to be rated`,
    },
    { label: "Last match", value: lastMatch ? fromNow(lastMatch) : "None yet", note: dateText(lastMatch) },
    {
      label: "Disk",
      value: `${sizeText(status.freeBytes)} free`,
      note: `${sizeText(status.leagueBytes)} in use`,
    },
    { label: "Last good backup", value: lastBackup ? fromNow(lastBackup) : "None", note: status.lastBackupFolder },
  );
  const missing = withoutBot.length
    ? rowList(withoutBot.map(({ author, reason }) => [authorLink(author), reason]))
    : h("p", null, authors ? "Everyone has a bot in play." : "Nobody is enrolled yet.");
  const machines = rowList(
    status.nodes.map(({ host, workers, problem }) => [host, problem || plural(workers, "worker")]),
  );
  const extensions = rowList(
    status.extensions.map(({ author, until }) => [authorLink(author), `Until ${dateText(until)}`]),
  );
  return [
    figures,
    status.warnings.map((warning) => h("p", { class: "notice lines" }, warning)),
    h(
      "div",
      { class: "columns halves" },
      h(
        "div",
        null,
        panel("No working bot", missing),
        status.finalsProgress !== "" && panel("The finals", h("p", null, status.finalsProgress)),
        status.extensions.length > 0 && panel("Extensions", extensions),
        status.nodes.length > 0 && panel("Machines", machines),
      ),
      h("div", null, queuePanel(status), slowestPanel(status)),
    ),
  ];
}

/** @param {LeagueStatus} status */
function queuePanel({ awaitingTrial, awaitingRating }) {
  const waiting = [...awaitingTrial, ...awaitingRating];
  if (!waiting.length) return panel("The queue", h("p", null, "No upload is waiting."));
  const shown = rowList(
    waiting
      .slice(0, QUEUE_SHOWN)
      .map((version) => [
        [botLink(version), ` v${version.number}`],
        `Waits for its ${version.status === "STATUS_PENDING" ? "trial" : "first matches"}, since ${dateText(version.time)}`,
      ]),
  );
  return panel(
    "The queue",
    shown,
    waiting.length > QUEUE_SHOWN && h("p", null, `And ${count(waiting.length - QUEUE_SHOWN)} more.`),
  );
}

/** @param {LeagueStatus} status */
function slowestPanel({ slowest }) {
  if (!slowest.length) return panel("The slowest bots", h("p", null, "No bot has been timed yet."));
  const rows = slowest.map(({ version, ladder, secondsPerMatch }) => [
    [botLink(required(version)), h("small", { class: "below" }, ladder)],
    durationText(secondsPerMatch),
  ]);
  return panel(
    "The slowest bots",
    dataTable(
      [
        ["Bot", "name"],
        ["Time a match", "number"],
      ],
      rows,
    ),
  );
}
