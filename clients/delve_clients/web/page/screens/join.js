import { h } from "../dom.js";
import { field, form, nameInput } from "../parts/controls.js";
import { setTitle } from "../routes.js";
import { recall } from "../saved.js";
import { joinTable, seatLink } from "../seating.js";

/**
 * A code serves one caller, so merely opening its link must not use it up.
 * @param {import("../routes.js").Visit} visit
 */
export function joinScreen({ parts: [written = ""] }) {
  const code = written.toUpperCase().replace(/[\s-]/g, "");
  const held = recall("seats").find((seat) => seat.code === code);
  if (held) location.replace(seatLink(held));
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
