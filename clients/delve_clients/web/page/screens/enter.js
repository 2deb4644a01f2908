// Where an author follows their invitation, uploads a bot, and sees how it does.

import { fill, h, setText } from "../dom.js";
import { count, eloOf, fromNow, interval, listed } from "../format.js";
import { button, panel } from "../parts/controls.js";
import { aboutPanel, deadlineTile, starterPanel } from "../parts/entering/about.js";
import { latestText, output, trialSteps, versionsPanel } from "../parts/entering/uploads.js";
import { fetchAllStandings, fetchLeague, matchList, placeFigures, standingOf } from "../parts/league.js";
import { poll, refill } from "../parts/refreshing.js";
import { isTokenLike, signInForm, signOutButton, unlessRefused } from "../parts/sign-in.js";
import { tiles } from "../parts/tiles.js";
import { uploadForm } from "../parts/upload-form.js";
import { link, replaceAddress, replaceScreen, setTitle } from "../routes.js";
import { call, required, upload } from "../rpc.js";
import { readStored, writeStored } from "../storage.js";

/** @import { Career, GetLeagueResponse, GetStandingsResponse } from "#proto/league" */
/** @import { ScreenContext } from "../routes.js" */
/** @typedef {{league: GetLeagueResponse, bot?: string, careers: Career[], standings: GetStandingsResponse[]}} State */

const REFRESH_MS = { usual: 15_000, waiting: 900 };
const REFUSED = "The league does not know that token, or has withdrawn it. Ask the organiser for a new invitation.";

/**
 * `?token=…` is an invitation, and `?bot=…` picks one of the author's bots.
 * @param {ScreenContext} context
 */
export async function enterScreen(context) {
  setTitle("Enter a bot");
  const [stored, invited] = [readStored("authorToken"), context.query.get("token")?.trim()];
  if (invited) history.replaceState(history.state, "", link(["enter"])); // The token stays out of the address bar.
  /** @param {string} token */
  const leagueFor = (token) => (isTokenLike(token) ? unlessRefused(fetchLeague(context, token)) : null);
  const signedIn = await leagueFor(stored);
  if (!invited || invited === stored) {
    return signedIn ? authorPage(context, stored, signedIn) : signInPage(context, stored && REFUSED);
  }
  const offered = await leagueFor(invited);
  if (!offered) return signInPage(context, REFUSED);
  if (signedIn) return switchPage(signedIn, offered, invited);
  writeStored("authorToken", invited);
  return authorPage(context, invited, offered);
}

/**
 * @param {ScreenContext} context
 * @param {string} problem
 */
async function signInPage(context, problem) {
  const league = await fetchLeague(context);
  const signIn = panel(
    "Sign in",
    h("p", { class: "notice", role: "alert" }, problem || null),
    h("p", null, "Follow the link in your invitation, or paste its token here. There is nothing to install."),
    signInForm("authorToken", "It begins with dlv_, and is yours alone.", (token) => fetchLeague(context, token)),
  );
  return h(
    "div",
    { class: "page broad" },
    h("header", null, h("h1", null, "Enter a bot"), h("p", { class: "lead" }, h("bdi", null, league.name))),
    columns(league, tiles(deadlineTile(league)), signIn),
  );
}

/**
 * Any site can link to an invitation. If that changed who is signed in, the next upload could go to a rival.
 * @param {GetLeagueResponse} present
 * @param {GetLeagueResponse} offered
 * @param {string} token
 */
function switchPage(present, offered, token) {
  /** @param {GetLeagueResponse} league */
  function holder({ author, entrant }) {
    const { person } = required(entrant);
    return h("b", null, h("bdi", null, person === author ? person : `${person}, of ${author}`));
  }
  function change() {
    writeStored("authorToken", token);
    replaceScreen();
  }
  return h(
    "div",
    { class: "page narrow" },
    h(
      "div",
      { class: "card stack" },
      h("h1", null, "This is someone else's invitation"),
      h("p", null, "You are signed in as ", holder(present), ". The link is for ", holder(offered), "."),
      h("p", null, "Switch only if that is you. Whatever you then upload is theirs."),
      h(
        "div",
        { class: "row" },
        button("Stay as I am", () => replaceScreen(), { class: "primary" }),
        button("Switch", change),
      ),
    ),
  );
}

/**
 * @param {GetLeagueResponse} league
 * @param {...import("../dom.js").Children} main
 */
function columns(league, ...main) {
  return h("div", { class: "columns" }, h("div", null, main), h("div", null, starterPanel(league), aboutPanel(league)));
}

/**
 * @param {ScreenContext} context
 * @param {string} token
 * @param {GetLeagueResponse} first
 */
