// Dungeon of Fortune's table.

import { h } from "../../dom.js";
import { CREATURES } from "../art/creatures.js";
import { moved, picture } from "../art/picture.js";
import { THINGS } from "../art/things.js";
import { choicesOf, keepingFocus } from "../choices.js";
import { entry, region } from "../pieces.js";
import { createRecollection } from "../recollection.js";
import { cardBack, cardFace } from "./cards.js";
import { controls } from "./controls.js";
import { scores } from "./scores.js";
import { characterBoard } from "./seats.js";
import { latestTurn, supply, tale } from "./stage.js";

/** @typedef {import("../../scene.js").Scene} Scene */
/** @typedef {import("#proto/fortune").FortuneView} View */
/** @typedef {import("./stage.js").Event} Event */

const EVENTS_RECALLED = 40;

const EMBLEM = [
  ...moved("translate(5 0) scale(.8)", CREATURES.dragon),
  ...moved("translate(1 27) scale(.42)", THINGS.loot),
  ...moved("translate(28 28) scale(.4)", THINGS.ruby),
  ...moved("translate(14 29) scale(.42)", THINGS.loot),
];

export const emblem = () => picture(EMBLEM, { class: "" });

/**
 * Scrolls are printed on the cards of every table, but would only puzzle a player at one that does not use them.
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
  const recall = createRecollection();
  const stock = region(h("div", { class: "fo-supply" }));
  const cardHolder = h("div", { class: "fo-card-holder" });
  const [card, outcome] = [region(cardHolder), region(h("div", { class: "fo-tale" }))];
  const dock = region(h("section", { class: "fo-dock", "aria-label": "Choices", "data-controls": true }));
  const ending = region(h("section", { class: "fo-scores" }));
  const seats = configuration.sides.map(() => region(h("div")));
  const stage = h("div", { class: "fo-stage" }, card.element, outcome.element);
  const boards = h("div", { class: "fo-seats" });
  const element = h(
    "section",
    { class: "tt-board", tabindex: -1, "aria-label": "The table" },
    h(
      "div",
      { class: "fo-table", "data-seats": seats.length },
      stock.element,
      stage,
      ending.element,
      dock.element,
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
    const story = recall(scene, EVENTS_RECALLED);
    const events = latestTurn(story);
    const choices = choicesOf(scene, (action) => latest.choose(action));
    const isScored = view.phase === "PHASE_OVER";
    stage.hidden = isScored;
    stock.show([view.supply, view.delves, view.deckSize, isScored], () => supply(components, view));
    showCard(view, events);
    outcome.show([events, view.card?.id, names, seat], () => tale(components, view, events, names, seat));
    ending.show(isScored && [view, names], () => isScored && scores(components, view, story, names));
    dock.show([view, choices, names, over], () => !over && !isScored && controls(components, view, choices, names));
    showSeats(scene, view, choices);
  }

  return { element, show: (scene) => keepingFocus(element, () => draw(scene)) };
}
