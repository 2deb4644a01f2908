// Uncharted Dungeons' board.

import { h } from "../../dom.js";
import { CREATURES } from "../art/creatures.js";
import { flat, inked, line, moved, picture, SHADE } from "../art/picture.js";
import { THINGS } from "../art/things.js";
import { createChoicePanel } from "../choice-panel.js";
import { withFocusKept } from "../choices.js";
import { boardFrame } from "../frame.js";
import { eventsToAnimate, region, resultOf } from "../widgets.js";
import { allChoices, picked } from "./choice-details.js";
import { controls, waiting } from "./controls.js";
import { diceTray, latestRolls, tumbleDice } from "./dice.js";
import { createMap } from "./map.js";
import { enemies, overlord, party } from "./roster.js";
import { stagesOf } from "./stages.js";
import { status } from "./status.js";

/** @import { Scene } from "../../scene.js" */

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
  /** @type {import("./view.js").Components} */
  const components = configuration.components;
  const hasInvisibleOverlord = configuration.sides.length === components.heroSeats;
  /** @type {Scene} */
  let scene;
  /** @type {string[]} The keys of the spell, card, square or single choice that the turn is narrowed down to. */
  let picks = [];
  const map = createMap(components, pickOnMap);
  const statusBar = region(h("div", { class: "un-status" }));
  const choicePanel = createChoicePanel("un-choice-panel");
  const dice = region(h("section", { class: "un-tray", "aria-label": "The latest dice", tabindex: 0 }));
  const roster = region(h("div", { class: "un-roster" }));
  const screen = h("div", { class: "un-screen" }, statusBar.element, map.element, dice.element, choicePanel.element);
  const element = boardFrame(h("div", { class: "un-layout" }, screen, roster.element));

  /** @param {string[]} next */
  function narrowTo(next) {
    const closed = next.length < picks.length && picks.at(-1);
    // The panel keeps its height, so that the map does not move under the player's finger.
    choicePanel.element.style.setProperty("--height-before", `${choicePanel.element.offsetHeight}px`);
    picks = next;
    draw();
    const opener = closed && element.querySelector(`[data-pick="${closed}"]`);
    const focus = opener || element.querySelector("[data-question]");
    if (focus instanceof HTMLElement) focus.focus({ preventScroll: true });
  }

  /** The picks that narrow the map down too. A pick of one square leaves the others there, to be picked instead. */
  const groupPicks = () => picks.filter((key) => !/^(square|action|approach) /.test(key));

  /** @param {string} key */
  function pickOnMap(key) {
    narrowTo([...groupPicks(), key]);
  }

  function draw() {
    const { view, names, seat, history, moment, mistake, turn } = scene;
    const isOverlord = seat === components.heroSeats;
    const all = allChoices(components, scene, (action, followUp) => scene.choose(action, followUp));
    const choices = picks.reduce(picked, all);
    if (!picks.length) choicePanel.element.removeAttribute("style");
    statusBar.show([view, seat], () => status(components, view, isOverlord));
    choicePanel.show(
      [view, choices, turn?.prompt, picks, names, mistake, moment.moverName, resultOf(scene)],
      (list) => {
        if (!choices.length) return waiting(components, scene);
        return controls(components, scene, choices, list, {
          picks,
          pick: (key) => narrowTo([...picks, key]),
          back: () => narrowTo(picks.slice(0, -1)),
        });
      },
    );
    const rolls = latestRolls(history);
    dice.show(rolls, () => {
      dice.element.scrollTo(0, 0); // The latest roll is first.
      return diceTray(components, rolls);
    });
    const onMap = groupPicks().reduce(picked, all);
    const selected = groupPicks().length < picks.length ? choices : [];
    map.show(scene, { choices: onMap, selected, isNarrowed: groupPicks().length > 0 });
    roster.show([view, names, seat, moment.out], () => {
      const [heroes, foe] = [party(components, scene), overlord(components, scene)];
      return isOverlord ? [foe, enemies(components, view), heroes] : [heroes, foe, enemies(components, view)];
    });
  }

  return {
    element,
    show(next) {
      const before = /** @type {Scene | undefined} */ (scene);
      const isSameDecision = next.turn !== null && next.turn === before?.turn;
      if (!isSameDecision) picks = [];
      scene = next;
      withFocusKept(element, isSameDecision, draw);
      const events = eventsToAnimate(before, next).flatMap(({ event }) => event ?? []);
      map.animate(before?.view ?? next.view, next.view, events);
      tumbleDice(dice.element, events);
    },
    stages: (before, moment) => (hasInvisibleOverlord ? stagesOf(components, before, moment) : [moment]),
  };
}
