import { fill, h } from "../dom.js";
import { botName, count, dateText, eloOf, interval } from "../format.js";
import { fetchPerson } from "../lobby.js";
import { dataTable, panel } from "../parts/controls.js";
import {
  ABOUT_REMOTE,
  ABOUT_SCORE,
  challengeLink,
  eloScale,
  fetchLeague,
  matchList,
  ratingFigures,
  remoteTag,
  scoreOf,
} from "../parts/league.js";
import { link, setTitle } from "../routes.js";
import { call, required } from "../rpc.js";
import { sleep } from "../sleep.js";

/** @import { Rating } from "#proto/league" */

const REFRESH_MS = 15_000;

/** @param {import("../routes.js").ScreenContext} context */
export async function leagueScreen(context) {
  const { parts, query, signal } = context;
  const league = await fetchLeague(context);
  const request = { ladder: parts[0] ?? "", finals: Number(query.get("finals") ?? 0) };
  const fetchStandings = () => call("League/GetStandings", request, { signal });
  const [first, person] = await Promise.all([fetchStandings(), fetchPerson()]);
  const ladder = required(first.ladder);
  const standings = h("div", { class: "stack" }, standingsTable(first));
  const lead = h("p", { class: "lead" }, stageText(first, league));

  async function poll() {
    for (;;) {
      await sleep(REFRESH_MS, signal);
      if (document.hidden) continue;
      const latest = await fetchStandings();
      if (standings.contains(document.activeElement)) continue;
      fill(standings, standingsTable(latest));
      fill(lead, stageText(latest, league));
    }
  }
  poll();

  setTitle(league.name);
  const tabs = league.ladders.map((other) =>
    h(
      "a",
      { href: standingsLink(other.name, first.finals), "aria-current": other.name === ladder.name && "page" },
      other.label,
    ),
  );
  const stages = Array.from({ length: first.earlierFinals + 1 }, (_, finals) =>
    h(
      "a",
      { href: standingsLink(ladder.name, finals), "aria-current": finals === first.finals && "page" },
      finals ? `Finals ${finals}` : "Now",
    ),
  );
  const own = person?.ratings.find((rating) => rating.ladder === ladder.name);
  return h(
    "div",
    { class: "page" },
    h("header", null, h("h1", null, league.name), lead),
    tabs.length > 1 && h("nav", { class: "tabs", "aria-label": "Ladders" }, tabs),
    stages.length > 1 && h("nav", { class: "tabs", "aria-label": "Earlier finals" }, stages),
    panel(ladder.label, standings),
    panel(
      "Your rating",
      own ? ratingFigures(own) : h("p", null, "Challenge a bot from its page, and earn a rating on the same scale."),
    ),
    panel("Recent matches", matchList({ ladder: ladder.name }, [ladder], signal)),
  );
}

/**
 * @param {string} ladder
 * @param {number} finals
 */
const standingsLink = (ladder, finals) => link(["league", ladder], { finals: finals || null });

/**
 * Says which matches these standings count.
 * @param {import("#proto/league").GetStandingsResponse} standings
 * @param {import("#proto/league").GetLeagueResponse} league
 */
function stageText({ finals, season }, { deadline }) {
  if (finals) {
    const how = season === "SEASON_CLOSED" ? "ended before" : "were not finished when";
    return `These are the standings of finals ${finals}, which ${how} the season was reopened.`;
  }
  if (season === "SEASON_CLOSED") return "The season is over. These standings are final, and count the finals alone.";
  if (season === "SEASON_FINALS") return "The finals are being played. These standings are from the open season.";
  return deadline ? `The season is open until ${dateText(deadline)}.` : "The season is open.";
}

/** @param {import("#proto/league").GetStandingsResponse} response */
function standingsTable({ standings, ladder, finals }) {
  const lines = standings.map(({ place, version, rating }) => ({
    place,
    version: required(version),
    rating: required(rating),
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
    scoreOf(rating),
    count(rating.faults),
    !finals && challengeLink(version, required(ladder)),
  ]);
  /** @type {[string, string?][]} */
  const columns = [
    ["#", "number"],
    ["Bot", "name"],
    ["Elo", "number"],
    ["95% interval", "interval-cell"],
    ["Matches", "number wide-only"],
    ["Score", "number wide-only"],
    ["Faults", "number wide-only"],
    ["Play it", "number wide-only"],
  ];
  return [
    dataTable(columns, rows),
    h(
      "small",
      null,
      "Bots are ranked by the lower end of the interval, and greedy is held at 1500. ",
      h("span", { class: "wide-only" }, `${ABOUT_SCORE} `),
      lines.some(({ version }) => version.remote) && ABOUT_REMOTE,
    ),
  ];
}
