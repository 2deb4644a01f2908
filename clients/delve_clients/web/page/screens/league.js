import { h } from "../dom.js";
import { count, eloOf, fromNow, fullDateText, interval, spanText } from "../format.js";
import { fetchPerson } from "../lobby.js";
import { dataTable, panel } from "../parts/controls.js";
import {
  ABOUT_BASELINE,
  ABOUT_REMOTE,
  ABOUT_SCORE,
  botLink,
  challengeLink,
  eloScale,
  fetchLeague,
  matchList,
  placeRange,
  ratingFigures,
  scoreOf,
  thinkingTime,
  versionTags,
} from "../parts/league.js";
import { poll, refill } from "../parts/refreshing.js";
import { link, setTitle } from "../routes.js";
import { call, required } from "../rpc.js";
import { readStored } from "../storage.js";

/** @import { Rating } from "#proto/league" */

const REFRESH_MS = { usual: 15_000, finals: 3000 };

/** @param {import("../routes.js").ScreenContext} context */
export async function leagueScreen(context) {
  const { parts, query, signal } = context;
  const league = await fetchLeague(context);
  const request = { ladder: parts[0] ?? "", finals: Number(query.get("finals") ?? 0) };
  const fetchStandings = () => call("League/GetStandings", request, { signal });
  const [first, person] = await Promise.all([fetchStandings(), fetchPerson()]);
  const ladder = required(first.ladder);
  const [standings, lead, progress] = [
    h("div", { class: "stack" }),
    h("p", { class: "lead" }),
    h("div", { class: "stack" }),
  ];
  let latest = first;
  function show() {
    refill(standings, standingsTable(latest));
    refill(lead, stageText(latest, league));
    refill(progress, latest.progress && progressPanel(latest.progress));
  }
  async function refresh() {
    latest = await fetchStandings();
    show();
  }
  show();
  poll(refresh, () => (latest.progress ? REFRESH_MS.finals : REFRESH_MS.usual), signal);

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
    { class: "page broad" },
    h(
      "header",
      { class: "title-row" },
      h("div", null, h("h1", null, league.name), lead),
      h("a", { class: "button primary", href: "#/enter" }, readStored("authorToken") ? "Your bot" : "Enter a bot"),
    ),
    progress,
    tabs.length > 1 && h("nav", { class: "tabs", "aria-label": "Ladders" }, tabs),
    stages.length > 1 && h("nav", { class: "tabs", "aria-label": "Earlier finals" }, stages),
    panel(ladder.label, standings),
    panel(
      "Your rating",
      own ? ratingFigures(own) : h("p", null, "Challenge a bot from its page, and earn a rating on the same scale."),
    ),
    panel("Recent matches", matchList({ ladder: ladder.name }, [ladder], signal)),
    h("p", null, h("a", { class: "button quiet", href: "#/organiser" }, "Organiser's page")),
  );
}

/** @param {import("#proto/league").FinalsProgress} progress */
function progressPanel({ matchesPlayed, matchesPlanned, leastMatches, secondsLeft }) {
  return panel(
    "The finals",
    h("progress", { value: matchesPlayed, max: Number(matchesPlanned) || 1, "aria-label": "Matches played" }),
    h(
      "p",
      null,
      `${count(matchesPlayed)} of ${count(matchesPlanned)} matches are played. `,
      secondsLeft !== undefined && `About ${spanText(secondsLeft)} to go. `,
      `Each bot plays at least ${count(leastMatches)}.`,
    ),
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
  if (!deadline) return "The season is open.";
  return `The deadline ${Date.parse(deadline) > Date.now() ? "is" : "was"} ${fullDateText(deadline)}, ${fromNow(deadline)}.`;
}

/** @param {import("#proto/league").GetStandingsResponse} response */
function standingsTable({ standings, ladder, finals, rankedByElo }) {
  const lines = standings.map((standing) => ({
    place: standing.place,
    range: placeRange(standing),
    version: required(standing.version),
    rating: required(standing.rating),
  }));
  const anchor = lines.find(({ rating }) => rating.low !== undefined && rating.low === rating.high);
  const { share } = eloScale(lines.map(({ rating }) => rating));
  /** @param {Rating} rating */
  const bar = ({ elo, low = -Infinity, high = Infinity }) =>
    elo !== undefined &&
    h("span", { class: "interval", "--low": share(low), "--elo": share(elo), "--high": share(high) });
  const rows = lines.map(({ place, range, version, rating }) => [
    place > 0 && [place, range && h("small", null, h("span", { class: "visually-hidden" }, "could be "), range)],
    [
      botLink(version),
      version.author && h("small", null, ` v${version.number}`),
      " ",
      versionTags(version),
      rating.moveSeconds !== undefined && h("small", { class: "narrow-only" }, `${thinkingTime(rating)} a move`),
    ],
    h("b", null, eloOf(rating)),
    [bar(rating), h("small", null, interval(rating))],
    count(rating.matches),
    scoreOf(rating),
    count(rating.faults),
    thinkingTime(rating),
    !finals && challengeLink(version, required(ladder)),
  ]);
  /** @type {[string, string?][]} */
  const columns = [
    ["#", "number place"],
    ["Bot", "name"],
    ["Elo", "number"],
    ["95% interval", "interval-cell"],
    ["Matches", "number wide-only"],
    ["Score", "number wide-only"],
    ["Faults", "number widest-only"],
    ["Thinking", "number wide-only"],
    ["Play it", "number widest-only"],
  ];
  return [
    dataTable(columns, rows),
    h(
      "small",
      null,
      `Bots are ranked by ${rankedByElo ? "their Elo" : "the lower end of the interval"}. `,
      anchor && `${anchor.version.bot} is held at 1500. `,
      lines.some(({ range }) => range) && "The range under a place gives those that cannot be told apart from it. ",
      `${ABOUT_BASELINE} `,
      h("span", { class: "wide-only" }, `${ABOUT_SCORE} Thinking is the mean time for a move. `),
      lines.some(({ version }) => version.remote) && ABOUT_REMOTE,
    ),
  ];
}
