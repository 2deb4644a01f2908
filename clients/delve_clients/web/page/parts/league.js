// What the league's screens share.

import { h } from "../dom.js";
import { botName, count, dateText, durationText, eloOf, interval, ordinal, percent, truthy } from "../format.js";
import { link } from "../routes.js";
import { call, required } from "../rpc.js";
import { resultLink } from "./match-list.js";
import { pagedList } from "./paged-list.js";

/** @import { GetStandingsResponse, Ladder, Rating, Standing, Version } from "#proto/league" */

const PAGE_SIZE = 10;
export const ABOUT_REMOTE =
  "A remote bot plays from its author's machine, where nothing can stop it from getting help.";
export const ABOUT_BASELINE = "A baseline is the organiser's. It is rated, but takes no place.";
export const ABOUT_SCORE = "The score is the share of opponents finished ahead of, with a tie as half.";

/** @type {Record<import("#proto/league").Version_Status, [text: string, tone?: string]>} */
const STATUSES = {
  STATUS_UNSPECIFIED: [""],
  STATUS_PENDING: ["Awaits its trial", "lit"],
  STATUS_ACTIVE: ["In play", "good"],
  STATUS_REJECTED: ["Rejected", "bad"],
  STATUS_REPLACED: ["Replaced"],
  STATUS_RETIRED: ["Retired"],
  STATUS_DISQUALIFIED: ["Disqualified", "bad"],
  STATUS_VOIDED: ["Voided", "bad"],
  STATUS_REMOVED: ["Removed"],
};

/** @param {Version} version */
export const statusText = ({ status }) => STATUSES[status][0];

/** @param {Version} version */
export const statusTag = (version) =>
  h("span", { class: `tag ${STATUSES[version.status][1] ?? ""}` }, statusText(version));

/**
 * @param {import("../routes.js").ScreenContext} context
 * @param {string} [token] An author's, for whom the answer then has their deadline and allowance.
 */
export function fetchLeague({ lobby, signal }, token) {
  if (!lobby.hasLeague) throw new Error("This server runs no league. It needs `delve serve --league DIR`.");
  return call("League/GetLeague", {}, { signal, token });
}

/**
 * @param {Ladder[]} ladders
 * @param {AbortSignal} signal
 */
export const fetchAllStandings = (ladders, signal) =>
  Promise.all(ladders.map(({ name }) => call("League/GetStandings", { ladder: name }, { signal })));

/** @param {Version} version */
export const versionTags = ({ remote, baseline }) => [
  remote && h("span", { class: "tag", title: ABOUT_REMOTE }, "remote"),
  baseline && h("span", { class: "tag", title: ABOUT_BASELINE }, "baseline"),
];

/** @param {Version} version */
export const botLink = ({ author, bot }) =>
  h("a", { href: link(["bot"], { author, bot }) }, h("bdi", null, author && [`${author}/`, h("wbr")], bot));

/**
 * A bot's line of the standings, if it has one.
 * @param {GetStandingsResponse} response
 * @param {{author: string, bot: string}} named
 */
export const standingOf = ({ standings }, named) =>
  standings.find((line) => botName(required(line.version)) === botName(named));

/**
 * The places that cannot be told apart from this one, such as "2–5", or nothing if it stands alone.
 * @param {Standing} standing
 */
export const placeRange = ({ bestPlace, worstPlace }) => (bestPlace < worstPlace ? `${bestPlace}–${worstPlace}` : "");

/**
 * The figures that say where a bot stands. A baseline has none.
 * @param {Standing} standing
 * @param {GetStandingsResponse} response
 * @returns {[label: string, value: string][]}
 */
export function placeFigures(standing, { standings }) {
  if (!standing.place) return [];
  /** @type {[string, string]} */
  const place = ["Place", `${ordinal(standing.place)} of ${standings.filter(({ place }) => place).length}`];
  return placeRange(standing) ? [place, ["Could be", placeRange(standing)]] : [place];
}

/** @param {Rating} rating */
export const thinkingTime = ({ moveSeconds }) => (moveSeconds === undefined ? "–" : durationText(moveSeconds));

/**
 * @param {Version} version
 * @param {Ladder} ladder
 */
export function challengeLink({ author, bot, remote }, { name, game }) {
  if (remote) return null;
  const href = link(["new", game], { ladder: name, author, bot });
  return h("a", { class: "button small", href, "aria-label": `Challenge ${botName({ author, bot })}` }, "Challenge");
}

/**
 * A rating's figures, each under its label.
 * @param {Rating} rating
 * @param {...[label: string, value: string]} more
 */
export function ratingFigures(rating, ...more) {
  const figures = [
    ["Elo", eloOf(rating)],
    ["95% interval", interval(rating)],
    ["Matches", count(rating.matches)],
    ["Score", scoreOf(rating)],
    ...more,
  ];
  const items = figures.map(([label, value]) => h("div", null, h("dt", null, label), h("dd", null, value)));
  return h("dl", { class: "rating-figures" }, items);
}

/** @param {Rating} rating */
export const scoreOf = ({ matches, score }) => (matches === "0" ? "–" : percent(score));

/**
 * The league's matches, newest first.
 * @param {Partial<import("#proto/league").ListLeagueMatchesRequest>} filter
 * @param {Ladder[]} ladders If there are several, each match says which it is from.
 * @param {AbortSignal} signal
 * @param {string} [edition] A list is read afresh when this changes. Otherwise it keeps the rows that it had.
 */
export function matchList(filter, ladders, signal, edition = "") {
  /** @param {string | undefined} before */
  async function rowsAfter(before) {
    const { matches } = await call("League/ListLeagueMatches", { ...filter, before, pageSize: PAGE_SIZE }, { signal });
    return matches.map(({ id, ladder, seats, time, inFinals }) => {
      const label = ladders.length > 1 && (ladders.find(({ name }) => name === ladder)?.label ?? ladder);
      const note = truthy(label, inFinals && "Finals", dateText(time)).join(" · ");
      return { key: id, element: resultLink(seats, link(["replay", "league", id]), note) };
    });
  }
  return pagedList(JSON.stringify([filter, edition]), rowsAfter, PAGE_SIZE);
}

/**
 * A scale that holds these ratings. One wide interval may run off it, rather than squeeze the others.
 * @param {Rating[]} ratings
 */
export function eloScale(ratings) {
  const centres = ratings.flatMap(({ elo }) => elo ?? []);
  const ends = [...centres, ...ratings.flatMap(({ low, high }) => [low ?? [], high ?? []].flat())];
  const least = 50 * Math.floor(Math.max(Math.min(...ends), Math.min(...centres) - 200) / 50 - 0.2);
  const most = 50 * Math.ceil(Math.min(Math.max(...ends), Math.max(...centres) + 200) / 50 + 0.2);
  /** @param {number} elo */
  const share = (elo) => Math.min(1, Math.max(0, (elo - least) / (most - least)));
  return { least, most, share };
}
