import { logoOf } from "../boards.js";
import { h } from "../dom.js";
import { capitalised, dateText, listed } from "../format.js";
import { createTable, seatLink, usualOpponent } from "../lobby.js";
import { codeForm } from "../parts/code-form.js";
import { button, panel, radioGroup } from "../parts/controls.js";
import { icon } from "../parts/icons.js";
import { openRules } from "../parts/rules.js";
import { link } from "../routes.js";
import { required } from "../rpc.js";
import { expireSeat, readStored, storeSeat, writeStored } from "../storage.js";
import { fetchTable } from "../table-stream.js";

/** @import { ScreenContext } from "../routes.js" */
/** @typedef {{stored: import("../storage.js").StoredSeat, table: import("#proto/lobby").Table}} OpenSeat */

/** @param {ScreenContext} context */
export async function homeScreen({ lobby, signal }) {
  const { guides, opponents } = lobby;
  // These come before the first picture, so that no button moves under the pointer.
  const open = await openSeats(signal);
  const levels = opponents.filter(({ isLevel }) => isLevel);
  const summary = h("small", { "aria-live": "polite" });
  /** @param {string} level */
  function pick(level) {
    writeStored("level", level);
    summary.textContent = capitalised(levels.find(({ name }) => name === level)?.summary ?? "");
  }
  pick(readStored("level"));
  /** @type {[string, string][]} */
  const choices = levels.map(({ name }) => [name, capitalised(name)]);
  const latest = open[0]?.stored;
  return h(
    "div",
    { class: "page home" },
    h(
      "header",
      { class: "welcome" },
      h("h1", null, "How deep do you dare to go?"),
      h("p", null, "Pick a game and start. You can learn the rules on the way, and the AI gives hints."),
      latest && h("a", { class: "button small", href: seatLink(latest) }, "Back to your last table", icon("next")),
      radioGroup("Your opponent", choices, readStored("level"), pick),
      summary,
    ),
    h("div", { class: "games" }, guides.map(gameCard)),
    open.length > 0 &&
      panel(
        "Your tables",
        h(
          "ul",
          { class: "links" },
          open.map((seat) => tableItem(seat, guides)),
        ),
      ),
    h("div", { class: "card joining" }, codeForm("Have a friend's code?")),
  );
}

/**
 * @param {import("#proto/lobby").Guide} guide
 * @param {number} position
 */
function gameCard(guide, position) {
  const { name, title, summary, canSearch } = required(guide.game);
  const play = () =>
    createTable({
      game: name,
      guests: Array.from({ length: guide.setups[0].seats - 1 }, () => ({ bot: usualOpponent(guide) })),
    });
  return h(
    "section",
    { class: "card game", "aria-label": title },
    h("div", { class: "banner" }, logoOf(name), position === 0 && h("span", { class: "tag" }, "Start here")),
    h("h2", null, title),
    h("p", null, summary),
    !canSearch && h("small", null, "The AI cannot search this game, so it has no levels or hints here."),
    button([icon("play"), "Play"], play, { class: "primary large", "aria-label": `Play ${title}` }),
    h(
      "div",
      { class: "row even" },
      h("a", { class: "button quiet", href: link(["new", name], { with: "friend" }) }, "With friends"),
      h("a", { class: "button quiet", href: link(["new", name]) }, "Set up"),
      button("Rules", () => openRules(guide), { class: "quiet" }),
    ),
  );
}

/**
 * Returns this browser's seats at unfinished tables that the server still has, newest first.
 * @param {AbortSignal} signal
 * @returns {Promise<OpenSeat[]>}
 */
async function openSeats(signal) {
  const unfinished = readStored("seats").filter(({ finished }) => !finished);
  const tables = await Promise.all(unfinished.map(({ tableId, token }) => fetchTable(tableId, { token, signal })));
  return unfinished.flatMap((stored, at) => {
    const table = tables[at];
    if (!table) expireSeat(stored);
    else if (table.match?.over) storeSeat({ ...stored, finished: table });
    else return { stored, table };
    return [];
  });
}

/**
 * @param {OpenSeat} seat
 * @param {import("#proto/lobby").Guide[]} guides
 */
function tableItem({ stored, table }, guides) {
  const others = table.chairs.filter(({ name }, seat) => name && seat !== stored.seat).map(({ name }) => name);
  const title = guides.find(({ game }) => game?.name === stored.game)?.game?.title ?? stored.game;
  const isOwnTurn = table.match?.mover === stored.seat;
  const isOut = table.match && table.match.seats[stored.seat].forfeit !== "FORFEIT_UNSPECIFIED";
  const state = isOut ? "You are out" : isOwnTurn ? "Your turn" : table.match ? "In play" : "Waiting";
  const about = [others.length && `With ${listed(others)}`, dateText(stored.since)].filter(Boolean).join(" · ");
  return h(
    "li",
    null,
    h(
      "a",
      { href: seatLink(stored) },
      logoOf(stored.game),
      h("span", { class: "grow" }, h("b", null, title), h("small", null, about)),
      h("span", { class: isOwnTurn ? "tag lit" : "tag" }, state),
    ),
  );
}
