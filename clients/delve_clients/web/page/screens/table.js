// A table, from its waiting room to its result.

import { fill, h } from "../dom.js";
import { follow } from "../following.js";
import { bindKeys } from "../keys.js";
import { matchView } from "../parts/match-view.js";
import { problemScreen } from "../parts/notices.js";
import { guideTo, openRules } from "../parts/rules.js";
import { waitingRoom } from "../parts/waiting-room.js";
import { setTitle } from "../routes.js";
import { call, failedWith, present } from "../rpc.js";
import { forgetSeat, keepSeat, missSeat, seatAt } from "../saved.js";

/** @param {import("../routes.js").Visit} visit */
export function tableScreen({ parts: [tableId], query, signal, lobby }) {
  const held = seatAt(tableId, query.get("seat"));
  const options = { token: held?.token, signal };
  const element = h("div", null, h("p", { class: "loading" }, "Finding the table…"));
  /** @type {import("../sitting.js").Sitting | undefined} */
  let sitting;
  let waitingFor = "";

  /** @param {import("../saved.js").HeldSeat} seat */
  async function leave(seat) {
    await call("Lobby/LeaveTable", { tableId }, options);
    forgetSeat(seat);
    location.hash = "#/";
  }

  /** @param {import("#proto/lobby").Table} table */
  async function arrange(table) {
    const guide = guideTo(lobby, table.game);
    if (table.match) {
      const { configuration } = await call(
        "Arena/GetConfiguration",
        { configurationId: table.configurationId },
        options,
      );
      const view = matchView({ table, configuration: present(configuration), guide, held, signal });
      fill(element, view.element);
      sitting = view.sitting;
    } else if (waitingFor !== JSON.stringify(table.chairs)) {
      if (!waitingFor) bindKeys({ r: () => openRules(guide), "?": () => openRules(guide) }, signal);
      waitingFor = JSON.stringify(table.chairs);
      setTitle("Waiting for friends");
      fill(element, waitingRoom(table, guide, held ? () => leave(held) : null));
    }
  }

  /** @param {import("#proto/lobby").FollowTableResponse} news */
  async function hear(news) {
    if (news.table && !sitting) await arrange(news.table);
    if (held && news.table?.match?.over) keepSeat({ ...held, finished: news.table });
    sitting?.hear(news);
  }

  follow(tableId, options, hear, () => sitting?.loseConnection()).catch((error) => {
    if (signal.aborted) return;
    if (held && failedWith(error, "not_found")) missSeat(held);
    setTitle("");
    fill(element, problemScreen(error));
  });
  return element;
}
