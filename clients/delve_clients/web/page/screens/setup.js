// The form that creates a table. After each change, the server says what the table would be like, or what is wrong.

import { logoOf } from "../boards.js";
import { fill, h } from "../dom.js";
import { botName, capitalised, plural } from "../format.js";
import { createTable, previewTable, usualOpponent } from "../lobby.js";
import { field, form, nameInput, pairs, radioGroup, select, showProblem } from "../parts/controls.js";
import { optionFields } from "../parts/option-fields.js";
import { findGuide } from "../parts/rules.js";
import { link, setTitle } from "../routes.js";
import { call, required } from "../rpc.js";

/** @import { Guest, PreviewTableResponse } from "#proto/lobby" */
/** @import { ScreenContext } from "../routes.js" */

const FRIEND = "A friend";

/** @type {Record<string, import("#proto/arena").Clock | undefined>} */
const CLOCKS = {
  "No clock": undefined,
  "30 seconds a move": { moveSeconds: 30, bankSeconds: 0, incrementSeconds: 0 },
  "2 minutes a move": { moveSeconds: 120, bankSeconds: 0, incrementSeconds: 0 },
  "5 minutes, and 3 seconds a move": { moveSeconds: 0, bankSeconds: 300, incrementSeconds: 3 },
  "20 minutes, and 10 seconds a move": { moveSeconds: 0, bankSeconds: 1200, incrementSeconds: 10 },
};

/**
 * `?with=friend` starts with a friend in a seat. `?ladder=…&author=…&bot=…` is a challenge to a league bot, which has
 * that ladder's seats and rules.
 * @param {ScreenContext} context
 */
export async function setupScreen(context) {
  const guide = findGuide(context.lobby, context.parts[0]);
  const { game, setups: allSetups } = guide;
  const { ladder, candidates, defaultGuest } = await opposition(context, guide);
  const setups = allSetups.filter((setup) => !ladder || seatCounts(setup).includes(ladder.seats));
  /** @type {string[]} The label of the guest chosen for each seat. */
  const guests = context.query.get("with") === "friend" ? [FRIEND] : [];
  const fewest = guests.length + 1;
  let setup = required(setups[0]);
  let seats = 0;
  let character = "";

  const details = h("div", { class: "stack" });
  const guestFields = h("div", { class: "fields" });
  const yourName = nameInput();
  const clock = select(pairs(Object.keys(CLOCKS)), "No clock");
  const options = optionFields(ladder ? [] : game.options.filter(({ decidedBySetup }) => !decidedBySetup));
  const changes = h("small");
  const summary = h("div", { class: "table-summary", role: "status", "data-field": "" });

  /** @param {string} chosen */
  function chooseSetup(chosen) {
    setup = setups.find(({ name }) => name === chosen) ?? setup;
    const counts = ladder ? [ladder.seats] : seatCounts(setup);
    const wanted = `${counts.find((count) => count >= Math.max(fewest, setup.seats)) ?? counts.at(-1)}`;
    character = "";
    const characters = select([["", "Surprise me"], ...pairs(setup.characters)], "", (value) => (character = value));
    fill(
      details,
      setup.characters.length > 0 && !ladder && answering("character", field("Your character", characters)),
      counts.length > 1 && radioGroup("Seats", pairs(counts.map(String)), wanted, chooseSeats),
    );
    chooseSeats(wanted);
  }

  /** @param {string} chosen */
  function chooseSeats(chosen) {
    seats = Number(chosen);
    const fields = Array.from({ length: seats - 1 }, (_, at) => {
      const menu = select(pairs([...candidates.keys()]), guests[at] ?? defaultGuest, (value) => (guests[at] = value));
      return field(`Player ${at + 2}`, menu);
    });
    fill(guestFields, fields);
  }

  const request = () => ({
    game: game.name,
    setup: setup.name,
    ladder: ladder?.name,
    character,
    guests: Array.from({ length: seats - 1 }, (_, at) => candidates.get(guests[at] ?? defaultGuest) ?? {}),
    clock: CLOCKS[clock.value],
    options: options.values(),
  });

  /** @param {PreviewTableResponse} preview */
  function show({ problems, seating, rating, ladder }) {
    fill(summary, seating && h("p", null, seating), rating && h("p", null, rating));
    summary.ariaBusy = null;
    yourName.required = Boolean(ladder);
    showProblems(element, problems);
  }

  let latest = 0;
  /** Brings the form up to date with its own fields, and then with the server's answer to them. */
  async function refresh() {
    options.update(seats);
    const changed = options.countChanged();
    fill(changes, changed > 0 && ` ${plural(changed, "change")}`);
    const number = ++latest;
    summary.ariaBusy = "true";
    const preview = await previewTable(request());
    if (number === latest) show(preview);
    return preview;
  }

  async function start() {
    const asked = request();
    const { problems, ladder } = await refresh();
    if (problems.length) focusProblem(element);
    else if (element.reportValidity()) await createTable(asked, { isRated: Boolean(ladder) });
  }

  /** @type {[string, string][]} */
  const setupChoices = setups.map(({ name, title }) => [name, capitalised(title)]);
  const element = form(
    start,
    setups.length > 1 && answering("setup", radioGroup("How to play", setupChoices, setup.name, chooseSetup)),
    details,
    answering("guests", h("div", { class: "field" }, guestFields)),
    h(
      "div",
      { class: "fields" },
      answering("name", field("Your name", yourName)),
      answering("clock", field("Clock", clock)),
    ),
    options.elements.length > 0 &&
      h(
        "details",
        null,
        h("summary", null, "Change the rules", changes),
        h("div", { class: "options", "data-repeatable": true }, options.elements),
      ),
    summary,
    h("button", { class: "primary large" }, "Start"),
  );
  element.addEventListener("change", refresh);
  chooseSetup(setup.name);
  setTitle(game.title);
  await refresh();
  return h(
    "div",
    { class: "page narrow" },
    h("header", { class: "heading" }, logoOf(game.name), h("h1", null, game.title)),
    ladder &&
      h(
        "p",
        { class: "lead" },
        `A challenge on ${ladder.label}, by that ladder's rules. `,
        h("a", { href: link(["new", game.name]) }, "Choose your own rules"),
      ),
    h("div", { class: "card" }, element),
  );
}

