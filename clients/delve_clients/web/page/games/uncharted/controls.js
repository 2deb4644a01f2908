// The panel beside the map: the turn's question, and a button for every choice but a move.

import { h } from "../../dom.js";
import { capitalised, plural, truthy } from "../../format.js";
import { control, pickAttrs, playAttrs } from "../choices.js";
import { description } from "./choice-details.js";
import { avatar } from "./figures.js";
import { targetName } from "./glossary.js";

/** @import { View, Components } from "./glossary.js" */
/** @import { Choice } from "./choice-details.js" */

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

/** @type {(components: Components, view: View, choices: Choice[]) => [string, string]} */
function question(components, view, choices) {
  const who = capitalised(targetName(components, view, view.active ?? 0));
  const moves = choices.filter(({ details }) => details.kind === "KIND_MOVE");
  const walking = moves.some(({ isRisky }) => isRisky) ? "Squares with ! are risky." : "Pick a square in reach.";
  switch (view.phase) {
    case "UNCHARTED_PHASE_MUSTER":
      return ["Stock the new zone", `You have ${plural(view.budgets[0] ?? 0, "level")} to spend on minions.`];
    case "UNCHARTED_PHASE_BOSS":
      return ["A boss comes", "Pick one for the new zone."];
    case "UNCHARTED_PHASE_HERO":
      return ["Who goes next?", "Pick a hero, here or on the map."];
    case "UNCHARTED_PHASE_INTERRUPT":
      return [
        "Interrupt?",
        choices.length === 1 ? "You have no card for it." : "Spend a card to give a figure a turn now.",
      ];
    case "UNCHARTED_PHASE_COMMAND":
      return [
        "Give your commands",
        truthy(
          `${plural(view.commands, "command")} left`,
          view.freeRaises && plural(view.freeRaises, "free raising"),
        ).join(", "),
      ];
    case "UNCHARTED_PHASE_MOVE":
      return [`${who}: move or act`, choices.length && !moves.length ? "No square is in reach." : walking];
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
  const appearance =
    active && view.resume === "UNCHARTED_PHASE_UNSPECIFIED" && avatar(components, active.id, active.kind);
  return h("header", null, appearance, h("div", null, h("h3", null, title), h("small", null, advice)), back);
}

/** @type {(choice: Choice, digit: number) => HTMLElement} */
const button = (choice, digit) => control(playAttrs(choice, description(choice)), choice.appearance, [choice], digit);

/** @type {(choice: Choice) => number} */
const rank = ({ details }) => ORDER.indexOf(details.kind);

/** @type {(components: Components, view: View, choices: Choice[], pick: (key: string) => void) => (HTMLElement | undefined)[]} */
export function controls(components, view, choices, pick) {
  const pass = choices.find(({ details }) => details.kind === "KIND_PASS");
  const listed = choices
    .filter((choice) => choice !== pass && choice.details.kind !== "KIND_MOVE")
    .sort((a, b) => rank(a) - rank(b));
  const buttons = [...Map.groupBy(listed, ({ group, action }) => group?.key ?? String(action))].map(
    ([key, members], index) => {
      const [{ group }] = members;
      if (!group || members.length === 1) return button(members[0], index + 1);
      const text = truthy(group.appearance.title, group.appearance.note).join(". ");
      return control(
        pickAttrs(key, text, members, () => pick(key)),
        group.appearance,
        members,
        index + 1,
      );
    },
  );
  const [title, advice] = question(components, view, choices);
  return [
    heading(components, view, title, advice),
    h("div", { class: "un-choices" }, buttons),
    pass && button(pass, 0),
  ];
}

/** @type {(components: Components, view: View, choices: Choice[], back: () => void) => HTMLElement[]} */
export function narrowedControls(components, view, choices, back) {
  const subjects = new Set(choices.map(({ subject }) => subject));
  const title = subjects.size === 1 ? capitalised([...subjects].join()) : (choices[0]?.group?.appearance.title ?? "");
  const leave = h("button", { type: "button", class: "un-back", "aria-keyshortcuts": "Escape", onclick: back }, "Back");
  return [
    heading(components, view, title, subjects.size === 1 ? "Which will it be?" : "On whom?", leave),
    h(
      "div",
      { class: "un-choices" },
      choices.map((choice, index) => button(choice, index + 1)),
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
