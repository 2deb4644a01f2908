// A table, from its waiting room to its result.

import { fill, h } from "../dom.js";
import { matchView } from "../parts/match-view.js";
import { errorScreen } from "../parts/notices.js";
import { findGuide, guideOfMatch } from "../parts/rules.js";
import { waitingRoom } from "../parts/waiting-room.js";
import { setTitle } from "../routes.js";
import { call, failedWith, required } from "../rpc.js";
import { expireSeat, removeSeat, storedSeat, storeSeat } from "../storage.js";
import { followTable } from "../table-stream.js";

/** @param {import("../routes.js").ScreenContext} context */
export function tableScreen({ parts: [tableId], query, signal, lobby }) {
  const stored = storedSeat(tableId, query.get("seat"));
  const options = { token: stored?.token, signal };
  const element = h("div", null, h("p", { class: "loading" }, "Finding the table…"));
  /** @type {ReturnType<typeof matchView> | undefined} */
  let match;
  let shownChairs = "";

  /** @param {import("../storage.js").StoredSeat} seat */
  async function leave(seat) {
    try {
      await call("Lobby/LeaveTable", { tableId }, options);
    } catch (error) {
      // The table or the seat has gone already.
      if (!failedWith(error, "not_found", "unauthenticated", "permission_denied")) throw error;
    }
    removeSeat(seat);
    location.replace("#/");
  }

  /** @param {import("#proto/lobby").Table} table */
  async function render(table) {
    if (table.match) {
      const { configurationId } = table;
      const configuration = required(
        (await call("Arena/GetConfiguration", { configurationId }, options)).configuration,
      );
      match = matchView(table, configuration, guideOfMatch(lobby, configuration), options);
      fill(element, match.element);
    } else if (shownChairs !== JSON.stringify(table.chairs)) {
      shownChairs = JSON.stringify(table.chairs);
      setTitle("Waiting for friends");
      fill(element, waitingRoom(table, findGuide(lobby, table.game), stored ? () => leave(stored) : null));
    }
  }

  /** @param {import("#proto/lobby").FollowTableResponse} update */
  async function receive(update) {
    const { table } = update;
    if (table && !match) await render(table);
    if (stored && table?.match) storeSeat({ ...stored, finished: table.match.over ? table : undefined });
    match?.receive(update);
  }

  followTable(tableId, options, receive).catch((error) => {
    if (signal.aborted) return;
    if (stored && failedWith(error, "not_found")) {
      // A server that has shown the table is the one that had it, so the seat is of no further use.
      if (shownChairs || match) removeSeat(stored);
      else expireSeat(stored);
    }
    for (const dialog of document.querySelectorAll("dialog")) dialog.close();
    setTitle("");
    fill(element, errorScreen(error));
  });
  return element;
}
