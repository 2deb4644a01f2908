// One team, or one person on their own, with all that the organiser can do for them.

import { h } from "../../dom.js";
import { dateText, fullDateText, plural, truthy } from "../../format.js";
import { absolute, link } from "../../routes.js";
import { call, required, upload } from "../../rpc.js";
import { button, field, panel, select } from "../controls.js";
import { openDialog } from "../dialogs.js";
import { statusTag } from "../league.js";
import { copyField } from "../sharing.js";
import { uploadForm } from "../upload-form.js";
import { actionButton, ask, showOutcome } from "./actions.js";
import { rowList } from "./status.js";

/** @import { GetLeagueResponse, Version } from "#proto/league" */
/** @import { Author, Member } from "#proto/organiser" */
/** @typedef {{token: string, signal: AbortSignal}} Session */

const VERSIONS_SHOWN = 5;
const ALL_TEAMS = link(["organiser", "teams"]);
/** The choices of a move that are not teams. No name has a tab in it. */
const [ALONE, NEW_TEAM] = ["\talone", "\tnew"];

/**
 * @param {Author} author
 * @param {Author[]} everyone
 * @param {GetLeagueResponse} league
 * @param {Session} session
 */
export async function authorView(author, everyone, league, session) {
  const { name, bots } = author;
  const careers = await Promise.all(
    bots.map((bot) => call("League/GetBot", { author: name, bot }, { signal: session.signal })),
  );
  const versions = careers.flatMap((bot) => bot.careers.map(({ version }) => required(version)));
  /** @type {Parameters<typeof uploadForm>[0]["send"]} */
  async function send(file, bot, onProgress) {
    const { outcome } = await upload("Organiser/SubmitFor", { author: name, bot }, file, { ...session, onProgress });
    showOutcome(outcome);
    return bot;
  }
  const sender = uploadForm({
    mostBytes: Number(league.uploadBytes),
    bot: bots[0] ?? "",
    send,
    signal: session.signal,
  });
  const actions = [
    button("Rename", () => askToRename(name, null, session)),
    button(author.isTeam ? "Remove the team" : "Remove", () => askToRemove(name, false, session), { class: "danger" }),
  ];
  return [
    h(
      "div",
      { class: "row" },
      h(
        "h2",
        { class: "grow subject" },
        h("bdi", null, name),
        " ",
        author.disqualified && h("span", { class: "tag bad" }, "Disqualified"),
      ),
      actions,
    ),
    h(
      "div",
      { class: "columns halves" },
      h("div", null, peoplePanel(author, everyone, session), deadlinePanel(author, league, session)),
      h(
        "div",
        null,
        uploadsPanel(versions, session),
        panel(
          "Upload on their behalf",
          h("small", null, "It is taken after the deadline too, and uses none of their allowance."),
          sender,
        ),
      ),
    ),
  ];
}

/**
 * @param {Author} author
 * @param {Author[]} everyone
 * @param {Session} session
 */
function peoplePanel(author, everyone, session) {
  if (!author.members.length) return panel("People", h("p", null, "It has nobody in it."));
  const rows = rowList(
    author.members.map((member) => [
      h("bdi", null, member.name),
      truthy(member.id, member.email, !member.hasToken && "no token").join(" · "),
      h(
        "div",
        { class: "row" },
        actionButton("Move", member.name, () => askToMove(member, author, everyone, session)),
        actionButton("Invite", member.name, () => askToInvite(member, session)),
        author.isTeam && [
          actionButton("Rename", member.name, () => askToRename(member.name, member.id, session)),
          actionButton("Remove", member.name, () => askToRemove(member.id, true, session)),
        ],
      ),
    ]),
  );
  return panel("People", rows);
}

/**
 * @param {Author} author
 * @param {GetLeagueResponse} league
 * @param {Session} session
 */
function deadlinePanel({ name, extension }, { deadline }, session) {
  /** @param {string} [until] */
  async function extend(until) {
    showOutcome((await call("Organiser/Extend", { author: name, until }, session)).outcome);
  }
  function askForTime() {
    const input = h("input", { type: "datetime-local", required: true, max: "2999-12-31T23:59" });
    const zone = `In your own time zone, ${Intl.DateTimeFormat().resolvedOptions().timeZone}.`;
    const act = () => extend(new Date(input.value).toISOString());
    ask({ title: `Extend ${name}`, confirm: "Extend", act }, field("Uploads end at", input, zone));
  }
  return panel(
    "Deadline",
    h("p", null, deadline ? `The league's is ${fullDateText(deadline)}.` : "The league has none."),
    extension && h("p", null, h("b", null, `Extended until ${fullDateText(extension)}.`)),
    h(
      "p",
      { class: "row" },
      button("Give an extension", askForTime, { class: "small" }),
      extension && button("Withdraw it", () => extend(), { class: "small" }),
    ),
  );
}