/** @param {import("#proto/lobby").Setup} setup */
const seatCounts = ({ minSeats, maxSeats }) =>
  Array.from({ length: maxSeats - minSeats + 1 }, (_, at) => minSeats + at);

/**
 * Marks the element that shows any problem with this field of the request.
 * @param {string} name
 * @param {HTMLElement} element
 */
function answering(name, element) {
  element.dataset.field = name;
  return element;
}

/**
 * Shows each problem beside its field. One that has no field here goes to the field with no name.
 * @param {HTMLFormElement} form
 * @param {import("#proto/lobby").FieldProblem[]} problems
 */
function showProblems(form, problems) {
  const fields = /** @type {HTMLElement[]} */ ([...form.querySelectorAll("[data-field]")]);
  const names = fields.map(({ dataset }) => dataset.field);
  for (const [at, element] of fields.entries()) {
    const own = problems.filter(({ field }) => (names.includes(field) ? field : "") === names[at]);
    showProblem(element, own.map(({ message }) => message).join(" "));
    if (own.length) element.closest("details")?.setAttribute("open", "");
  }
}

/** @param {HTMLFormElement} form */
function focusProblem(form) {
  const field = form.querySelector(".problem")?.parentElement;
  /** @type {HTMLElement | null} */ (field?.querySelector("input, select"))?.focus({ preventScroll: true });
  field?.scrollIntoView({ block: "center" });
}

/**
 * Returns the guests that can be seated, by their labels, and the ladder of a challenge.
 * @param {ScreenContext} context
 * @param {ReturnType<typeof findGuide>} guide
 */
async function opposition({ lobby, query, signal }, guide) {
  const game = guide.game.name;
  const isChallenge = query.has("ladder");
  /** @type {Map<string, Guest>} */
  const candidates = new Map();
  if (!isChallenge) {
    candidates.set(FRIEND, { friend: true });
    for (const name of guide.opponents) candidates.set(`${capitalised(name)} bot`, { bot: name });
  }
  const ladders = lobby.hasLeague ? (await call("League/GetLeague", {}, { signal })).ladders : [];
  const open = ladders.filter((each) => each.game === game && (!isChallenge || each.name === query.get("ladder")));
  if (isChallenge && !open.length) throw new Error("There is no such ladder. Choose a bot on the league's page.");
  const all = await Promise.all(open.map(({ name }) => call("League/GetStandings", { ladder: name }, { signal })));
  const versions = all.flatMap(({ standings }) => standings.map(({ version }) => required(version)));
  const challenged = query.has("bot") ? [{ author: query.get("author") ?? "", bot: query.get("bot") ?? "" }] : [];
  const entrants = [...challenged, ...versions.filter(({ remote }) => !remote)];
  for (const { author, bot } of entrants) {
    candidates.set(`${botName({ author, bot })} (league)`, { leagueBot: { author, bot } });
  }
  const defaultGuest =
    isChallenge || challenged.length ? `${botName(entrants[0])} (league)` : `${capitalised(usualOpponent(guide))} bot`;
  return { ladder: isChallenge ? open[0] : undefined, candidates, defaultGuest };
}
