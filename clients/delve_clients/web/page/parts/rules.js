import { h } from "../dom.js";
import { readStored, writeStored } from "../storage.js";
import { button } from "./controls.js";
import { openDialog } from "./dialogs.js";

/** @import { Guide } from "#proto/lobby" */

/** For `aria-keyshortcuts`, on a button that opens the rules. */
export const RULES_KEYS = "R ?";

const KEYS = [
  ["1 to 9", "Take the choice with that number"],
  ["Tab, Enter", "Go to a choice, and take it"],
  ["U", "Take back your last choice"],
  ["H", "Ask for a hint, if the match gives them"],
  ["Space", "Skip the others' moves; in a replay, play or pause"],
  ["← →", "Step through a replay"],
  ["R or ?", "Open these rules"],
];

/**
 * @param {import("#proto/lobby").GetLobbyResponse} lobby
 * @param {string} game
 */
export function findGuide(lobby, game) {
  const guide = lobby.guides.find((guide) => guide.game?.name === game);
  if (!guide?.game) throw new Error(`This server has no game called ${game}.`);
  return { ...guide, game: guide.game };
}

/**
 * A stored match may be of a game that the server does not offer. Only its title is then known.
 * @param {import("#proto/lobby").GetLobbyResponse} lobby
 * @param {import("#proto/arena").Configuration} configuration
 * @returns {ReturnType<typeof findGuide>}
 */
export function guideOfMatch(lobby, { game: name, title, sides, rulesVersion }) {
  if (lobby.guides.some(({ game }) => game?.name === name)) return findGuide(lobby, name);
  const seats = { minSeats: sides.length, maxSeats: sides.length };
  const game = { name, title, summary: "", ...seats, rulesVersion, options: [], canSearch: false };
  return { game, setups: [], sections: [], opponents: [] };
}

/** @param {Guide} guide */
export function openRules({ game, sections }) {
  openDialog(
    `How to play ${game?.title}`,
    h("p", { class: "lead" }, game?.summary),
    sections.map(({ title, paragraphs }) => [h("h3", null, title), paragraphs.map((text) => h("p", null, text))]),
    h("h3", null, "Keys"),
    h(
      "dl",
      { class: "keys" },
      KEYS.map(([key, effect]) => [h("dt", null, h("kbd", null, key)), h("dd", null, effect)]),
    ),
  ).classList.add("wide");
}

/**
 * A card with the first paragraph of the rules, shown until the user has dismissed it once for this game.
 * @param {ReturnType<typeof findGuide>} guide
 */
export function introduction({ game, sections }) {
  const element = h(
    "section",
    { class: "card introduction", "aria-label": "The idea" },
    button("Got it", dismiss, { class: "small" }),
    h("p", null, h("strong", null, "The idea. "), sections[0]?.paragraphs[0] ?? game.summary),
  );
  function dismiss() {
    if (!element.isConnected) return;
    writeStored("introduced", [...readStored("introduced"), game.name]);
    element.remove();
  }
  const hasText = sections.length > 0 || game.summary !== "";
  return { element: !hasText || readStored("introduced").includes(game.name) ? null : element, dismiss };
}
