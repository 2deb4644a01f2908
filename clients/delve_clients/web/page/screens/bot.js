// One bot of the league.

import { fill, h } from "../dom.js";
import { botName, count, dateText, eloOf } from "../format.js";
import { dataTable, panel, radioGroup } from "../parts/controls.js";
import {
  ABOUT_BASELINE,
  ABOUT_REMOTE,
  ABOUT_SCORE,
  challengeLink,
  eloScale,
  fetchAllStandings,
  fetchLeague,
  matchList,
  placeFigures,
  ratingFigures,
  standingOf,
  statusText,
  thinkingTime,
  versionTags,
} from "../parts/league.js";
import { at, line, plot } from "../parts/plot.js";
import { link, replaceAddress, setTitle } from "../routes.js";
import { call, required } from "../rpc.js";

/** @import { Career, GetStandingsResponse, Ladder, Rating } from "#proto/league" */
/** @import { Point } from "../parts/plot.js" */

/**
 * `?author=…&bot=…` names the bot, and `&matches=losses` lists its losses alone.
 * @param {import("../routes.js").ScreenContext} context
 */
export async function botScreen(context) {
  const { query, signal } = context;
  const { ladders } = await fetchLeague(context);
  const [{ careers }, allStandings] = await Promise.all([
    call("League/GetBot", { author: query.get("author") ?? "", bot: query.get("bot") ?? "" }, { signal }),
    fetchAllStandings(ladders, signal),
  ]);
  const current = careers.find(({ version }) => version?.status === "STATUS_ACTIVE") ?? careers[0];
  const version = required(current.version);
  const named = { author: version.author, bot: version.bot };
  setTitle(botName(named));
  const versions = careers.map((career) => {
    const { number, time } = required(career.version);
    const matches = career.ratings.reduce((sum, rating) => sum + Number(rating.matches), 0);
    return [`v${number}`, statusText(required(career.version)), dateText(time), count(matches)];
  });
  /** @type {[string, string?][]} */
  const columns = [["Version"], ["Status"], ["Arrived"], ["Matches", "number"]];
  return h(
    "div",
    { class: "page" },
    h(
      "header",
      null,
      h("h1", null, h("bdi", null, botName(named)), " ", versionTags(version)),
      h(
        "p",
        { class: "lead" },
        `Version ${version.number}. ${statusText(version)}. `,
        version.remote && ABOUT_REMOTE,
        version.baseline && ABOUT_BASELINE,
      ),
    ),
    allStandings.map((standings) => ladderPanel(standings, current, careers)),
    matchesPanel(named, ladders, context),
    named.author && panel("Versions", dataTable(columns, versions), h("small", null, "Finals are not counted here.")),
  );
}

/**
 * How the bot does on one ladder. Its line of the standings comes first, so the two pages cannot disagree.
 * @param {GetStandingsResponse} response
 * @param {Career} current
 * @param {Career[]} careers
 */
function ladderPanel(response, current, careers) {
  const [ladder, version] = [required(response.ladder), required(current.version)];
  const standing = standingOf(response, version);
  const seasonRating = current.ratings.find((rating) => rating.ladder === ladder.name);
  const chart = historyChart(careers, ladder.name);
  if (!standing && !seasonRating && !chart) return null;
  /** @type {(rating: Rating, ...more: [string, string][]) => Element} */
  const figures = (rating, ...more) =>
    ratingFigures(rating, ["Faults", count(rating.faults)], ["Time a move", thinkingTime(rating)], ...more);
  const listed = standing && figures(required(standing.rating), ...placeFigures(standing, response));
  const unlisted = h("p", null, "It is not in the standings.");
  const sections =
    response.season === "SEASON_CLOSED"
      ? [
          h("h3", null, "In the finals"),
          listed ?? unlisted,
          (seasonRating || chart) && h("h3", null, "In the open season, before the finals"),
          seasonRating && figures(seasonRating),
        ]
      : (listed ?? [unlisted, seasonRating && figures(seasonRating)]);
  return panel(
    ladder.label,
    sections,
    chart,
    h("small", null, chart && "The line is its Elo over time, and the band its 95% interval. ", ABOUT_SCORE),
    h(
      "p",
      { class: "row" },
      standing && challengeLink(version, ladder),
      h("a", { class: "button small", href: link(["league", ladder.name]) }, "Standings"),
    ),
  );
}

/**
 * @param {{author: string, bot: string}} named
 * @param {Ladder[]} ladders
 * @param {import("../routes.js").ScreenContext} context
 */
function matchesPanel(named, ladders, { query, signal }) {
  const list = h("div");
  const note = h("small", null, "A loss is a match in which another bot finished ahead.");
  /** @param {string} kind */
  function show(kind) {
    note.hidden = kind !== "losses";
    fill(list, matchList({ ...named, onlyLosses: kind === "losses" }, ladders, signal));
  }
  const first = query.get("matches") === "losses" ? "losses" : "";
  show(first);
  /** @type {[string, string][]} */
  const kinds = [
    ["", "All"],
    ["losses", "Losses"],
  ];
  const filter = radioGroup("Show", kinds, first, (kind) => {
    replaceAddress(link(["bot"], { ...named, matches: kind || null }));
    show(kind);
  });
  return panel("Recent matches", h("div", { class: "match-filter" }, filter), note, list);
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
