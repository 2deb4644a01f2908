// Shows the screen that the address names.

import "./keys.js";
import { fill, h } from "./dom.js";
import { leaveScreen, restorePlace, screenSignal } from "./navigation.js";
import { errorScreen, toast } from "./parts/notices.js";
import { siteHeader } from "./parts/site-header.js";
import { currentRoute, setTitle } from "./routes.js";
import { call, required } from "./rpc.js";
import { botScreen } from "./screens/bot.js";
import { enterScreen } from "./screens/enter.js";
import { homeScreen } from "./screens/home.js";
import { joinScreen } from "./screens/join.js";
import { leagueScreen } from "./screens/league.js";
import { organiserScreen } from "./screens/organiser.js";
import { replayScreen } from "./screens/replay.js";
import { replaysScreen } from "./screens/replays.js";
import { setupScreen } from "./screens/setup.js";
import { tableScreen } from "./screens/table.js";

/** @type {Record<string, (context: import("./routes.js").ScreenContext) => Element | Promise<Element>>} */
const SCREENS = {
  "": homeScreen,
  new: setupScreen,
  join: joinScreen,
  table: tableScreen,
  replay: replayScreen,
  replays: replaysScreen,
  league: leagueScreen,
  bot: botScreen,
  enter: enterScreen,
  organiser: organiserScreen,
};

const main = required(document.querySelector("main"));

async function navigate() {
  leaveScreen();
  const signal = screenSignal();
  const { name, parts, query } = currentRoute();
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  setTitle("");
  fill(main, h("p", { class: "loading" }, "Lighting the torches…"));
  try {
    const lobby = await call("Lobby/GetLobby", {}, { signal });
    fill(required(document.querySelector(".site-header")), siteHeader(lobby, name));
    if (!Object.hasOwn(SCREENS, name)) throw new Error("There is no such page.");
    const element = await SCREENS[name]({ parts, query, signal, lobby });
    signal.throwIfAborted();
    fill(main, element);
  } catch (error) {
    if (signal.aborted) return;
    fill(main, errorScreen(error));
  }
  restorePlace(main);
}

addEventListener("hashchange", navigate);
addEventListener("unhandledrejection", (event) => {
  if (event.reason?.name === "AbortError") event.preventDefault();
  else toast(event.reason?.message ?? "Something went wrong. Reload the page.");
});
navigate();
