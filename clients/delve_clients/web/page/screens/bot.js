// One bot of the league.

import { h } from "../dom.js";
import { botName, capitalised, count, dateText, eloOf, interval, percent } from "../format.js";
import { dataTable, panel } from "../parts/controls.js";
import {
  ABOUT_REMOTE,
  challengeLink,
  eloScale,
  fetchLeague,
  ladderTitle,
  recentMatches,
  remoteTag,
} from "../parts/league.js";
import { at, line, plot } from "../parts/plot.js";
import { setTitle } from "../routes.js";
import { call, required } from "../rpc.js";

/** @import { Career, Rating } from "#proto/league" */
/** @import { Point } from "../parts/plot.js" */

/** @type {Record<import("#proto/league").Version_Status, string>} */
const STATUSES = {
  STATUS_UNSPECIFIED: "",
  STATUS_PENDING: "Awaits its trial",
  STATUS_ACTIVE: "In play",
  STATUS_REJECTED: "Rejected",
  STATUS_REPLACED: "Replaced",
  STATUS_RETIRED: "Retired",
  STATUS_DISQUALIFIED: "Disqualified",
};

/** @param {import("../routes.js").ScreenContext} context */
export async function botScreen(context) {
  const { query, signal } = context;
  const named = { author: query.get("author") ?? "", bot: query.get("bot") ?? "" };
  const { ladders } = await fetchLeague(context);
  const { careers } = await call("League/GetBot", named, { signal });
  const active = careers.find(({ version }) => version?.status === "STATUS_ACTIVE");
  const current = active ?? careers[0];
  const version = required(current.version);
  setTitle(botName(named));

  const panels = ladders.map((ladder) => {
    const rating = current.ratings.find((rating) => rating.ladder === ladder.name);
    const chart = historyChart(careers, ladder.name);
    if (!rating && !chart && !active) return null;
    const record =
      rating &&
      `${capitalised(interval(rating))}, after ${count(rating.matches)} matches. It scored ${percent(rating.score)}.`;
    return panel(
      ladderTitle(ladder),
      h(
        "p",
        { class: "row" },
        rating && h("b", { class: "figure" }, eloOf(rating)),
        h("span", { class: "grow" }, record ?? "It has no rating here yet."),
        active && challengeLink(version, ladder),
      ),
      chart,
    );
  });
  const versions = careers.map((career) => {
    const { number, status, time } = required(career.version);
    const matches = career.ratings.reduce((sum, rating) => sum + Number(rating.matches), 0);
    return [`v${number}`, STATUSES[status], dateText(time), count(matches)];
  });
  return h(
    "div",
    { class: "page" },
    h(
      "header",
      null,
      h("h1", null, h("bdi", null, botName(named)), " ", remoteTag(version)),
      h(
        "p",
        { class: "lead" },
        `Version ${version.number}. ${STATUSES[version.status]}. `,
        version.remote && ABOUT_REMOTE,
      ),
    ),
    panels,
    recentMatches(named, signal),
    named.author &&
      panel("Versions", dataTable([["Version"], ["Status"], ["Arrived"], ["Matches", "number"]], versions)),
  );
}

/**
 * Each version's rating over time, within its interval.
 * @param {Career[]} careers
 * @param {string} ladder
 */
function historyChart(careers, ladder) {
  /** @param {Rating} rating */
  const timeOf = ({ time }) => Date.parse(time ?? "");
  const series = careers
    .map(({ version, history, ratings }) => ({
      number: version?.number,
      ratings: [...history, ...(version?.status === "STATUS_ACTIVE" ? ratings : [])].filter(
        (one) => one.ladder === ladder && one.elo !== undefined && one.time,
      ),
    }))
    .filter(({ ratings }) => ratings.length);
  const all = series.flatMap(({ ratings }) => ratings).sort((one, other) => timeOf(one) - timeOf(other));
  const [first, last] = [all[0], all[all.length - 1]];
  if (!first || timeOf(first) === timeOf(last)) return null;
  const { least, most, share } = eloScale(all);
  /**
   * @param {Rating[]} ratings
   * @param {(rating: Rating) => number} height
   * @returns {Point[]}
   */
  const toPoints = (ratings, height) =>
    ratings.map((rating) => [(timeOf(rating) - timeOf(first)) / (timeOf(last) - timeOf(first)), share(height(rating))]);
  const curves = series.map(({ ratings }) => toPoints(ratings, ({ elo }) => required(elo)));
  const bands = series.map(({ ratings }) => [
    ...toPoints(ratings, ({ low }) => low ?? least),
    ...toPoints(ratings, ({ high }) => high ?? most).reverse(),
  ]);
  return plot({
    description: `Its rating went from ${eloOf(first)} to ${eloOf(last)}.`,
    gridlines: [least, (least + most) / 2, most].map((elo) => [share(elo), `${elo}`]),
    ends: [dateText(first.time), dateText(last.time)],
    shapes: [...bands.map((band) => line("fill", band)), ...curves.map((curve) => line("curve lead", curve))],
    marks: series.map(({ number }, nth) => h("span", { class: "pin plain", ...at(curves[nth][0]) }, `v${number}`)),
  }).element;
}
