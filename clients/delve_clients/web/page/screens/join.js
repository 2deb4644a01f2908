import { logoOf } from "../boards.js";
import { fill, h } from "../dom.js";
import { invitationFor, joinTable, seatLink } from "../lobby.js";
import { codeForm } from "../parts/code-form.js";
import { field, form, nameInput, showProblem } from "../parts/controls.js";
import { findGuide } from "../parts/rules.js";
import { setTitle } from "../routes.js";
import { failedWith, required } from "../rpc.js";

/**
 * The form that takes a seat. A code works only once, so opening its link only checks it.
 * @param {import("../routes.js").ScreenContext} context
 */
export async function joinScreen({ parts: [code = ""], lobby }) {
  setTitle("Join a table");
  const { held, offered, problem } = await invitationFor(code);
  const card = h("div", { class: "card stack" });
  /** @param {string} problem */
  const askAgain = (problem) => fill(card, h("h1", null, "Join a table"), codeForm("Your code", { code, problem }));

  /** @param {import("#proto/lobby").CheckCodeResponse} offered */
  function offerSeat({ table, seat, host }) {
    const { game, chairs } = required(table);
    const name = nameInput({ autofocus: true, oninput: () => showProblem(nameField, "") });
    const nameField = field("Your name", name);
    async function take() {
      try {
        await joinTable(code);
      } catch (error) {
        const { problem } = await invitationFor(code);
        if (problem) return askAgain(problem);
        if (!failedWith(error, "invalid_argument")) throw error;
        showProblem(nameField, /** @type {Error} */ (error).message);
        name.focus();
      }
    }
    const role = chairs[seat].role && `, as the ${chairs[seat].role}`;
    const invitation = [
      h("bdi", null, chairs[host].name),
      ` invites you to ${findGuide(lobby, game).game.title}${role}.`,
    ];
    fill(
      card,
      h("header", { class: "heading" }, logoOf(game), h("h1", null, "A seat is kept for you")),
      h("p", null, invitation, " There is no need to know the rules."),
      form(take, nameField, h("button", { class: "primary large" }, "Take the seat")),
    );
  }

  if (held) location.replace(seatLink(held));
  else if (offered) offerSeat(offered);
  else askAgain(required(problem));
  return h("div", { class: "page narrow" }, card);
}
