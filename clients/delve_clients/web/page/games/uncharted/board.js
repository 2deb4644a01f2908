// Uncharted Dungeons' board.

import { h } from "../../dom.js";
import { CREATURES } from "../art/creatures.js";
import { flat, inked, line, moved, picture, SHADE } from "../art/picture.js";
import { THINGS } from "../art/things.js";
import { choicesOf, withFocusKept } from "../choices.js";
import { createEventHistory } from "../event-history.js";
import { region } from "../widgets.js";
import { describeChoice, picked } from "./choice-details.js";
import { controls, narrowedControls, waiting } from "./controls.js";
import { diceTray, latestAttacks } from "./dice.js";
import { createMap } from "./map.js";
import { enemies, party } from "./roster.js";
import { overlord, status } from "./status.js";

/** @import { Scene } from "../../scene.js" */

const EVENTS_KEPT = 120;

const LOGO = [
  inked("#8f8aa3", "M4 45V22C4-3 44-3 44 22v23z"),
  line(SHADE, 1.4, "M4 33h7m26 0h7M4 22h7m26 0h7M10 9l5 5M38 9l-5 5M24 3v7"),
  inked("#241a30", "M11 45V23c0-17 26-17 26 0v22z"),
  flat("#57495a", "M11.7 41h24.6v3.3H11.7z"),
  ...moved("translate(11 13) scale(.54)", CREATURES.skeleton),
  ...moved("translate(-5 19) scale(.55)", THINGS.torch),
  ...moved("translate(26.6 19) scale(.55)", THINGS.torch),
];

export const logo = () => picture(LOGO, { class: "" });

/**
 * @param {import("#proto/arena").Configuration} configuration
 * @returns {import("../../scene.js").Board}
 */
export function createBoard(configuration) {
  /** @type {import("./glossary.js").Components} */
  const components = configuration.components;
  const historyOf = createEventHistory();
  /** @type {Scene} */
  let scene;
  /** The spell, card or square that the choices are narrowed down to, if any. */
  let pick = "";
  const map = createMap(components, narrowTo);
  const statusBar = region(h("div", { class: "un-status" }));
  const choicePanel = region(
    h("section", { class: "un-choice-panel", "aria-label": "Choices", "data-controls": true }),
  );
  const dice = region(h("section", { class: "un-tray", "aria-label": "The latest dice" }));
  const roster = region(h("div", { class: "un-roster" }));
  const element = h(
    "section",
    { class: "tt-board", tabindex: -1, "aria-label": "The table", onkeydown: leaveOnEscape },
    h("div", { class: "un-layout" }, statusBar.element, map.element, dice.element, choicePanel.element, roster.element),
  );

  /** @param {string} key */
  function narrowTo(key) {
    const opener = pick;
    pick = key;
    draw();
    const next = key
      ? choicePanel.element.querySelector("[data-action]")
      : element.querySelector(`[data-pick="${opener}"]`);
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
    const history = historyOf(scene, EVENTS_KEPT);
    const all = choicesOf(scene, (action) => scene.choose(action)).map((choice) =>
      describeChoice(components, view, choice),
    );
    const choices = pick ? picked(all, pick) : all;
    statusBar.show([view, seat], () => status(components, view, isOverlord));
    map.show(
      view,
      events.flatMap(({ event }) => event ?? []),
      choices,
      pick !== "",
    );
    choicePanel.show([view, choices, pick, names, over], () => {
      if (!choices.length) return waiting(components, view, names, over);
      return pick
        ? narrowedControls(components, view, choices, () => narrowTo(""))
        : controls(components, view, choices, narrowTo);
    });
    dice.show(latestAttacks(history), () =>
      diceTray(components, history, events[0]?.number ?? Number.POSITIVE_INFINITY),
    );
    roster.show([view, names], () => {
      const [heroes, foe] = [party(components, view, names), overlord(components, view, names[components.heroSeats])];
      return isOverlord ? [foe, enemies(components, view), heroes] : [heroes, foe, enemies(components, view)];
    });
  }

  return {
    element,
    show(next) {
      if (!next.turn || next.turn.decision !== scene?.turn?.decision) pick = "";
      scene = next;
      withFocusKept(element, draw);
    },
  };
}
