// What the league's screens share.

import { h } from "../dom.js";
import { botName, count, dateText, eloOf, interval, percent, truthy } from "../format.js";
import { link } from "../routes.js";
import { call } from "../rpc.js";
import { resultLink } from "./match-list.js";
import { pagedList } from "./paged-list.js";

/** @import { Ladder, Rating, Version } from "#proto/league" */

const PAGE_SIZE = 10;
export const ABOUT_REMOTE =
  "A remote bot plays from its author's machine, where nothing can stop it from getting help.";
export const ABOUT_SCORE = "The score is the share of opponents finished ahead of, with a tie as half.";

/** @param {import("../routes.js").ScreenContext} context */
export function fetchLeague({ lobby, signal }) {
  if (!lobby.hasLeague) throw new Error("This server runs no league. It needs `delve serve --league DIR`.");
  return call("League/GetLeague", {}, { signal });
}

/** @param {Version} version */
export const remoteTag = ({ remote }) => remote && h("span", { class: "tag", title: ABOUT_REMOTE }, "remote");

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
 */
export function matchList(filter, ladders, signal) {
  /** @param {string | undefined} before */
  async function rowsAfter(before) {
    const { matches } = await call("League/ListLeagueMatches", { ...filter, before, pageSize: PAGE_SIZE }, { signal });
    return matches.map(({ id, ladder, seats, time, inFinals }) => {
      const label = ladders.length > 1 && (ladders.find(({ name }) => name === ladder)?.label ?? ladder);
      const note = truthy(label, inFinals && "Finals", dateText(time)).join(" · ");
      return { key: id, element: resultLink(seats, link(["replay", "league", id]), note) };
    });
  }
  return pagedList(JSON.stringify(filter), rowsAfter, PAGE_SIZE);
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
