// The panel beside the map: the turn's question, and a button for every choice that is not only on the map.

import { h } from "../../dom.js";
import { percent, truthy } from "../../format.js";
import { picture } from "../art/picture.js";
import { THINGS } from "../art/things.js";
import { control, mistakeList, pickAttrs, question } from "../choices.js";
import { resultOf } from "../widgets.js";
import { artOf, choiceAttrs, isAttack } from "./choice-details.js";
import { avatar } from "./figures.js";
import { figureName, figureOf, isStocking } from "./view.js";

/** @import { Children } from "../../dom.js" */
/** @import { Scene } from "../../scene.js" */
/** @import { Choice } from "./choice-details.js" */
/** @import { Components, View } from "./view.js" */

/**
 * The keys that the turn has been narrowed down by, and the ways to add one and to take the last away.
 * @typedef {{picks: string[], pick: (key: string) => void, back: () => void}} Menu
 */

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
 * @type {(choices: Choice[], menu: Menu, detail: import("../choices.js").Detail) => HTMLElement[]}
 */
function buttons(choices, { picks, pick }, detail) {
  const groupOf = (/** @type {Choice} */ { groups, details }) =>
    details.kind === "KIND_MUSTER" && choices.length <= MOST_LINEUPS_LISTED
      ? undefined
      : groups.find(({ key }) => !picks.includes(key));
  return [...Map.groupBy(choices, (choice) => groupOf(choice)?.key ?? choice.key)].map(([key, members], index) => {
    const [first] = members;
    const group = groupOf(first);
    const showsNote = detail === "notes" && !(group && first.details.kind === "KIND_MUSTER");
    if (members.length > 1 || !(showsNote || needsNoNote(first, picks))) {
      return control(pickAttrs(key, pick), (group ?? first).appearance, members, index + 1, detail);
    }
    const { hitChance, appearance, groups, note, groupNote } = first;
    const odds = hitChance !== undefined && !showsNote && h("b", { class: "un-odds" }, percent(hitChance));
    const isInHeading = groups.at(-1)?.key === picks.at(-1) && note === groupNote;
    const look = { ...appearance, art: [appearance.art, odds], note: isInHeading ? "" : note };
    return control(choiceAttrs(first), look, members, index + 1, detail);
  });
}

/**
 * The question and the advice, once the turn has been narrowed down.
 * @type {(prompt: import("#proto/arena").Prompt | undefined, choices: Choice[], pick: string) => [string, string?]}
 */
function narrowedQuestion(prompt, [{ key, groups, details }], pick) {
  if (pick === key) return ["Confirm your choice"];
  const group = details.kind === "KIND_MUSTER" ? undefined : groups.find((found) => found.key === pick);
  return group ? [group.appearance.title, group.appearance.note] : [prompt?.question ?? ""];
}

/**
 * @param {Components} components
 * @param {Scene} scene
 * @param {Choice[]} choices Those that are left after the picks.
 * @param {import("../choice-panel.js").List} list
 * @param {Menu} menu
 */
export function controls(components, { view, turn }, choices, list, menu) {
  const latestPick = menu.picks.at(-1);
  if (latestPick) {
    const [text, advice] = narrowedQuestion(turn?.prompt, choices, latestPick);
    const leave = { type: "button", class: "un-aside un-back", "aria-keyshortcuts": "Escape", onclick: menu.back };
    return [
      heading(components, view, question(text), advice),
      list((detail) => buttons(choices, menu, detail)),
      h("button", leave, "Back"),
    ];
  }
  const pass = choices.find(({ details }) => details.kind === "KIND_PASS");
  const listed = choices.filter((choice) => choice !== pass && !choice.onBoardOnly);
  // Every move is on the map too, so they are the first to go from a list that is short of room.
  const standing = listed.filter(({ path }) => !path.length);
  const passing = pass && control(choiceAttrs(pass), pass.appearance, [pass], 0, "notes");
  passing?.classList.add("un-aside");
  return [
    heading(components, view, question(turn?.prompt?.question ?? ""), turn?.prompt?.advice),
    list((detail) => buttons(detail === "pictures" ? standing : listed, menu, detail)),
    passing,
  ];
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
