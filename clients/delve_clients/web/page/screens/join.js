import { h } from "../dom.js";
import { joinTable, seatLink } from "../lobby.js";
import { field, form, nameInput } from "../parts/controls.js";
import { setTitle } from "../routes.js";
import { readStored } from "../storage.js";

/**
 * The form that takes a seat. A code works only once, so it is sent on submit and not when its link is opened.
 * @param {import("../routes.js").ScreenContext} context
 */
export function joinScreen({ parts: [written = ""] }) {
  const code = written.toUpperCase().replace(/[\s-]/g, "");
  const stored = readStored("seats").find((seat) => seat.code === code);
  if (stored) location.replace(seatLink(stored));
  setTitle("Join a table");
  return h(
    "div",
    { class: "page narrow" },
    h(
      "div",
      { class: "card" },
      form(
        () => joinTable(code),
        h("h1", null, "A seat is kept for you"),
        h("p", null, "Your code is ", h("code", null, written), ". There is no need to know the rules."),
        field("Your name", nameInput({ autofocus: true })),
        h("button", { class: "primary large" }, "Take the seat"),
      ),
    ),
  );
}
