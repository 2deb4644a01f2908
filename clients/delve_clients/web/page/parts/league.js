// What the league's screens share.

import { h } from "../dom.js";
import { botName, dateText } from "../format.js";
import { link } from "../routes.js";
import { call } from "../rpc.js";
import { panel } from "./controls.js";
import { pagedList } from "./paged-list.js";
import { resultLink } from "./results.js";

/** @import { Ladder, Version } from "#proto/league" */

const PAGE_SIZE = 10;
export const ABOUT_REMOTE =
  "A remote bot plays from its author's machine, where nothing can stop it from getting help.";

/** @param {import("../routes.js").ScreenContext} context */
export function fetchLeague({ lobby, signal }) {
  if (!lobby.hasLeague) throw new Error("This server runs no league. It needs `delve serve --league DIR`.");
  return call("League/GetLeague", {}, { signal });
}

/** @param {Ladder} ladder */
export const ladderTitle = ({ title, seats }) => `${title}, ${seats} seats`;

/** @param {Version} version */
export const remoteTag = ({ remote }) => remote && h("span", { class: "tag", title: ABOUT_REMOTE }, "remote");

/**
 * @param {Version} version
 * @param {Ladder} ladder
 */
export function challengeLink({ author, bot, remote }, { game, seats }) {
  if (remote) return null;
  const href = link(["new", game], { author, bot, seats });
  return h("a", { class: "button small", href, "aria-label": `Challenge ${botName({ author, bot })}` }, "Challenge");
}

/**
 * @param {{author?: string, bot?: string, ladder?: string}} filter
 * @param {AbortSignal} signal
 */
export function recentMatches(filter, signal) {
  let before = "0";
  async function nextPage() {
    const { matches } = await call("League/ListLeagueMatches", { ...filter, before, pageSize: PAGE_SIZE }, { signal });
    before = matches.at(-1)?.id ?? before;
    return matches.map(({ id, seats, time, inFinals }) =>
      resultLink(seats, link(["replay", "league", id]), `${inFinals ? "Finals · " : ""}${dateText(time)}`),
    );
  }
  return panel("Recent matches", pagedList(nextPage, PAGE_SIZE));
}

/**
 * A scale that holds these ratings. One wide interval may run off it, rather than squeeze the others.
 * @param {import("#proto/league").Rating[]} ratings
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
