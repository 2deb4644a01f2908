// What an author needs to know before they write a bot: the starters, and what the league can run.

import { h } from "../../dom.js";
import { count, durationText, fromNow, fullDateText, listed, sizeText, truthy } from "../../format.js";
import { required } from "../../rpc.js";
import { panel } from "../controls.js";
import { icon } from "../icons.js";

/** @import { GetLeagueResponse } from "#proto/league" */

/** @param {GetLeagueResponse} league */
export function starterPanel({ languages }) {
  /**
   * @param {string} file
   * @param {string} label
   */
  const download = (file, label) =>
    h("a", { class: "button", href: `starters/${file}`, download: "" }, icon("download"), label);
  const folders = languages.filter(({ runsFromSource }) => runsFromSource);
  return panel(
    "Get a starter",
    h(
      "p",
      null,
      "A starter plays as it is. Edit its ",
      h("code", null, "choose"),
      " in any text editor, and upload it.",
    ),
    download("bot.py", "bot.py alone"),
    folders.map(({ name, title }) => download(`${name}.zip`, `${title} folder`)),
    h("small", null, "A folder also has a README, and describes all that a bot is told."),
  );
}

/** @param {GetLeagueResponse} league */
export function aboutPanel(league) {
  const { moveSeconds, bankSeconds, incrementSeconds } = required(league.clock);
  /** @param {boolean} fromSource */
  const languages = (fromSource) =>
    listed(
      league.languages
        .filter(({ runsFromSource }) => runsFromSource === fromSource)
        .map(({ name, title }) => (name === "python" ? `${title} ${league.python}` : title)),
    );
  const clock = truthy(
    moveSeconds > 0 && `${durationText(moveSeconds)} a move`,
    bankSeconds > 0 && `a bank of ${durationText(bankSeconds)}`,
    incrementSeconds > 0 && `an increment of ${durationText(incrementSeconds)}`,
  );
  const packages = [
    "the standard library",
    "delve_bots",
    ...league.packages.map((one) => `${one.name} ${one.version}`),
  ];
  /** @type {[string, import("../../dom.js").Children][]} */
  const facts = [
    ["Languages", languages(true)],
    ["Python packages", listed(packages)],
    [
      "With the command line",
      [`${languages(false)}, and any Python package. `, h("code", null, "delve bot submit"), " packs those."],
    ],
    ["Games", league.ladders.map(({ label }) => h("div", null, label))],
    ["Clock", listed(clock)],
    [
      "Limits",
      truthy(
        `${sizeText(league.uploadBytes)} to upload`,
        league.memoryBytes !== "0" && `${sizeText(league.memoryBytes)} of memory, no network`,
      ).join(", "),
    ],
    [
      "Uploads",
      `${count(league.uploadsPerDay)} in any 24 hours. One that fails its trial is given back, ` +
        `and up to ${count(league.failedUploadsPerDay)} may fail.`,
    ],
  ];
  const items = facts.map(([label, value]) => h("div", null, h("dt", null, label), h("dd", null, value)));
  return panel("What this league has", h("dl", { class: "facts" }, items));
}

/**
 * The caller's own deadline if they are signed in, and else the league's.
 * @param {GetLeagueResponse} league
 * @returns {import("../tiles.js").Tile}
 */
export function deadlineTile({ deadline, entrant, season }) {
  const own = entrant ? entrant.deadline : deadline;
  const isAhead = own !== undefined && Date.parse(own) > Date.now();
  if (season !== "SEASON_OPEN" && !(isAhead && own !== deadline)) {
    return { label: "Deadline", value: "Passed", note: "Uploads have ended." };
  }
  if (!own) return { label: "Deadline", value: "None set" };
  return {
    label: own === deadline ? "Deadline" : "Your extended deadline",
    value: fromNow(own),
    note: fullDateText(own),
  };
}
