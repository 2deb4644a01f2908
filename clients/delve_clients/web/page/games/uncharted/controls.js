// The panel beside the map: the turn's question, and a button for every choice that is not only on the map.

import { h } from "../../dom.js";
import { percent, truthy } from "../../format.js";
import { picture } from "../art/picture.js";
import { THINGS } from "../art/things.js";
import { control, controlList, description, hasRoomForNotes, mistakeList, pickAttrs, question } from "../choices.js";
import { resultOf } from "../widgets.js";
import { artOf, choiceAttrs, isAttack } from "./choice-details.js";
import { avatar } from "./figures.js";
import { figureName, figureOf, isStocking } from "./view.js";

/** @import { Children } from "../../dom.js" */
/** @import { Scene } from "../../scene.js" */
/** @import { Choice } from "./choice-details.js" */
/** @import { Components, View } from "./view.js" */

const MOST_LINEUPS_LISTED = 2;

/** @type {(view: View) => import("./view.js").Figure | undefined} */
const activeFigure = (view) => (isStocking(view) ? undefined : figureOf(view, view.active));

/** @type {(components: Components, view: View, title: HTMLElement, advice: Children) => HTMLElement} */
function heading(components, view, title, advice) {
  const active = activeFigure(view);
  const art = active && avatar(components, active.id, active.kind);
  return h("header", null, art, h("div", null, title, h("small", null, advice)));
}

/**
 * Whether a choice can be played from a button that has no room for its note: it spends nothing that has not been
 * named already, and risks nothing.
 * @type {(choice: Choice, picks: string[]) => boolean}
 */
function needsNoNote({ details, risk, groups, approach }, picks) {
  const isNamed = !details.kinds.length && groups.some(({ key }) => picks.includes(key));
  return !risk && !approach && (isNamed || isAttack(details) || ["KIND_ACTIVATE", "KIND_MOVE"].includes(details.kind));
}

/**
 * A button for each choice, or for each group of them that has not been picked yet.
 * @type {(choices: Choice[], picks: string[], pick: (key: string) => void) => HTMLElement}
 */
function buttonList(choices, picks, pick) {
  const groupOf = (/** @type {Choice} */ { groups, details }) =>
    details.kind === "KIND_MUSTER" && choices.length <= MOST_LINEUPS_LISTED
      ? undefined
      : groups.find(({ key }) => !picks.includes(key));
  const entries = [...Map.groupBy(choices, (choice) => groupOf(choice)?.key ?? choice.key)];
  const buttons = entries.map(([key, members], index) => {
    const [first] = members;
    const group = groupOf(first);
    const hasRoom = hasRoomForNotes(entries.length) && !(group && first.details.kind === "KIND_MUSTER");
    if (members.length === 1 && (hasRoom || needsNoNote(first, picks))) {
      const chance = first.hitChance !== undefined && h("b", { class: "un-odds" }, percent(first.hitChance));
      const isInHeading = first.groups.at(-1)?.key === picks.at(-1) && first.note === first.groupNote;
      const appearance = { ...first.appearance, art: [first.appearance.art, chance], note: isInHeading ? "" : first.note };
      return control(choiceAttrs(first), appearance, members, index + 1);
    }
    const { appearance } = group ?? first;
    const attributes = pickAttrs(key, description(appearance), members, () => pick(key));
    return control(attributes, appearance, members, index + 1);
  });
  return controlList(buttons);
}

/**
 * @param {Components} components
 * @param {Scene} scene
 * @param {Choice[]} choices Those that are left after the picks.
 * @param {{picks: string[], pick: (key: string) => void, back: () => void}} menu
 */
export function controls(components, { view, turn }, choices, { picks, pick, back }) {
  const group = choices[0].groups.find(({ key }) => key === picks.at(-1));
  const isNamed = group && choices[0].details.kind !== "KIND_MUSTER";
  const title = question((isNamed ? group.appearance.title : turn?.prompt?.question) ?? "");
  if (picks.length) {
    const leave = { type: "button", class: "un-aside un-back", "aria-keyshortcuts": "Escape", onclick: back };
    const advice = isNamed && group.appearance.note;
    return [heading(components, view, title, advice), buttonList(choices, picks, pick), h("button", leave, "Back")];
  }
  const pass = choices.find(({ details }) => details.kind === "KIND_PASS");
  const listed = choices.filter((choice) => choice !== pass && !choice.onBoardOnly);
  const passing = pass && control(choiceAttrs(pass), pass.appearance, [pass], 0);
  passing?.classList.add("un-aside");
  return [heading(components, view, title, turn?.prompt?.advice), buttonList(listed, picks, pick), passing];
}

/**
 * The panel when the viewer has nothing to choose: who has, or how the match ended.
 * @type {(components: Components, scene: Scene) => Children}
 */
export function waiting(components, scene) {
  const { view, moment, names, mistake } = scene;
  const result = resultOf(scene);
  if (result) {
    const words = h("div", null, h("h2", null, result.verdict), h("small", null, result.reason));
    return h("header", null, picture(THINGS.flag), words);
  }
  const active = activeFigure(view);
  const side = view.mover === components.heroSeats ? "Overlord" : "Heroes";
  const name = h("span", { class: "tt-name" }, moment.moverName ?? names[view.mover]);
  const doing = truthy(!moment.moverName && side, active && figureName(components, active.id, active.kind));
  return [
    heading(components, view, h("h2", { class: "tt-mover" }, name, " to move"), doing.join(": ")),
    mistake && mistakeList(mistake, (details) => artOf(components, view, details)),
  ];
}
