import { fill, h } from "../dom.js";
import { grid, panel } from "../parts/controls.js";
import {
  ABOUT_REMOTE,
  challengeLink,
  eloScale,
  fetchLeague,
  ladderTitle,
  recentMatches,
  remoteTag,
} from "../parts/league.js";
import { link, setTitle } from "../routes.js";
import { call, present } from "../rpc.js";
import { knownPerson } from "../seating.js";
import { persist, sleep } from "../waiting.js";
import { botName, capitalised, count, eloOf, interval, percent, when } from "../words.js";

/** @typedef {import("#proto/league").Rating} Rating */

const REFRESH_MS = 15_000;

/** @param {import("../routes.js").Visit} visit */
export async function leagueScreen(visit) {
  const { parts, query, signal } = visit;
  const league = await fetchLeague(visit);
  const request = { ladder: parts[0] ?? "", finals: Number(query.get("finals") ?? 0) };
  const fetchStandings = () => call("League/GetStandings", request, { signal });
  const [first, person] = await Promise.all([fetchStandings(), knownPerson()]);
  const ladder = present(first.ladder);
  const standings = h("div", { class: "stack" }, standingsTable(first));

  async function keepFresh() {
    for (;;) {
      await sleep(REFRESH_MS, signal);
      if (document.hidden) continue;
      const latest = await persist(fetchStandings, signal);
      if (!standings.contains(document.activeElement)) fill(standings, standingsTable(latest));
    }
  }
  keepFresh();

  setTitle(league.name);
  const tabs = league.ladders.map((other) =>
    h(
      "a",
      { href: standingsLink(other.name, first.finals), "aria-current": other.name === ladder.name && "page" },
      ladderTitle(other),
    ),
  );
  const stages = Array.from({ length: first.earlierFinals + 1 }, (_, finals) =>
    h(
      "a",
      { href: standingsLink(ladder.name, finals), "aria-current": finals === first.finals && "page" },
      finals ? `Finals ${finals}` : "Now",
    ),
  );
  const lead = first.finals ? earlierFinals(first) : season(league);
  const own = person?.ratings.find((rating) => rating.ladder === ladder.name);
  return h(
    "div",
    { class: "page" },
    h("header", null, h("h1", null, league.name), h("p", { class: "lead" }, lead)),
    tabs.length > 1 && h("nav", { class: "tabs", "aria-label": "Ladders" }, tabs),
    stages.length > 1 && h("nav", { class: "tabs", "aria-label": "Earlier finals" }, stages),
    panel(ladderTitle(ladder), standings),
    panel(
      "Your rating",
      own ? ownRating(own) : h("p", null, "Challenge a bot from its page, and earn a rating on the same scale."),
    ),
    recentMatches({ ladder: ladder.name }, signal),
  );
}

/**
 * @param {string} ladder
 * @param {number} finals
 */
const standingsLink = (ladder, finals) => link(["league", ladder], { finals: finals || null });

/** @param {import("#proto/league").GetStandingsResponse} response */
function earlierFinals({ finals, season }) {
  const how = season === "SEASON_CLOSED" ? "ended before" : "were not finished when";
  return `These are the standings of finals ${finals}, which ${how} the season was reopened.`;
}

/** @param {import("#proto/league").GetLeagueResponse} league */
function season({ season, deadline }) {
  if (season === "SEASON_CLOSED") return "The season is over, and these standings are final.";
  if (season === "SEASON_FINALS") return "The finals are being played.";
  return deadline ? `The season is open until ${when(deadline)}.` : "The season is open.";
}

/** @param {Rating} rating */
function ownRating(rating) {
  const matches = `${count(rating.matches)} rated ${rating.matches === "1" ? "match" : "matches"}`;
  return h(
    "p",
    { class: "row" },
    h("b", { class: "figure" }, eloOf(rating)),
    `${capitalised(interval(rating))}, after ${matches}. You scored ${percent(rating.score)}.`,
  );
}

/** @param {import("#proto/league").GetStandingsResponse} response */
function standingsTable({ standings, ladder, finals }) {
  const lines = standings.map(({ place, version, rating }) => ({
    place,
    version: present(version),
    rating: present(rating),
  }));
  const { share } = eloScale(lines.map(({ rating }) => rating));
  /** @param {Rating} rating */
  const bar = ({ elo, low = -Infinity, high = Infinity }) =>
    elo !== undefined &&
    h("span", { class: "interval", "--low": share(low), "--elo": share(elo), "--high": share(high) });
  const rows = lines.map(({ place, version, rating }) => [
    place,
    [
      h("a", { href: link(["bot"], { author: version.author, bot: version.bot }) }, h("bdi", null, botName(version))),
      h("small", null, version.author ? ` v${version.number} ` : " built in "),
      remoteTag(version),
    ],
    h("b", null, eloOf(rating)),
    [bar(rating), h("small", null, interval(rating))],
    count(rating.matches),
    rating.matches === "0" ? "–" : percent(rating.score),
    count(rating.faults),
    !finals && challengeLink(version, present(ladder)),
  ]);
  /** @type {[string, string?][]} */
  const columns = [
    ["#", "number"],
    ["Bot", "name"],
    ["Elo", "number"],
    ["95% interval", "spread"],
    ["Matches", "number roomy"],
    ["Score", "number roomy"],
    ["Faults", "number roomy"],
    ["Play it", "number roomy"],
  ];
  return [
    grid(columns, rows),
    h(
      "small",
      null,
      "Bots are ranked by the lower end of the interval, and greedy is held at 1500. ",
      lines.some(({ version }) => version.remote) && ABOUT_REMOTE,
    ),
  ];
}
