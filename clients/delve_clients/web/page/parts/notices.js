import { h } from "../dom.js";
import { currentRoute } from "../routes.js";

const TOAST_MS = 6000;

/** @param {string} text */
export function toast(text) {
  const element = h("p", null, text);
  document.querySelector(".toasts")?.replaceChildren(element);
  setTimeout(() => element.remove(), TOAST_MS);
}

/** @param {unknown} error */
export function errorScreen(error) {
  const [href, label] =
    currentRoute().name === "replay" ? ["#/replays", "Choose a replay"] : ["#/", "Back to the games"];
  return h(
    "div",
    { class: "page narrow" },
    h(
      "div",
      { class: "card stack" },
      h("h1", null, "A dead end"),
      h("p", { role: "alert" }, error instanceof Error ? error.message : `${error}`),
      h("a", { class: "button primary", href }, label),
    ),
  );
}
