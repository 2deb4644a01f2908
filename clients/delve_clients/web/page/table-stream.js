// Streams a table's updates, and reconnects after a lost connection or a restart of the server.

import { screenSignal } from "./navigation.js";
import { failedWith, monitoredStream, required, retry, stream } from "./rpc.js";
import { sleep } from "./sleep.js";

/** @import { FollowTableResponse as Update } from "#proto/lobby" */

const VISIBILITY_CHECK_MS = 250;
const HIDDEN_LISTEN_MS = 2000;
const HIDDEN_PAUSE_MS = 5000;

/**
 * Calls `onUpdate` with each update of a table, until the signal aborts or the server refuses.
 * @param {string} tableId
 * @param {{token?: string, signal: AbortSignal}} options
 * @param {(update: Update) => unknown} onUpdate
 */
export async function followTable(tableId, { token, signal }, onUpdate) {
  /** @type {Partial<import("#proto/lobby").FollowTableRequest>} */
  const request = { tableId, live: true, firstMoment: 0 };
  let isOver = false;

  /** @param {Update} update */
  function noteProgress({ table, moment, rewind, status }) {
    request.takeBacks = (rewind ?? status)?.takeBacks ?? request.takeBacks ?? table?.match?.takeBacks;
    if (rewind) request.firstMoment = rewind.firstMoment;
    if (moment) request.firstMoment = moment.number + 1;
    if (moment) isOver = moment.mover === undefined;
  }

  /** @param {Parameters<typeof monitoredStream>[3]} connection */
  async function listen(connection) {
    // A browser allows six connections to a server, so a hidden tab drops its stream and polls instead.
    const whenHidden = new AbortController();
    const timer = setInterval(() => document.hidden && whenHidden.abort(), HIDDEN_LISTEN_MS);
    try {
      const options = { token, signal: AbortSignal.any([signal, whenHidden.signal]) };
      for await (const update of monitoredStream("Lobby/FollowTable", request, options, connection)) {
        await onUpdate(update);
        noteProgress(update);
      }
    } catch (error) {
      if (signal.aborted || !whenHidden.signal.aborted) throw error;
    } finally {
      clearInterval(timer);
    }
  }

  for (;;) {
    await retry(listen, signal);
    const resumeAt = isOver ? Infinity : performance.now() + HIDDEN_PAUSE_MS;
    do await sleep(VISIBILITY_CHECK_MS, signal);
    while (document.hidden && performance.now() < resumeAt);
  }
}

/**
 * Returns a table's current state, or null if the server no longer has it.
 * @param {string} tableId
 * @param {import("./rpc.js").CallOptions} [options]
 */
export function fetchTable(tableId, { token, signal = screenSignal() } = {}) {
  return retry(async () => {
    try {
      for await (const { table } of stream("Lobby/FollowTable", { tableId }, { token, signal })) return required(table);
    } catch (error) {
      if (!failedWith(error, "not_found", "unauthenticated", "permission_denied")) throw error;
    }
    return null;
  }, signal);
}
