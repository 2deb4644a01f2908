import { emblemOf } from "../boards.js";
import { fill, h } from "../dom.js";
import { glanceAt } from "../following.js";
import { button, field, form, panel, strip } from "../parts/controls.js";
import { icon } from "../parts/icons.js";
import { openRules } from "../parts/rules.js";
import { link } from "../routes.js";
import { present } from "../rpc.js";
import { keepSeat, missSeat, recall, remember } from "../saved.js";
import { hostTable, seatLink } from "../seating.js";
import { capitalised, listed, when } from "../words.js";

/** @typedef {import("../routes.js").Visit} Visit */

/** @param {Visit} visit */
export function homeScreen(visit) {
  const { guides, opponents } = visit.lobby;
  const levels = opponents.filter(({ isLevel }) => isLevel);
  const summary = h("small", { "aria-live": "polite" });
  /** @param {string} level */
  function pick(level) {
    remember("level", level);
    summary.textContent = capitalised(levels.find(({ name }) => name === level)?.summary ?? "");
  }
  pick(recall("level"));
  /** @type {[string, string][]} */
  const choices = levels.map(({ name }) => [name, capitalised(name)]);
  const code = h("input", { required: true, autocomplete: "off", autocapitalize: "characters", spellcheck: "false" });
  const latest = recall("seats").find(({ finished }) => !finished);
  const join = () => location.assign(link(["join", present(code.value.trim().split("/").at(-1))]));
  return h(
    "div",
    { class: "page home" },
    h(
      "header",
      { class: "welcome" },
      h("h1", null, "How deep do you dare to go?"),
      h("p", null, "Pick a game and start. You can learn the rules on the way, and the AI gives hints."),
      latest && h("a", { class: "button small", href: seatLink(latest) }, "Back to your last table", icon("next")),
      strip("Your opponent", choices, recall("level"), pick),
      summary,
    ),
    h("div", { class: "games" }, guides.map(gameCard)),
    openTables(visit),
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
  const { name, title, summary } = present(guide.game);
  const play = () =>
    hostTable({
      game: name,
      guests: Array.from({ length: guide.setups[0].seats - 1 }, () => ({ bot: recall("level") })),
    });
  return h(
    "section",
    { class: "card game", "aria-label": title },
    h("div", { class: "banner" }, emblemOf(name), position === 0 && h("span", { class: "tag" }, "Start here")),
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

/** @param {Visit} visit */
function openTables({ lobby, signal }) {
  const list = h("ul", { class: "links" });
  const element = panel("Your tables", list);
  element.hidden = true;

  /** @param {import("../saved.js").HeldSeat} held */
  async function line(held) {
    const table = await glanceAt(held.tableId, { token: held.token, signal });
    if (!table) return missSeat(held);
    if (table.match?.over) return keepSeat({ ...held, finished: table });
    const others = table.chairs.filter(({ name }, seat) => name && seat !== held.seat).map(({ name }) => name);
    const title = lobby.guides.find(({ game }) => game?.name === held.game)?.game?.title;
    const isOwnTurn = table.match?.mover === held.seat;
    const state = isOwnTurn ? "Your turn" : table.match ? "In play" : "Waiting";
    const about = [others.length && `With ${listed(others)}`, when(held.since)].filter(Boolean).join(" · ");
    return h(
      "li",
      null,
      h(
        "a",
        { href: seatLink(held) },
        emblemOf(held.game),
        h("span", { class: "grow" }, h("b", null, title), h("small", null, about)),
        h("span", { class: isOwnTurn ? "tag lit" : "tag" }, state),
      ),
    );
  }

  const open = recall("seats").filter(({ finished }) => !finished);
  Promise.all(open.map(line)).then((lines) => {
    fill(list, ...lines.map((line) => line ?? null));
    element.hidden = !list.childElementCount;
  });
  return element;
}
