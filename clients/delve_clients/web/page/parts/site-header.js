import { h } from "../dom.js";
import { readStored, writeStored } from "../storage.js";
import { iconButton } from "./controls.js";

/**
 * @param {import("#proto/lobby").GetLobbyResponse} lobby
 * @param {string} screen
 */
export function siteHeader(lobby, screen) {
  /**
   * @param {string} label
   * @param {...string} screens
   */
  const tab = (label, ...screens) =>
    h("a", { href: `#/${screens[0]}`, "aria-current": screens.includes(screen) && "page" }, label);
  return [
    h("a", { class: "brand", href: "#/" }, h("img", { src: "torch.svg", alt: "" }), h("span", null, "Delve Arena")),
    h(
      "nav",
      { "aria-label": "Main" },
      tab("Play", "", "new", "join", "table"),
      lobby.hasLeague && tab("League", "league", "bot", "organiser"),
      lobby.hasLeague && tab("Enter", "enter"),
      tab("Replays", "replays", "replay"),
    ),
    iconButton("theme", "Switch between light and dark", switchTheme),
  ];
}

function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const wanted = (readStored("theme") || system) === "dark" ? "light" : "dark";
  writeStored("theme", wanted === system ? "" : wanted);
  applyTheme();
}

function applyTheme() {
  document.documentElement.dataset.theme = readStored("theme");
}

applyTheme();
