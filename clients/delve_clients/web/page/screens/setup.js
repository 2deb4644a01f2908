// The form that creates a table.

import { logoOf } from "../boards.js";
import { fill, h } from "../dom.js";
import { botName, capitalised } from "../format.js";
import { createTable, isChallenge } from "../lobby.js";
import { field, form, nameInput, radioGroup, select } from "../parts/controls.js";
import { findGuide } from "../parts/rules.js";
import { setTitle } from "../routes.js";
import { call } from "../rpc.js";
import { readStored } from "../storage.js";

/** @import { Guest } from "#proto/lobby" */

/** @type {Record<string, import("#proto/arena").Clock | undefined>} */
const CLOCKS = {
  "No clock": undefined,
  "30 seconds a move": { moveSeconds: 30, bankSeconds: 0, incrementSeconds: 0 },
  "2 minutes a move": { moveSeconds: 120, bankSeconds: 0, incrementSeconds: 0 },
  "5 minutes, and 3 seconds a move": { moveSeconds: 0, bankSeconds: 300, incrementSeconds: 3 },
  "20 minutes, and 10 seconds a move": { moveSeconds: 0, bankSeconds: 1200, incrementSeconds: 10 },
};

/**
 * `?with=friend` starts with a friend in a seat, and `?author=…&bot=…&seats=…` with a league bot in the others.
 * @param {import("../routes.js").ScreenContext} context
 */
export async function setupScreen({ parts: [name], query, lobby, signal }) {
  const { game, setups } = findGuide(lobby, name);
  const challenged = query.has("bot") ? { author: query.get("author") ?? "", bot: query.get("bot") ?? "" } : null;
  const candidates = await availableGuests(lobby, name, challenged, signal);
  const defaultGuest = challenged ? `${botName(challenged)} (league)` : `${capitalised(readStored("level"))} bot`;
  /** @type {string[]} The label of the guest chosen for each seat. */
  const guests = query.get("with") === "friend" ? ["A friend"] : [];
  const fewest = Number(query.get("seats")) || guests.length + 1;
  const fitting = setups.filter(({ minSeats, maxSeats }) => !challenged || (minSeats <= fewest && fewest <= maxSeats));
  let setup = fitting[0] ?? setups[0];
  let seats = 0;
  let character = "";
  let clock = "No clock";

  const details = h("div", { class: "stack" });
  const guestFields = h("div", { class: "fields" });
  const yourName = nameInput();
  const clockMenu = select(pairs(Object.keys(CLOCKS)), clock, (value) => (clock = value));
  const rating = h("small");
  const options = game.options.map(({ name, defaultValue }) =>
    h("input", { name, placeholder: defaultValue, autocapitalize: "off", spellcheck: "false" }),
  );
  const seated = () => Array.from({ length: seats - 1 }, (_, at) => candidates.get(guests[at] ?? defaultGuest) ?? {});

  /** @param {string} chosen */
  function chooseSetup(chosen) {
    setup = setups.find(({ name }) => name === chosen) ?? setup;
    const counts = Array.from({ length: setup.maxSeats - setup.minSeats + 1 }, (_, at) => `${setup.minSeats + at}`);
    const wanted = Math.min(setup.maxSeats, challenged ? fewest : Math.max(fewest, setup.seats));
    character = "";
    const characters = select([["", "Surprise me"], ...pairs(setup.characters)], "", (value) => (character = value));
    fill(
      details,
      setup.characters.length > 0 && field("Your character", characters),
      counts.length > 1 && radioGroup("Seats", pairs(counts), `${wanted}`, chooseSeats),
    );
    chooseSeats(`${Math.max(setup.minSeats, wanted)}`);
  }

  /** @param {string} chosen */
  function chooseSeats(chosen) {
    seats = Number(chosen);
    const fields = seated().map((_, at) => {
      const menu = select(pairs([...candidates.keys()]), guests[at] ?? defaultGuest, (value) => {
        guests[at] = value;
        explainRating();
      });
      return field(`Player ${at + 2}`, menu);
    });
    fill(guestFields, fields);
    explainRating();
  }

  function explainRating() {
    yourName.required = isChallenge(seated());
    rating.hidden = !yourName.required;
    rating.textContent = "Unless you pick a character or change the rules, this is rated and has no hints.";
  }

  const start = () =>
    createTable({
      game: name,
      setup: setup.name,
      character,
      guests: seated(),
      clock: CLOCKS[clock],
      options: Object.fromEntries(options.filter(({ value }) => value.trim()).map((at) => [at.name, at.value.trim()])),
    });

  chooseSetup(setup.name);
  setTitle(game.title);
  /** @type {[string, string][]} */
  const setupChoices = setups.map(({ name, title }) => [name, capitalised(title)]);
  const optionFields = game.options.map(({ name, description }, at) => field(name, options[at], description));
  return h(
    "div",
    { class: "page narrow" },
    h("header", { class: "heading" }, logoOf(name), h("h1", null, game.title)),
    h(
      "div",
      { class: "card" },
      form(
        start,
        setupChoices.length > 1 && radioGroup("How to play", setupChoices, setup.name, chooseSetup),
        details,
        guestFields,
        h("div", { class: "fields" }, field("Your name", yourName), field("Clock", clockMenu)),
        options.length > 0 &&
          h("details", null, h("summary", null, "Change the rules"), h("div", { class: "fields" }, optionFields)),
        rating,
        h("button", { class: "primary large" }, "Start"),
      ),
    ),
  );
}

/**
 * @param {string[]} values
 * @returns {[string, string][]}
 */
function pairs(values) {
  return values.map((value) => [value, value]);
}

/**
 * Returns the guests that can be seated, by their labels.
 * @param {import("#proto/lobby").GetLobbyResponse} lobby
 * @param {string} game
 * @param {import("#proto/lobby").LeagueBot | null} challenged
 * @param {AbortSignal} signal
 */
async function availableGuests(lobby, game, challenged, signal) {
  /** @type {Map<string, Guest>} */
  const guests = new Map([["A friend", { friend: true }]]);
  for (const { name } of lobby.opponents) guests.set(`${capitalised(name)} bot`, { bot: name });
  const ladders = lobby.hasLeague ? (await call("League/GetLeague", {}, { signal })).ladders : [];
  const ladder = ladders.find((ladder) => ladder.game === game)?.name;
  const standings = ladder ? (await call("League/GetStandings", { ladder }, { signal })).standings : [];
  for (const entrant of [...standings.map(({ version }) => !version?.remote && version), challenged]) {
    if (entrant)
      guests.set(`${botName(entrant)} (league)`, { leagueBot: { author: entrant.author, bot: entrant.bot } });
  }
  return guests;
}
