// A table, from its waiting room to its result.

import { fill, h } from "../dom.js";
import { bindKeys } from "../keys.js";
import { matchView } from "../parts/match-view.js";
import { errorScreen } from "../parts/notices.js";
import { findGuide, rulesKeys } from "../parts/rules.js";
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
  /** @type {import("../live-match.js").LiveMatch | undefined} */
  let live;
  let shownChairs = "";

  /** @param {import("../storage.js").StoredSeat} seat */
  async function leave(seat) {
    await call("Lobby/LeaveTable", { tableId }, options);
    removeSeat(seat);
    location.hash = "#/";
  }

  /** @param {import("#proto/lobby").Table} table */
  async function render(table) {
    const guide = findGuide(lobby, table.game);
    if (table.match) {
      const { configuration } = await call(
        "Arena/GetConfiguration",
        { configurationId: table.configurationId },
        options,
      );
      const view = matchView({ table, configuration: required(configuration), guide, stored, signal });
      fill(element, view.element);
      live = view.live;
    } else if (shownChairs !== JSON.stringify(table.chairs)) {
      if (!shownChairs) bindKeys(rulesKeys(guide), signal);
      shownChairs = JSON.stringify(table.chairs);
      setTitle("Waiting for friends");
      fill(element, waitingRoom(table, guide, stored ? () => leave(stored) : null));
    }
  }

  /** @param {import("#proto/lobby").FollowTableResponse} update */
  async function receive(update) {
    if (update.table && !live) await render(update.table);
    if (stored && update.table?.match?.over) storeSeat({ ...stored, finished: update.table });
    live?.receive(update);
  }

  followTable(tableId, options, receive, () => live?.loseConnection()).catch((error) => {
    if (signal.aborted) return;
    if (stored && failedWith(error, "not_found")) expireSeat(stored);
    setTitle("");
    fill(element, errorScreen(error));
  });
  return element;
}
