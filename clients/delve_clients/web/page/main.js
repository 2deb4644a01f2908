// Shows the screen that the address names.

import { fill, h } from "./dom.js";
import { masthead } from "./parts/masthead.js";
import { problemScreen, toast } from "./parts/notices.js";
import { currentRoute, setTitle } from "./routes.js";
import { call, present } from "./rpc.js";
import { botScreen } from "./screens/bot.js";
import { homeScreen } from "./screens/home.js";
import { joinScreen } from "./screens/join.js";
import { leagueScreen } from "./screens/league.js";
import { replayScreen } from "./screens/replay.js";
import { replaysScreen } from "./screens/replays.js";
import { setupScreen } from "./screens/setup.js";
import { tableScreen } from "./screens/table.js";
import { persist } from "./waiting.js";

/** @typedef {(visit: import("./routes.js").Visit) => Element | Promise<Element>} Screen */
const SCREENS = new Map(
  Object.entries(
    /** @type {Record<string, Screen>} */ ({
      "": homeScreen,
      new: setupScreen,
      join: joinScreen,
      table: tableScreen,
      replay: replayScreen,
      replays: replaysScreen,
      league: leagueScreen,
      bot: botScreen,
    }),
  ),
);

const main = present(document.querySelector("main"));
let leaving = new AbortController();

async function navigate() {
  leaving.abort();
  leaving = new AbortController();
  const { signal } = leaving;
  const { name, parts, query } = currentRoute();
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  setTitle("");
  fill(main, h("p", { class: "loading" }, "Lighting the torches…"));
  try {
    const lobby = await persist(
      () => call("Lobby/GetLobby", {}, { signal }),
      signal,
      () => fill(main, h("p", { class: "loading" }, "The server cannot be reached. Trying again…")),
    );
    fill(present(document.querySelector(".masthead")), masthead(lobby, name));
    const screen = SCREENS.get(name);
    if (!screen) throw new Error("There is no such page.");
    const element = await screen({ parts, query, signal, lobby });
    signal.throwIfAborted();
    fill(main, element);
  } catch (error) {
    if (signal.aborted) return;
    fill(main, problemScreen(error));
  }
  scrollTo(0, 0);
  /** @type {HTMLElement} */ (main.querySelector("[autofocus]") ?? main).focus({ preventScroll: true });
}

addEventListener("hashchange", navigate);
addEventListener("unhandledrejection", (event) => {
  if (event.reason?.name === "AbortError") event.preventDefault();
  else toast(event.reason?.message ?? "Something went wrong. Reload the page.");
});
navigate();
