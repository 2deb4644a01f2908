// Dungeon of Fortune's board.

import { h } from "../../dom.js";
import { CREATURES } from "../art/creatures.js";
import { moved, picture } from "../art/picture.js";
import { THINGS } from "../art/things.js";
import { choicesOf, withFocusKept } from "../choices.js";
import { createEventHistory } from "../event-history.js";
import { entry, region } from "../widgets.js";
import { cardBack, cardFace } from "./cards.js";
import { controls } from "./controls.js";
import { latestTurn, supply, turnSummary } from "./play-area.js";
import { scores } from "./scores.js";
import { characterBoard } from "./seats.js";

/** @import { Scene } from "../../scene.js" */
/** @import { FortuneView as View } from "#proto/fortune" */
/** @import { Event } from "./play-area.js" */

const EVENTS_KEPT = 40;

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
  const historyOf = createEventHistory();
  const supplyBar = region(h("div", { class: "fo-supply" }));
  const cardHolder = h("div", { class: "fo-card-holder" });
  const [card, summary] = [region(cardHolder), region(h("div", { class: "fo-summary" }))];
  const choicePanel = region(
    h("section", { class: "fo-choice-panel", "aria-label": "Choices", "data-controls": true }),
  );
  const scoreboard = region(h("section", { class: "fo-scores" }));
  const seats = configuration.sides.map(() => region(h("div")));
  const playArea = h("div", { class: "fo-play-area" }, card.element, summary.element);
  const boards = h("div", { class: "fo-seats" });
  const element = h(
    "section",
    { class: "tt-board", tabindex: -1, "aria-label": "The table" },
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

  /** @type {(view: View, events: Event[]) => void} */
  function showCard(view, events) {
    const draw = events.find(({ kind }) => kind === "KIND_DRAW");
    const face = view.card ?? (draw && entry(components.cards, draw.card));
    const depth = view.card ? entry(view.players, view.mover ?? 0).depth : (draw?.depth ?? 0);
    const left = view.remaining;
    const hasFled = events.some(({ kind }) => kind === "KIND_FLEE");
    const isNew = cardHolder.dataset.card !== String(face?.id);
    cardHolder.dataset.card = String(face?.id);
    card.show([face?.id, depth, left, hasFled], () => [
      h("div", { class: isNew ? "fo-turning" : null }, face ? cardFace(face, depth, left) : cardBack()),
      hasFled && h("b", { class: "fo-stamp" }, "Fled!"),
    ]);
  }

  /** @type {(scene: Scene, view: View, choices: import("./controls.js").Choice[]) => void} */
  function showSeats({ names, seat: you, over }, view, choices) {
    for (const [seat, player] of view.players.entries()) {
      const facts = {
        name: names[seat] ?? "",
        isYou: seat === you,
        isMover: seat === view.mover && !over,
        isBravest: seat === view.bravest,
        isOver: over,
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
    const { names, seat, over } = scene;
    latest = scene;
    const history = historyOf(scene, EVENTS_KEPT);
    const events = latestTurn(history);
    const choices = choicesOf(scene, (action) => latest.choose(action));
    const isScored = view.phase === "PHASE_OVER";
    playArea.hidden = isScored;
    supplyBar.show([view.supply, view.delves, view.deckSize, isScored], () => supply(components, view));
    showCard(view, events);
    summary.show([events, view.card?.id, names, seat], () => turnSummary(components, view, events, names, seat));
    scoreboard.show(isScored && [view, names], () => isScored && scores(components, view, history, names));
    choicePanel.show(
      [view, choices, names, over],
      () => !over && !isScored && controls(components, view, choices, names),
    );
    showSeats(scene, view, choices);
  }

  return { element, show: (scene) => withFocusKept(element, () => draw(scene)) };
}
