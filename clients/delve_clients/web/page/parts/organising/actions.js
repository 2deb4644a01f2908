// How the organiser acts: a dialog asks, the server does it, and the screen then says what was done.

import { h } from "../../dom.js";
import { replaceScreen } from "../../routes.js";
import { button, form, iconButton } from "../controls.js";
import { openDialog } from "../dialogs.js";

/** What the last action did, until a screen has shown it. */
let outcome = "";

/**
 * Shows a screen afresh, under a notice of what was done.
 * @param {string} text
 * @param {string} [hash] The present screen's, if it is left out.
 */
export function showOutcome(text, hash) {
  outcome = text;
  replaceScreen(hash);
}

/** Returns the notice of the last action, once. */
export function takeOutcome() {
  if (!outcome) return null;
  /** @type {HTMLElement} */
  const notice = h(
    "div",
    { class: "notice outcome", role: "status", tabindex: -1, autofocus: true },
    h("p", { class: "lines grow" }, outcome),
    iconButton("close", "Dismiss", () => notice.remove()),
  );
  outcome = "";
  return notice;
}

/**
 * Opens a dialog whose form takes an action. A refusal is shown in it.
 * @param {object} question
 * @param {string} question.title
 * @param {string} question.confirm The label of its button.
 * @param {() => Promise<unknown>} question.act
 * @param {boolean} [question.isDangerous]
 * @param {...import("../../dom.js").Children} children
 */
export function ask({ title, confirm, act, isDangerous }, ...children) {
  const answers = [
    h("button", { class: isDangerous ? "danger" : "primary" }, confirm),
    button("Cancel", () => dialog.close()),
  ];
  const dialog = openDialog(title, form(act, children, h("div", { class: "row" }, answers)));
  dialog.querySelector("input")?.focus();
  return dialog;
}

/**
 * A small button for an action on one of several things, which its accessible name tells apart.
 * @param {string} label
 * @param {string} subject
 * @param {() => unknown} action
 */
export const actionButton = (label, subject, action) =>
  button(label, action, { class: "small", "aria-label": `${label}: ${subject}` });
