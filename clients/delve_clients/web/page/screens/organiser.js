// The organiser's page: the league's status, its teams, the audit log, and the end of the season.

import { fill, h } from "../dom.js";
import { capitalised, dateText, plural, truthy } from "../format.js";
import { remembered } from "../navigation.js";
import { button, field, form, panel } from "../parts/controls.js";
import { icon } from "../parts/icons.js";
import { fetchLeague, statusTag } from "../parts/league.js";
import { showOutcome, takeOutcome } from "../parts/organising/actions.js";
import { authorView } from "../parts/organising/author.js";
import { authorLink, rowList, statusView } from "../parts/organising/status.js";
import { poll, refill } from "../parts/refreshing.js";
import { saveFile } from "../parts/sharing.js";
import { signInForm, signOutButton, unlessRefused } from "../parts/sign-in.js";
import { link, replaceScreen, setTitle } from "../routes.js";
import { call, required, stream } from "../rpc.js";
import { readStored } from "../storage.js";

/** @import { Children } from "../dom.js" */
/** @import { Session } from "../parts/organising/author.js" */
/** @typedef {{session: Session, league: import("#proto/league").GetLeagueResponse, query: URLSearchParams}} TabContext */

const REFRESH_MS = 5000;
const AUDIT_ENTRIES = 500;
/** @type {Record<string, [label: string, view: (context: TabContext) => Promise<Children>]>} */
const TABS = {
  "": ["Status", statusTab],
  teams: ["Teams", teamsTab],
  log: ["Audit log", auditTab],
  season: ["Season", seasonTab],
};

/** @param {import("../routes.js").ScreenContext} context */
export async function organiserScreen(context) {
  const { parts, query, signal } = context;
  const [tab = ""] = parts;
  if (!Object.hasOwn(TABS, tab)) throw new Error("There is no such page.");
  setTitle("Organiser");
  const league = await fetchLeague(context);
  const session = { token: readStored("organiserToken"), signal };
  const view = session.token && (await unlessRefused(TABS[tab][1]({ session, league, query })));
  if (!view) return signInPage(session.token);
  const tabs = Object.entries(TABS).map(([name, [label]]) =>
    h("a", { href: link(truthy("organiser", name)), "aria-current": name === tab && "page" }, label),
  );
  return h(
    "div",
    { class: "page broad" },
    h(
      "header",
      { class: "title-row" },
      h("div", null, h("h1", null, "Organiser"), h("p", { class: "lead" }, h("bdi", null, league.name))),
      signOutButton("organiserToken"),
    ),
    h("nav", { class: "tabs", "aria-label": "Organiser" }, tabs),
    takeOutcome(),
    view,
  );
}

/** @param {string} refused The stored token, if there is one. */
function signInPage(refused) {
  return h(
    "div",
    { class: "page narrow" },
    h(
      "div",
      { class: "card stack" },
      h("h1", null, "Organiser"),
      refused ? h("p", { class: "notice", role: "alert" }, "Your token has been replaced. Give the new one.") : null,
      h("p", null, "This page has a token of its own. To make one, run this on the league's machine:"),
      h("pre", { class: "output" }, "delve league token DIR --organiser"),
      signInForm("organiserToken", "This browser keeps it until you sign out.", (token) =>
        call("Organiser/GetAuditLog", { most: 1 }, { token }),
      ),
    ),
  );
}

/** @param {TabContext} context */
async function statusTab({ session }) {
  const element = h("div", { class: "stack roomy" });
  async function refresh() {
    const { status } = await call("Organiser/GetStatus", {}, session);
    refill(element, statusView(required(status)));
    return element;
  }
  await refresh();
  poll(
    async () => (await unlessRefused(refresh())) ?? replaceScreen(),
    () => REFRESH_MS,
    session.signal,
  );
  return element;
}

/**
 * `?name=…` picks one author.
 * @param {TabContext} context
 */
async function teamsTab({ session, league, query }) {
  const { authors } = await call("Organiser/ListAuthors", {}, session);
  const chosen = authors.find(({ name }) => name === query.get("name"));
  if (chosen) return authorView(chosen, authors, league, session);
  const search = remembered("search", { text: "" });
  const input = h("input", { type: "search", value: search.text, autocomplete: "off", oninput: show });
  const [list, found] = [h("div"), h("small", { role: "status" })];
  function show() {
    search.text = input.value;
    const wanted = input.value.trim().toLowerCase();
    const shown = authors.filter(({ name, members }) =>
      [name, ...members.flatMap((one) => [one.name, one.id, one.email])].some((text) =>
        text.toLowerCase().includes(wanted),
      ),
    );
    fill(found, `${shown.length} of ${plural(authors.length, "team")}`);
    fill(list, rowList(shown.map(authorRow)));
  }
  show();
  return panel("Teams", field("Find a team, or a person by name, ID or address", input), found, list);
}

/**
 * @param {import("#proto/organiser").Author} author
 * @returns {Parameters<typeof rowList>[0][number]}
 */
function authorRow({ name, members, versions, extension, disqualified }) {
  return [
    authorLink(name),
    members.map((member) => member.name).join(", ") || "Nobody",
    extension && h("span", { class: "tag" }, `Until ${dateText(extension)}`),
    versions.length
      ? versions.map(statusTag)
      : h("span", { class: "tag bad" }, disqualified ? "Disqualified" : "No bot"),
  ];
}

/** @param {TabContext} context */
async function auditTab({ session }) {
  const { entries } = await call("Organiser/GetAuditLog", { most: AUDIT_ENTRIES }, session);
  const rows = rowList(
    entries.map(({ time, actor, action, subject, details }) => [
      [capitalised(action), subject && [": ", h("bdi", null, subject)]],
      h("bdi", null, truthy(details, dateText(time), actor).join(" · ")),
    ]),
  );
  const more = entries.length === AUDIT_ENTRIES && [
    "The earlier entries are in ",
    h("code", null, "delve league audit"),
    ".",
  ];
  return panel("Audit log", rows, more && h("small", null, more));
}

/** @param {TabContext} context */
async function seasonTab({ session }) {
  await call("Organiser/GetAuditLog", { most: 1 }, session); // Nothing else here would check the token.
  async function download() {
    const pieces = [];
    for await (const { data } of stream("Organiser/ExportFiles", {}, session)) {
      pieces.push(Uint8Array.from(atob(data), (character) => character.charCodeAt(0)));
    }
    saveFile("uploads.zip", new Blob(pieces), "application/zip");
  }
  const folder = h("input", { required: true, autocomplete: "off", placeholder: "spring" });
  async function start() {
    showOutcome((await call("Organiser/StartSeason", { folder: folder.value }, session)).outcome);
  }
  const code = panel(
    "Everyone's code",
    h("p", null, "Each team's final upload, in a folder of its own, as JPlag and MOSS read it."),
    h("p", null, button([icon("download"), "Download the code"], download)),
  );
  const season = panel(
    "A new season",
    h("p", null, "It has this league's rules and baselines, and no people or results. This league is not changed."),
    form(
      start,
      field("Its folder's name", folder, "It is made beside this league's folder."),
      h("p", null, h("button", { class: "primary" }, "Make the season")),
    ),
  );
  return h("div", { class: "columns halves" }, h("div", null, code), h("div", null, season));
}
