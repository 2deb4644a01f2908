// Streams a table's updates, and reconnects after a lost connection or a restart of the server.

import { retry, sleep } from "./retry.js";
import { failedWith, required, stream } from "./rpc.js";

/** @import { FollowTableResponse as Update } from "#proto/lobby" */

const POLL_MS = 1000;
const HIDDEN_POLL_FACTOR = 5;

/**
 * Calls `onUpdate` with each change to the table and each moment, and resolves after the match's last moment.
 * @param {string} tableId
 * @param {{token?: string, signal: AbortSignal}} options
 * @param {(update: Update) => unknown} onUpdate
 * @param {() => void} onDisconnect
 */
export async function followTable(tableId, { token, signal }, onUpdate, onDisconnect) {
  let firstMoment = 0;
  let isOver = false;

  async function listen() {
    // A browser allows six connections to a server, so a hidden tab drops its stream and polls instead.
    const whenHidden = new AbortController();
    const timer = setInterval(() => document.hidden && whenHidden.abort(), 2 * POLL_MS);
    try {
      const options = { token, signal: AbortSignal.any([signal, whenHidden.signal]) };
      for await (const update of stream("Lobby/FollowTable", { tableId, firstMoment }, options)) {
        await onUpdate(update);
        if (!update.moment) continue;
        firstMoment = update.moment.number + 1;
        isOver = update.moment.events.some(({ ended }) => ended);
      }
    } catch (error) {
      if (signal.aborted || !whenHidden.signal.aborted) throw error;
    } finally {
      clearInterval(timer);
    }
  }

  await retry(listen, signal, onDisconnect);
  while (!isOver) {
    for (let tick = 0; tick < (document.hidden ? HIDDEN_POLL_FACTOR : 1); tick++) await sleep(POLL_MS, signal);
    await retry(listen, signal, onDisconnect);
  }
}

/**
 * Returns a table's current state, or null if the server no longer has it.
 * @param {string} tableId
 * @param {{token?: string, signal: AbortSignal}} options
 */
export async function fetchTable(tableId, options) {
  try {
    for await (const { table } of stream("Lobby/FollowTable", { tableId }, options)) return required(table);
  } catch (error) {
    if (!failedWith(error, "not_found", "unauthenticated", "permission_denied")) throw error;
  }
  return null;
}
