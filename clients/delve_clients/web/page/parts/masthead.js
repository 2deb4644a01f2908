import { h } from "../dom.js";
import { recall, remember } from "../saved.js";
import { iconButton } from "./controls.js";

/**
 * @param {import("#proto/lobby").GetLobbyResponse} lobby
 * @param {string} screen
 */
export function masthead(lobby, screen) {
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
      lobby.hasLeague && tab("League", "league", "bot"),
      tab("Replays", "replays", "replay"),
    ),
    iconButton("theme", "Switch between light and dark", switchTheme),
  ];
}

function switchTheme() {
  const usual = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const wanted = (recall("theme") || usual) === "dark" ? "light" : "dark";
  remember("theme", wanted === usual ? "" : wanted);
  applyTheme();
}

function applyTheme() {
  document.documentElement.dataset.theme = recall("theme");
}

applyTheme();