/**
 * @param {Version[]} versions
 * @param {Session} session
 */
function uploadsPanel(versions, session) {
  if (!versions.length) return panel("Uploads", h("p", null, "There are none yet."));
  /** @param {Version[]} some */
  const list = (some) =>
    rowList(
      some.map((version) => [
        [h("bdi", null, version.bot), ` v${version.number} `, statusTag(version)],
        `${dateText(version.time)} · ${version.digest}`,
        !["STATUS_VOIDED", "STATUS_REJECTED"].includes(version.status) &&
          actionButton("Void", `${version.bot} v${version.number}`, () => askToVoid(version, session)),
      ]),
    );
  const earlier = versions.slice(VERSIONS_SHOWN);
  return panel(
    "Uploads",
    list(versions.slice(0, VERSIONS_SHOWN)),
    earlier.length > 0 && h("details", null, h("summary", null, `${earlier.length} more`), list(earlier)),
  );
}

/**
 * @param {Version} version
 * @param {Session} session
 */
function askToVoid({ author, bot, number }, session) {
  const act = async () => showOutcome((await call("Organiser/Void", { author, bot, number }, session)).outcome);
  const effect = h("p", null, "If it is in play, the version before it goes back into play. This cannot be undone.");
  ask({ title: `Void ${bot} v${number}?`, confirm: "Void it", act, isDangerous: true }, effect);
}

/**
 * @param {string} shown The present name.
 * @param {string | null} person A person's ID, or null for an author.
 * @param {Session} session
 */
function askToRename(shown, person, session) {
  const input = h("input", { value: shown, required: true, autocomplete: "off" });
  async function act() {
    const newName = input.value.trim();
    const { outcome } = await call(
      "Organiser/Rename",
      { name: person ?? shown, newName, isPerson: person !== null },
      session,
    );
    showOutcome(outcome, person === null ? link(["organiser", "teams"], { name: newName }) : undefined);
  }
  ask({ title: `Rename ${shown}`, confirm: "Rename", act }, field("New name", input, "Tokens, bots and ratings stay."));
}

/**
 * @param {Member} member
 * @param {Author} author
 * @param {Author[]} everyone
 * @param {Session} session
 */
function askToMove(member, author, everyone, session) {
  const newName = h("input", { autocomplete: "off" });
  const newField = field("The new team's name", newName);
  /** @type {[string, string][]} */
  const teams = everyone.filter(({ name, isTeam }) => isTeam && name !== author.name).map(({ name }) => [name, name]);
  teams.push([NEW_TEAM, "A new team"]);
  if (author.isTeam) teams.push([ALONE, "No team: on their own"]);
  const choice = select(teams, teams[0][0], showChoice);
  function showChoice() {
    newName.required = choice.value === NEW_TEAM;
    newField.hidden = !newName.required;
  }
  async function act() {
    const isNewTeam = choice.value === NEW_TEAM;
    const team = isNewTeam ? newName.value : choice.value === ALONE ? "" : choice.value;
    showOutcome((await call("Organiser/Move", { person: member.id, team, isNewTeam }, session)).outcome);
  }
  showChoice();
  ask(
    { title: `Move ${member.name}`, confirm: "Move", act },
    field("To", choice, "Their token goes with them. The bots stay."),
    newField,
  );
}

/**
 * @param {Member} member
 * @param {Session} session
 */
function askToInvite(member, session) {
  async function act() {
    const { token, rejectedUploads } = await call("Organiser/IssueToken", { person: member.id }, session);
    question.close();
    const advice = h("p", null, "Send them this link. It is shown only this once.");
    const rejected = h(
      "p",
      { class: "notice" },
      `Rejected ${plural(rejectedUploads, "waiting upload")} from the old token. They must upload again, or you can for them.`,
    );
    openDialog(
      `Invitation for ${member.name}`,
      rejectedUploads > 0 && rejected,
      advice,
      copyField("Invitation", absolute(link(["enter"], { token }))),
    );
  }
  const effect = h(
    "p",
    null,
    "They get a new token, and their last one stops working. If an upload that it sent still waits for its trial, that is rejected, so let the trial end first unless the token was stolen.",
  );
  const question = ask({ title: `Invite ${member.name} again?`, confirm: "Make an invitation", act }, effect);
}

/**
 * @param {string} name An author's name, or a person's ID.
 * @param {boolean} isPerson
 * @param {Session} session
 */
async function askToRemove(name, isPerson, session) {
  const { outcome: plan } = await call("Organiser/Remove", { name, isPerson, dryRun: true }, session);
  async function act() {
    const { outcome } = await call("Organiser/Remove", { name, isPerson }, session);
    showOutcome(outcome, isPerson ? undefined : ALL_TEAMS);
  }
  ask(
    { title: "Remove for good?", confirm: "Remove for good", act, isDangerous: true },
    h("p", { class: "lines" }, plan),
  );
}
