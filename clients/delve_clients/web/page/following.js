// Keeps up with a table, through broken connections and restarts of the server.

import { failedWith, present, stream } from "./rpc.js";
import { persist, sleep } from "./waiting.js";

/** @typedef {import("#proto/lobby").FollowTableResponse} News */

const GLANCE_MS = 1000;
const HIDDEN_GLANCES = 5;

/**
 * Resolves after the match's last moment.
 * @param {string} tableId
 * @param {{token?: string, signal: AbortSignal}} options
 * @param {(news: News) => unknown} onNews
 * @param {() => void} onBroken
 */
export async function follow(tableId, { token, signal }, onNews, onBroken) {
  let firstMoment = 0;
  let isOver = false;

  async function listen() {
    // A browser allows six connections to a server, so a tab that is out of sight must not hold one.
    const resting = new AbortController();
    const timer = setInterval(() => document.hidden && resting.abort(), 2 * GLANCE_MS);
    try {
      const options = { token, signal: AbortSignal.any([signal, resting.signal]) };
      for await (const news of stream("Lobby/FollowTable", { tableId, firstMoment }, options)) {
        await onNews(news);
        if (!news.moment) continue;
        firstMoment = news.moment.number + 1;
        isOver = news.moment.events.some(({ ended }) => ended);
      }
    } catch (error) {
      if (signal.aborted || !resting.signal.aborted) throw error;
    } finally {
      clearInterval(timer);
    }
  }

  await persist(listen, signal, onBroken);
  while (!isOver) {
    for (let glance = 0; glance < (document.hidden ? HIDDEN_GLANCES : 1); glance++) await sleep(GLANCE_MS, signal);
    await persist(listen, signal, onBroken);
  }
}

/**
 * Returns a table as it stands, or null if the server no longer has it.
 * @param {string} tableId
 * @param {{token?: string, signal: AbortSignal}} options
 */
export async function glanceAt(tableId, options) {
  try {
    for await (const { table } of stream("Lobby/FollowTable", { tableId }, options)) return present(table);
  } catch (error) {
    if (!failedWith(error, "not_found", "unauthenticated", "permission_denied")) throw error;
  }
  return null;
}
