import { logoOf } from "../boards.js";
import { h } from "../dom.js";
import { absolute, link } from "../routes.js";
import { readStored, storedSeat } from "../storage.js";
import { button } from "./controls.js";
import { icon } from "./icons.js";
import { openRules } from "./rules.js";
import { copyField } from "./sharing.js";

/**
 * @param {import("#proto/lobby").Table} table
 * @param {import("#proto/lobby").Guide} guide
 * @param {(() => unknown) | null} leave
 */
export function waitingRoom(table, guide, leave) {
  const empty = table.chairs.filter(({ name }) => !name).length;
  const isHost = table.chairs.some(({ code }) => code);
  const isLocal = /^(localhost|127\..*|\[::1\])$/.test(location.hostname);
  const howToInvite = isRematch(table)
    ? "Your friends have been offered the rematch. If one has left the page, send them their link. "
    : "Send each friend their own link or code. ";
  const chairs = table.chairs.map(({ name, isBot, role, code }, seat) =>
    h(
      "li",
      { class: "stack" },
      h(
        "p",
        { class: "row", "data-seat": seat },
        icon(isBot ? "bot" : "person"),
        name ? h("bdi", null, name) : h("em", null, "An empty seat"),
        h("small", null, [seat === table.seat && "you", role].filter(Boolean).join(", ")),
        code && h("span", { class: "code" }, h("small", null, "Code "), h("code", null, code)),
      ),
      code && copyField(`The link to seat ${seat + 1}`, absolute(link(["join", code]))),
    ),
  );
  return h(
    "div",
    { class: "page narrow" },
    h("header", { class: "heading" }, logoOf(table.game), h("h1", null, guide.game?.title)),
    h(
      "div",
      { class: "card stack" },
      h("h2", { "aria-live": "polite" }, `Waiting for ${empty === 1 ? "one more player" : `${empty} more players`}`),
      h("p", null, isHost && howToInvite, "The match starts when all are here."),
      h("ul", { class: "chairs" }, chairs),
      isHost &&
        isLocal &&
        h(
          "small",
          null,
          "These links work on this computer alone. To let others in, start the server with ",
          h("code", null, "--host"),
          ".",
        ),
      h(
        "div",
        { class: "row" },
        button([icon("book"), "Read the rules"], () => openRules(guide), { "aria-keyshortcuts": "R ?" }),
        leave && button(isHost ? "Clear the table" : "Leave the table", leave),
      ),
    ),
  );
}

/**
 * A rematch is the only table whose seat is held by the token of an earlier one.
 * @param {import("#proto/lobby").Table} table
 */
function isRematch({ id, seat }) {
  const own = storedSeat(id, `${seat}`);
  return readStored("seats").some(({ tableId, token }) => token === own?.token && tableId !== id);
}
