// Dungeon of Fortune's board.

import { h } from "../../dom.js";
import { CREATURES } from "../art/creatures.js";
import { moved, picture } from "../art/picture.js";
import { THINGS } from "../art/things.js";
import { createChoicePanel } from "../choice-panel.js";
import { choicesOf, withFocusKept } from "../choices.js";
import { boardFrame } from "../frame.js";
import { entry, eventsToAnimate, outLabel, region, resultOf } from "../widgets.js";
import { cardBack, cardFace } from "./cards.js";
import { controls, waiting } from "./controls.js";
import { latestTurn, supply, turnSummary } from "./play-area.js";
import { scores } from "./scores.js";
import { characterBoard } from "./seats.js";

/** @import { Scene } from "../../scene.js" */
/** @import { FortuneView as View } from "#proto/fortune" */

const TURN_OVER_MS = 300;

const LOGO = [
  ...moved("translate(5 0) scale(.8)", CREATURES.dragon),
  ...moved("translate(1 27) scale(.42)", THINGS.loot),
  ...moved("translate(28 28) scale(.4)", THINGS.ruby),
  ...moved("translate(14 29) scale(.42)", THINGS.loot),
];

export const logo = () => picture(LOGO, { class: "" });

/**
 * Returns the components, with the cards' scrolls removed if the `scrolls` option is off.
 * @param {import("#proto/arena").Configuration} configuration
 */
function componentsInPlay(configuration) {
  /** @type {import("#proto/fortune").FortuneComponents} */
  const printed = configuration.components;
  const { scrolls } = JSON.parse(configuration.optionsJson);
  return { ...printed, cards: printed.cards.map((card) => ({ ...card, scroll: card.scroll && scrolls })) };
}

/**
 * @param {import("#proto/arena").Configuration} configuration
 * @returns {import("../../scene.js").Board}
 */
export function createBoard(configuration) {
  const components = componentsInPlay(configuration);
  /** @type {Scene} */
  let latest;
  const supplyBar = region(h("div", { class: "fo-supply" }));
  const [card, summary] = [region(h("div", { class: "fo-card-holder" })), region(h("div", { class: "fo-summary" }))];
  const choicePanel = createChoicePanel("fo-choice-panel");
  const scoreboard = region(h("section", { class: "fo-scores" }));
  const seats = configuration.sides.map(() => region(h("div")));
  const playArea = h("div", { class: "fo-play-area" }, card.element, summary.element);
  const boards = h("div", { class: "fo-seats" });
  const element = boardFrame(
    h(
      "div",
      { class: "fo-layout", "data-seats": seats.length },
      supplyBar.element,
      playArea,
      scoreboard.element,
      choicePanel.element,
      boards,
    ),
  );

  /** @type {(view: View, events: import("#proto/fortune").FortuneEvent[]) => void} */
  function showCard(view, events) {
    const draw = events.find(({ kind }) => kind === "KIND_DRAW");
    const hasFled = events.some(({ kind }) => kind === "KIND_FLEE");
    card.show([draw, view.remaining, hasFled], () => [
      draw ? cardFace(components, draw.card, draw.depth, view.remaining) : cardBack(),
      hasFled && h("b", { class: "fo-stamp" }, "Fled!"),
    ]);
  }

  /** @type {(scene: Scene, view: View, choices: import("./controls.js").Choice[]) => void} */
  function showSeats(scene, view, choices) {
    const { names, seat: you, over } = scene;
    for (const [seat, player] of view.players.entries()) {
      const facts = {
        name: names[seat] ?? "",
        isYou: seat === you,
        isMover: seat === view.mover && !over,
        isBravest: seat === view.bravest,
        isOver: over,
        out: outLabel(scene, seat),
      };
      const here = choices.filter(({ details }) => seat === (details.kind === "KIND_PILFER" ? details.victim : you));
      entry(seats, seat).show([player, facts, here], () => characterBoard(components, player, facts, here));
    }
    const yoursFirst = [...seats.slice(you ?? 0), ...seats.slice(0, you ?? 0)].map((board) => board.element);
    if (boards.firstChild !== yoursFirst[0]) boards.replaceChildren(...yoursFirst);
  }

  /** @param {Scene} scene */
  function draw(scene) {
    /** @type {View} */
    const view = scene.view;
    const { names, seat, over, turn, mistake } = scene;
    const told = latestTurn(scene.history);
    const choices = choicesOf(scene, (action) => latest.choose(action));
    const isScored = view.phase === "PHASE_OVER";
    playArea.hidden = isScored;
    supplyBar.show([view.supply, view.delves, view.deckSize, isScored], () => supply(components, view));
    showCard(
      view,
      told.map(({ event }) => event),
    );
    summary.show([told, names, seat], () => turnSummary(components, scene, told));
    scoreboard.show(isScored && [view, names, resultOf(scene)], () => isScored && scores(components, scene));
    choicePanel.show([view, choices, turn?.prompt, names, mistake, over], (list) => {
      if (over) return null;
      return choices.length ? controls(components, scene, choices, list) : waiting(components, scene);
    });
    showSeats(scene, view, choices);
  }

  return {
    element,
    show(scene) {
      const before = /** @type {Scene | undefined} */ (latest);
      latest = scene;
      withFocusKept(element, scene.turn !== null && scene.turn === before?.turn, () => draw(scene));
      if (!eventsToAnimate(before, scene).some(({ event }) => event?.kind === "KIND_DRAW")) return;
      const turning = { transform: ["perspective(40rem) rotateY(-90deg)", "perspective(40rem) rotateY(0)"] };
      card.element.firstElementChild?.animate(turning, { duration: TURN_OVER_MS, easing: "ease-out" });
    },
  };
}
