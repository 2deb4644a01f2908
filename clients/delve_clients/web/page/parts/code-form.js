// Takes a friend's code, and has the server check it before the user is offered a seat.

import { h } from "../dom.js";
import { invitationFor } from "../lobby.js";
import { link } from "../routes.js";
import { field, form, showProblem } from "./controls.js";

/**
 * @param {string} label
 * @param {{code: string, problem: string}} [refused] A code to correct, and why the server refused it.
 */
export function codeForm(label, refused) {
  const input = h("input", {
    value: refused?.code,
    autofocus: Boolean(refused),
    required: true,
    autocomplete: "off",
    autocapitalize: "characters",
    spellcheck: "false",
    oninput: () => showProblem(codeField, ""),
  });
  const codeField = field(label, h("div", { class: "inline" }, input, h("button", null, "Join")));
  showProblem(codeField, refused?.problem ?? "");

  async function check() {
    const code = input.value.slice(input.value.lastIndexOf("/") + 1).trim(); // A whole link may be pasted.
    const { problem } = await invitationFor(code);
    if (problem) {
      showProblem(codeField, problem);
      input.focus();
    } else if (location.hash === link(["join", code])) location.reload();
    else location.assign(link(["join", code]));
  }
  return form(check, codeField);
}
