// Uncharted Dungeons' table.

import { h } from "../../dom.js";
import { CREATURES } from "../art/creatures.js";
import { flat, inked, line, moved, picture, SHADE } from "../art/picture.js";
import { THINGS } from "../art/things.js";
import { choicesOf, keepingFocus } from "../choices.js";
import { region } from "../pieces.js";
import { createRecollection } from "../recollection.js";
import { controls, narrowedControls, waiting } from "./controls.js";
import { latestAttacks, tray } from "./dice.js";
import { createMap } from "./map.js";
import { offerOf, picked } from "./offers.js";
import { enemies, party } from "./roster.js";
import { overlord, status } from "./status.js";

/** @typedef {import("../../scene.js").Scene} Scene */

const EVENTS_RECALLED = 120;

const EMBLEM = [
  inked("#8f8aa3", "M4 45V22C4-3 44-3 44 22v23z"),
  line(SHADE, 1.4, "M4 33h7m26 0h7M4 22h7m26 0h7M10 9l5 5M38 9l-5 5M24 3v7"),
  inked("#241a30", "M11 45V23c0-17 26-17 26 0v22z"),
  flat("#57495a", "M11.7 41h24.6v3.3H11.7z"),
  ...moved("translate(11 13) scale(.54)", CREATURES.skeleton),
  ...moved("translate(-5 19) scale(.55)", THINGS.torch),
  ...moved("translate(26.6 19) scale(.55)", THINGS.torch),
];

export const emblem = () => picture(EMBLEM, { class: "" });

/**
 * @param {import("#proto/arena").Configuration} configuration
 * @returns {import("../../scene.js").Board}
 */
export function createBoard(configuration) {
  /** @type {import("./glossary.js").Components} */
  const components = configuration.components;
  const recall = createRecollection();
  /** @type {Scene} */
  let scene;
  /** The spell, card or square that the choices are narrowed down to, if any. */
  let pick = "";
  const map = createMap(components, narrowTo);
  const banner = region(h("div", { class: "un-status" }));
  const dock = region(h("section", { class: "un-dock", "aria-label": "Choices", "data-controls": true }));
  const dice = region(h("section", { class: "un-tray", "aria-label": "The latest dice" }));
  const sheets = region(h("div", { class: "un-roster" }));
  const element = h(
    "section",
    { class: "tt-board", tabindex: -1, "aria-label": "The table", onkeydown: leaveOnEscape },
    h("div", { class: "un-table" }, banner.element, map.element, dice.element, dock.element, sheets.element),
  );

  /** @param {string} key */
  function narrowTo(key) {
    const opener = pick;
    pick = key;
    draw();
    const next = key ? dock.element.querySelector("[data-action]") : element.querySelector(`[data-pick="${opener}"]`);
    if (next instanceof HTMLElement) next.focus();
  }

  /** @param {KeyboardEvent} event */
  function leaveOnEscape(event) {
    if (event.key !== "Escape" || !pick) return;
    event.preventDefault();
    narrowTo("");
  }

  function draw() {
    /** @type {import("./glossary.js").View} */
    const view = scene.view;
    const { names, seat, over, events } = scene;
    const isOverlord = seat === components.heroSeats;
    const story = recall(scene, EVENTS_RECALLED);
    const all = choicesOf(scene, (action) => scene.choose(action)).map((choice) => offerOf(components, view, choice));
    const offers = pick ? picked(all, pick) : all;
    banner.show([view, seat], () => status(components, view, isOverlord));
    map.show(
      view,
      events.flatMap(({ event }) => event ?? []),
      offers,
      pick !== "",
    );
    dock.show([view, offers, pick, names, over], () => {
      if (!offers.length) return waiting(components, view, names, over);
      return pick
        ? narrowedControls(components, view, offers, () => narrowTo(""))
        : controls(components, view, offers, narrowTo);
    });
    dice.show(latestAttacks(story), () => tray(components, story, events[0]?.number ?? Number.POSITIVE_INFINITY));
    sheets.show([view, names], () => {
      const [heroes, foe] = [party(components, view, names), overlord(components, view, names[components.heroSeats])];
      return isOverlord ? [foe, enemies(components, view), heroes] : [heroes, foe, enemies(components, view)];
    });
  }

  return {
    element,
    show(next) {
      if (!next.turn || next.turn.decision !== scene?.turn?.decision) pick = "";
      scene = next;
      keepingFocus(element, draw);
    },
  };
}
