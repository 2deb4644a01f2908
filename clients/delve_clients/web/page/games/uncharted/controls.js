// The turn in words beside the map: what is asked, and a button for every choice but a move.

import { h } from "../../dom.js";
import { control, picking, playing } from "../choices.js";
import { capitalised, countOf, those } from "../words.js";
import { likeness } from "./figures.js";
import { targetName } from "./glossary.js";
import { description, grouped } from "./offers.js";

/** @typedef {import("./glossary.js").View} View */
/** @typedef {import("./glossary.js").Components} Components */
/** @typedef {import("./offers.js").Offer} Offer */

const ORDER = [
  "KIND_PLAY",
  "KIND_FIGHT",
  "KIND_SHOOT",
  "KIND_OPEN",
  "KIND_ACTIVATE",
  "KIND_CAST",
  "KIND_USE",
  "KIND_RAISE",
  "KIND_FEAT",
];

/** @type {(components: Components, view: View, offers: Offer[]) => [string, string]} */
function question(components, view, offers) {
  const who = capitalised(targetName(components, view, view.active ?? 0));
  const moves = offers.filter(({ details }) => details.kind === "KIND_MOVE");
  const walking = moves.some(({ isRisky }) => isRisky) ? "Squares with ! are risky." : "Pick a square in reach.";
  switch (view.phase) {
    case "UNCHARTED_PHASE_MUSTER":
      return ["Stock the new zone", `You have ${countOf(view.budgets[0] ?? 0, "level")} to spend on minions.`];
    case "UNCHARTED_PHASE_BOSS":
      return ["A boss comes", "Pick one for the new zone."];
    case "UNCHARTED_PHASE_HERO":
      return ["Who goes next?", "Pick a hero, here or on the map."];
    case "UNCHARTED_PHASE_INTERRUPT":
      return [
        "Interrupt?",
        offers.length === 1 ? "You have no card for it." : "Spend a card to give a figure a turn now.",
      ];
    case "UNCHARTED_PHASE_COMMAND":
      return [
        "Give your commands",
        those(
          `${countOf(view.commands, "command")} left`,
          view.freeRaises && countOf(view.freeRaises, "free raising"),
        ).join(", "),
      ];
    case "UNCHARTED_PHASE_MOVE":
      return [`${who}: move or act`, offers.length && !moves.length ? "No square is in reach." : walking];
    case "UNCHARTED_PHASE_SECOND_SPELL":
      return [`${who}: a second spell?`, ""];
    case "UNCHARTED_PHASE_FACE":
      return [`${who}: face which way?`, "Blows from behind hurt more."];
    default:
      return [`${who}: act`, "Or end the turn."];
  }
}

/** @type {(components: Components, view: View, title: import("../../dom.js").Children, advice: string, back?: HTMLElement) => HTMLElement} */
function heading(components, view, title, advice, back) {
  const active = view.figures.find(({ id }) => id === view.active);
  const face = active && view.resume === "UNCHARTED_PHASE_UNSPECIFIED" && likeness(components, active.id, active.kind);
  return h("header", null, face, h("div", null, h("h3", null, title), h("small", null, advice)), back);
}

/** @type {(offer: Offer, digit: number) => HTMLElement} */
const button = (offer, digit) => control(playing(offer, description(offer)), offer.face, [offer], digit);

/** @type {(offer: Offer) => number} */
const rank = ({ details }) => ORDER.indexOf(details.kind);

/** @type {(components: Components, view: View, offers: Offer[], pick: (key: string) => void) => (HTMLElement | undefined)[]} */
export function controls(components, view, offers, pick) {
  const pass = offers.find(({ details }) => details.kind === "KIND_PASS");
  const listed = offers
    .filter((offer) => offer !== pass && offer.details.kind !== "KIND_MOVE")
    .sort((a, b) => rank(a) - rank(b));
  const buttons = grouped(listed, ({ family, action }) => family?.key ?? String(action)).map(
    ([key, members], index) => {
      const [{ family }] = members;
      if (!family || members.length === 1) return button(members[0], index + 1);
      const words = those(family.face.title, family.face.note).join(". ");
      return control(
        picking(key, words, members, () => pick(key)),
        family.face,
        members,
        index + 1,
      );
    },
  );
  const [title, advice] = question(components, view, offers);
  return [
    heading(components, view, title, advice),
    h("div", { class: "un-choices" }, buttons),
    pass && button(pass, 0),
  ];
}

/** @type {(components: Components, view: View, offers: Offer[], back: () => void) => HTMLElement[]} */
export function narrowedControls(components, view, offers, back) {
  const subjects = new Set(offers.map(({ subject }) => subject));
  const title = subjects.size === 1 ? capitalised([...subjects].join()) : (offers[0]?.family?.face.title ?? "");
  const leave = h("button", { type: "button", class: "un-back", "aria-keyshortcuts": "Escape", onclick: back }, "Back");
  return [
    heading(components, view, title, subjects.size === 1 ? "Which will it be?" : "On whom?", leave),
    h(
      "div",
      { class: "un-choices" },
      offers.map((offer, index) => button(offer, index + 1)),
    ),
  ];
}

/** @type {(components: Components, view: View, names: string[], over: boolean) => HTMLElement} */
export function waiting(components, view, names, over) {
  if (over || view.mover === undefined) {
    const [title, cause] = {
      UNCHARTED_ENDING_UNSPECIFIED: ["The match is over", ""],
      UNCHARTED_ENDING_GOAL: ["The heroes win", "They have met their goal."],
      UNCHARTED_ENDING_CRIPPLED: ["The Overlord wins", "A hero is crippled."],
      UNCHARTED_ENDING_TIMER: ["The Overlord wins", "Time has run out."],
    }[view.ending];
    return h("header", null, h("div", null, h("h3", null, title), h("small", null, cause)));
  }
  const side = view.mover === components.heroSeats ? "The Overlord" : "The heroes";
  const isActive = view.active !== undefined && view.resume === "UNCHARTED_PHASE_UNSPECIFIED";
  const doing = isActive ? `${side}: ${targetName(components, view, view.active ?? 0)}` : side;
  return heading(components, view, [h("span", { class: "tt-name" }, names[view.mover]), " to move"], doing);
}
