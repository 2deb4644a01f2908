// What has become of an author's uploads: the latest one's trial, and every version with its log.

import { h } from "../../dom.js";
import { count, dateText, eloOf, plural } from "../../format.js";
import { call, required } from "../../rpc.js";
import { button, dataTable, form, panel } from "../controls.js";
import { openDialog } from "../dialogs.js";
import { icon } from "../icons.js";
import { statusTag, statusText } from "../league.js";

/** @import { Career, Version } from "#proto/league" */
/** @typedef {"done" | "busy" | "failed" | "ahead"} StepState */

const VERSIONS_SHOWN = 10;
/** @type {Record<StepState, string>} */
const STEP_STATES = { done: "done", busy: "under way", failed: "failed", ahead: "not begun" };

/**
 * Says how far the latest upload has come.
 * @param {Career[]} careers
 * @param {number} trialsAhead
 */
export function latestText([latest, ...earlier], trialsAhead) {
  const version = required(latest.version);
  const name = `${version.bot} v${version.number}`;
  const playing = earlier.find((career) => career.version?.status === "STATUS_ACTIVE")?.version;
  const meanwhile = playing ? ` Your v${playing.number} plays on.` : "";
  if (version.status === "STATUS_PENDING") {
    const queue = trialsAhead ? `It is behind ${plural(trialsAhead, "other upload")}.` : "That can take a minute.";
    return `${name} is stored, and is to be built and played against a random bot. ${queue}${meanwhile}`;
  }
  if (version.status === "STATUS_REJECTED") return `${name} failed its trial, so its upload is given back.${meanwhile}`;
  if (version.status !== "STATUS_ACTIVE") return `${name} is ${statusText(version).toLowerCase()}.${meanwhile}`;
  return `${name} passed its trial, and ${latest.ratings.length ? "is in play" : "waits for its first matches"}.`;
}

/**
 * The steps from an upload to its first rating.
 * @param {Career} career
 */
export function trialSteps({ version, ratings }) {
  const { status } = required(version);
  if (!["STATUS_PENDING", "STATUS_REJECTED", "STATUS_ACTIVE"].includes(status)) return null;
  const hasPassed = status === "STATUS_ACTIVE";
  /** @type {[string, StepState][]} */
  const steps = [
    ["Uploaded", "done"],
    ["Trial", hasPassed ? "done" : status === "STATUS_PENDING" ? "busy" : "failed"],
    ["Rated", ratings.length ? "done" : hasPassed ? "busy" : "ahead"],
  ];
  const items = steps.map(([label, state]) =>
    h(
      "li",
      { class: state },
      h("span", { class: "mark" }, state === "done" && icon("check"), state === "failed" && icon("close")),
      label,
      h("span", { class: "visually-hidden" }, `: ${STEP_STATES[state]}`),
    ),
  );
  return h("ol", { class: "steps" }, items);
}

/**
 * Text that a bot or its trial has printed.
 * @param {string} label
 * @param {string} text
 */
export const output = (label, text) =>
  h("pre", { class: "output", tabindex: 0, role: "group", "aria-label": label }, text.trimEnd());

/**
 * @param {Career[]} careers
 * @param {object} settings
 * @param {string} settings.token
 * @param {boolean} settings.showsAll
 * @param {() => unknown} settings.showAll
 * @param {() => unknown} settings.onRetired
 */
export function versionsPanel(careers, { token, showsAll, showAll, onRetired }) {
  const shown = showsAll ? careers : careers.slice(0, VERSIONS_SHOWN);
  const rows = shown.map((career) => {
    const version = required(career.version);
    const [rating] = career.ratings;
    return [
      [h("b", null, `v${version.number} `), statusTag(version)],
      dateText(version.time),
      h("code", null, version.digest.slice(0, 8)),
      rating ? eloOf(rating) : "–",
      count(career.ratings.reduce((sum, { matches }) => sum + Number(matches), 0)),
      button("Log", () => showLog(version, token), { class: "small", "aria-label": `Log of v${version.number}` }),
    ];
  });
  /** @type {[string, string?][]} */
  const columns = [
    ["Version"],
    ["Uploaded"],
    ["Digest", "wide-only"],
    ["Elo", "number"],
    ["Matches", "number wide-only"],
    ["Log", "number"],
  ];
  const playing = careers.find(({ version }) => version?.status === "STATUS_ACTIVE")?.version;
  return panel(
    "Versions",
    dataTable(columns, rows),
    h(
      "p",
      { class: "row" },
      shown.length < careers.length && button(`Show all ${careers.length}`, showAll, { class: "small" }),
      playing && button("Retire this bot…", () => askToRetire(playing.bot, token, onRetired), { class: "small" }),
    ),
  );
}

/**
 * @param {Version} version
 * @param {string} token
 */
async function showLog({ bot, number }, token) {
  const { version, text } = await call("League/GetLog", { bot, number }, { token });
  const printed = output("What it has printed", text || "It has printed nothing.");
  const dialog = openDialog(
    `${bot} v${number}`,
    h("h3", null, "Its trial"),
    output("Its trial", version?.report || "It has not been tried."),
    h("h3", null, "What it has printed, and its faults"),
    printed,
  );
  dialog.classList.add("wide");
  printed.scrollTop = printed.scrollHeight;
}

/**
 * @param {string} bot
 * @param {string} token
 * @param {() => unknown} onRetired
 */
function askToRetire(bot, token, onRetired) {
  async function retire() {
    await call("League/Retire", { bot }, { token });
    dialog.close();
    await onRetired();
  }
  const warning = h("p", null, "It leaves the standings, and has no part in the finals unless you upload it again.");
  const dialog = openDialog(`Retire ${bot}?`, form(retire, warning, h("button", { class: "danger" }, "Retire it")));
}
