import { logoOf } from "../boards.js";
import { fill, h } from "../dom.js";
import { capitalised, dateText, listed } from "../format.js";
import { createTable, seatLink } from "../lobby.js";
import { button, field, form, panel, radioGroup } from "../parts/controls.js";
import { icon } from "../parts/icons.js";
import { openRules } from "../parts/rules.js";
import { link } from "../routes.js";
import { required } from "../rpc.js";
import { expireSeat, readStored, storeSeat, writeStored } from "../storage.js";
import { fetchTable } from "../table-stream.js";

/** @import { ScreenContext } from "../routes.js" */

/** @param {ScreenContext} context */
export function homeScreen(context) {
  const { guides, opponents } = context.lobby;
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
  const code = h("input", { required: true, autocomplete: "off", autocapitalize: "characters", spellcheck: "false" });
  const latest = readStored("seats").find(({ finished }) => !finished);
  const join = () => location.assign(link(["join", required(code.value.trim().split("/").at(-1))]));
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
    openTables(context),
    h(
      "div",
      { class: "card joining" },
      form(join, h("div", { class: "inline" }, field("Have a friend's code?", code), h("button", null, "Join"))),
    ),
  );
}

/**
 * @param {import("#proto/lobby").Guide} guide
 * @param {number} position
 */
function gameCard(guide, position) {
  const { name, title, summary } = required(guide.game);
  const play = () =>
    createTable({
      game: name,
      guests: Array.from({ length: guide.setups[0].seats - 1 }, () => ({ bot: readStored("level") })),
    });
  return h(
    "section",
    { class: "card game", "aria-label": title },
    h("div", { class: "banner" }, logoOf(name), position === 0 && h("span", { class: "tag" }, "Start here")),
    h("h2", null, title),
    h("p", null, summary),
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

/** @param {ScreenContext} context */
function openTables({ lobby, signal }) {
  const list = h("ul", { class: "links" });
  const element = panel("Your tables", list);
  element.hidden = true;

  /** @param {import("../storage.js").StoredSeat} stored */
  async function tableItem(stored) {
    const table = await fetchTable(stored.tableId, { token: stored.token, signal });
    if (!table) return expireSeat(stored);
    if (table.match?.over) return storeSeat({ ...stored, finished: table });
    const others = table.chairs.filter(({ name }, seat) => name && seat !== stored.seat).map(({ name }) => name);
    const title = lobby.guides.find(({ game }) => game?.name === stored.game)?.game?.title;
    const isOwnTurn = table.match?.mover === stored.seat;
    const state = isOwnTurn ? "Your turn" : table.match ? "In play" : "Waiting";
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

  const open = readStored("seats").filter(({ finished }) => !finished);
  Promise.all(open.map(tableItem)).then((lines) => {
    fill(list, ...lines.map((tableItem) => tableItem ?? null));
    element.hidden = !list.childElementCount;
  });
  return element;
}