async function authorPage(context, token, first) {
  const { signal } = context;
  let [wanted, showsAll, lossesEdition, reads] = [context.query.get("bot"), false, "", 0];

  /**
   * @param {GetLeagueResponse} league
   * @returns {Promise<State>}
   */
  async function read(league) {
    const { bots } = required(league.entrant);
    const bot = bots.find((name) => name === wanted) ?? bots.at(0);
    if (!bot) return { league, careers: [], standings: [] };
    const [{ careers }, standings] = await Promise.all([
      call("League/GetBot", { bot }, { token, signal }),
      fetchAllStandings(league.ladders, signal),
    ]);
    return { league, bot, careers, standings };
  }

  async function refresh() {
    const number = ++reads;
    const league = await unlessRefused(fetchLeague(context, token));
    if (!league) return replaceScreen();
    const latest = await read(league);
    if (number === reads) show(latest);
  }

  /** @type {Parameters<typeof uploadForm>[0]["send"]} */
  async function send(file, bot, onProgress) {
    const { version } = await upload("League/Submit", { bot }, file, { token, onProgress });
    wanted = required(version).bot;
    if (signal.aborted) return wanted;
    if (context.query.has("bot")) replaceAddress(link(["enter"], { bot: wanted }));
    await refresh();
    latestPanel.scrollIntoView({ block: "nearest" });
    return wanted;
  }

  let state = await read(first);
  const [heading, figures, tabs, steps, report, versions, losses] = Array.from({ length: 7 }, () =>
    h("div", { class: "stack" }),
  );
  const [refusal, status] = [h("p", { class: "notice" }), h("p", { role: "status" })];
  const sender = uploadForm({ mostBytes: Number(first.uploadBytes), bot: state.bot ?? "", send, signal });
  const latestPanel = panel("Latest upload", steps, status, report);

  /** @param {State} latest */
  function show(latest) {
    state = latest;
    const { league, bot, careers } = state;
    const entrant = required(league.entrant);
    refill(heading, authorHeading(league));
    refill(figures, tiles(deadlineTile(league), allowanceTile(league), ...placeTiles(state)));
    refill(tabs, entrant.bots.length > 1 && botTabs(entrant.bots, bot));
    refill(refusal, entrant.refusal || null);
    sender.hidden = Boolean(entrant.refusal);
    latestPanel.hidden = !bot;
    versions.hidden = losses.hidden = !bot;
    if (!bot) return;
    const { report: text } = required(careers[0].version);
    refill(steps, trialSteps(careers[0]));
    setText(status, latestText(careers, entrant.trialsAhead));
    refill(report, text ? output("The trial's report", text) : null);
    function showAll() {
      showsAll = true;
      show(state);
    }
    refill(versions, versionsPanel(careers, { token, showsAll, showAll, onRetired: refresh }));
    const rated = careers.find(({ ratings }) => ratings.length);
    const edition = rated ? editionOf(rated) : "";
    if (edition === lossesEdition || losses.contains(document.activeElement)) return;
    fill(losses, rated && lossesPanel(required(rated.version), edition, league, signal));
    lossesEdition = edition;
  }

  show(state);
  poll(refresh, () => (isWaiting(state) ? REFRESH_MS.waiting : REFRESH_MS.usual), signal);
  return h(
    "div",
    { class: "page broad" },
    h("header", { class: "title-row" }, heading, signOutButton("authorToken")),
    figures,
    tabs,
    columns(first, panel("Upload", refusal, sender), latestPanel, versions, losses),
  );
}

/**
 * Whether the latest upload waits for its trial or its first rating.
 * @param {State} state
 */
function isWaiting({ league, careers: [latest] }) {
  const status = latest?.version?.status;
  const isUnrated = status === "STATUS_ACTIVE" && !latest.ratings.length && league.season === "SEASON_OPEN";
  return status === "STATUS_PENDING" || isUnrated;
}

/** @param {GetLeagueResponse} league */
function authorHeading({ name, author, entrant }) {
  const { person, members } = required(entrant);
  const others = members.toSpliced(members.indexOf(person), 1);
  const who = others.length ? `${person}, with ${listed(others)}` : person !== author && person;
  return h(
    "div",
    null,
    h("h1", null, h("bdi", null, author)),
    h("p", { class: "lead" }, h("bdi", null, name), who && [" · ", h("bdi", null, who)]),
  );
}

/** @param {GetLeagueResponse} league */
function allowanceTile({ uploadsPerDay, entrant }) {
  const { uploadsLeft, failuresLeft, nextUpload } = required(entrant?.allowance);
  return {
    label: "Uploads left",
    value: `${count(uploadsLeft)} of ${count(uploadsPerDay)}`,
    note: nextUpload
      ? `The next is allowed ${fromNow(nextUpload)}.`
      : `Another ${count(failuresLeft)} may fail for free.`,
    isBad: nextUpload !== undefined,
  };
}

/**
 * The bot's place on each ladder that it is on.
 * @param {State} state
 */
function placeTiles({ league, bot = "", standings }) {
  const placed = standings.flatMap((response) => {
    const standing = standingOf(response, { author: league.author, bot });
    if (standing?.rating?.elo === undefined) return [];
    return {
      label: league.ladders.length > 1 ? required(response.ladder).label : "Place",
      value: placeFigures(standing, response)[0][1],
      note: `Elo ${eloOf(standing.rating)} (${interval(standing.rating)})`,
    };
  });
  return placed.length ? placed : [{ label: "Place", value: "–", note: "No bot is rated yet." }];
}

/**
 * @param {string[]} bots
 * @param {string | undefined} shown
 */
function botTabs(bots, shown) {
  const tabs = bots.map((bot) =>
    h("a", { href: link(["enter"], { bot }), "aria-current": bot === shown && "page" }, h("bdi", null, bot)),
  );
  return h("nav", { class: "tabs", "aria-label": "Your bots" }, tabs);
}

/**
 * A text that changes with the version, and whenever its matches double. The losses are then read again.
 * @param {Career} career
 */
function editionOf({ version, ratings }) {
  const matches = ratings.reduce((sum, rating) => sum + Number(rating.matches), 0);
  return [version?.author, version?.bot, version?.number, Math.floor(Math.log2(matches))].join("/");
}

/**
 * @param {import("#proto/league").Version} version
 * @param {string} edition
 * @param {GetLeagueResponse} league
 * @param {AbortSignal} signal
 */
function lossesPanel({ author, bot }, edition, { ladders }, signal) {
  return panel(
    "Recent losses",
    h("small", null, "Matches in which another bot finished ahead. Open one to step through it."),
    matchList({ author, bot, onlyLosses: true }, ladders, signal, edition),
    h(
      "p",
      null,
      h("a", { class: "button small", href: link(["bot"], { author, bot }) }, "All its matches and ratings"),
    ),
  );
}
