// What each of a turn's choices looks like, where it is on the map, and which belong together.

import { capitalised, enumName } from "../../format.js";
import { picture } from "../art/picture.js";
import { portrait } from "../art/portraits.js";
import { THINGS } from "../art/things.js";
import { choicesOf, playAttrs } from "../choices.js";
import { entry } from "../widgets.js";
import { avatar } from "./figures.js";
import { COMPASS, distance, figureOf, squareOf, squaresOf } from "./view.js";

/** @import { Action, Components, Square, View } from "./view.js" */
/** @import { Children } from "../../dom.js" */
/** @import { Scene } from "../../scene.js" */
/** @import { Appearance } from "../choices.js" */
/** @typedef {import("../choices.js").Choice<Action> & {approach?: Approach}} BaseChoice */

/**
 * The move that comes before an attack, in a gesture that makes both.
 * @typedef {{action: number, path: Square[]}} Approach
 */

/**
 * Choices that one control can stand for, such as a spell on each of its targets.
 * @typedef {{key: string, appearance: Appearance}} ChoiceGroup
 */

/**
 * @typedef {object} Presentation
 * @property {string} key A pick of this choice alone.
 * @property {Appearance} appearance
 * @property {Square[]} squares Where it can be chosen on the map, if anywhere.
 * @property {Square[]} path The squares that the active figure would walk.
 * @property {number | undefined} hitChance
 * @property {ChoiceGroup[]} groups The widest first.
 * @typedef {BaseChoice & Presentation} Choice
 */

const MOST_APPROACHES_LISTED = 2;

/** @type {Record<string, import("../art/picture.js").Layer[]>} */
const EFFECT_ART = {
  UNCHARTED_EFFECT_SLOW: THINGS.hourglass,
  UNCHARTED_EFFECT_DREAD: THINGS.eye,
  UNCHARTED_EFFECT_HEAL: THINGS.heart,
  UNCHARTED_EFFECT_ARMOUR: THINGS.shield,
  UNCHARTED_EFFECT_HASTE: THINGS.boot,
  UNCHARTED_EFFECT_MIGHT: THINGS.die,
  UNCHARTED_EFFECT_BREAK_WARD: THINGS.ward,
};

/** @type {Record<string, import("../art/picture.js").Layer[]>} */
const KIND_ART = {
  KIND_MOVE: THINGS.boot,
  KIND_OPEN: THINGS.key,
  KIND_FEAT: THINGS.feat,
  KIND_USE: THINGS.potion,
  KIND_PLAY: THINGS.card,
  KIND_RAISE: THINGS.bones,
  KIND_PASS: THINGS.hourglass,
};

/** @type {Record<string, Appearance["tone"]>} */
const TONES = { KIND_FIGHT: "bold", KIND_SHOOT: "bold", KIND_OPEN: "safe", KIND_PASS: "quiet" };

/** @type {(components: Components, action: Action) => SVGElement} */
function kindArt(components, { kind, spell, facing }) {
  if (kind === "KIND_FACE") return picture(THINGS.arrow, { class: `tt-art un-${enumName(facing)}` });
  const art = spell === undefined ? KIND_ART[kind] : EFFECT_ART[entry(components.spells, spell).effect];
  return picture(art ?? THINGS.spark);
}

/**
 * The figure that an action is given to or aimed at, if it is about just one.
 * @type {(view: View, action: Action) => import("./view.js").Figure | undefined}
 */
const subjectOf = (view, { kind, figure, targets }) =>
  kind === "KIND_FEAT" ? undefined : figureOf(view, kind === "KIND_ACTIVATE" ? figure : targets[0]);

/** @type {(components: Components, view: View, action: Action) => Children} */
export function artOf(components, view, action) {
  if (action.kinds.length) return action.kinds.map((kind) => portrait(entry(components.profiles, kind).name, true));
  const subject = subjectOf(view, action);
  if (!subject) return kindArt(components, action);
  const isStuck = subject.boxedIn && action.kind === "KIND_ACTIVATE";
  return [avatar(components, subject.id, subject.kind), isStuck && picture(THINGS.lock, { class: "tt-art un-stuck" })];
}

/**
 * Line-ups can number dozens, so they are narrowed down one minion at a time, the strongest first.
 * @type {(components: Components, kinds: number[]) => ChoiceGroup[]}
 */
function lineupGroups({ profiles }, kinds) {
  const strongestFirst = kinds.toSorted((a, b) => entry(profiles, b).level - entry(profiles, a).level || a - b);
  return strongestFirst.map((kind, at) => {
    const { name, text } = entry(profiles, kind);
    const members = strongestFirst.slice(0, at + 1);
    const art = members.map((member) => portrait(entry(profiles, member).name, true));
    return { key: `minions ${members}`, appearance: { art, title: capitalised(name), note: capitalised(text) } };
  });
}

/** @type {(components: Components, choice: BaseChoice) => ChoiceGroup[]} */
function groupsOf(components, { details, group, groupNote }) {
  const { kind, kinds, spell, treasure, card, figure } = details;
  if (kind === "KIND_MUSTER") return lineupGroups(components, kinds);
  if (!group) return [];
  const art = kindArt(components, details);
  const appearance = { art, title: group, note: groupNote, isPictured: kind === "KIND_RAISE" };
  return [{ key: `${enumName(kind)} ${spell ?? treasure ?? card ?? figure}`, appearance }];
}

/**
 * Where an action is chosen on the map, if anywhere.
 * @type {(view: View, action: Action) => Square[]}
 */
export function squaresFor(view, action) {
  if (action.square) return [action.square];
  if (action.kind === "KIND_FACE") {
    const { x, y } = entry(squaresOf(view, action.figure), 0);
    const angle = (COMPASS.indexOf(enumName(action.facing)) * Math.PI) / 2;
    return [{ x: x + Math.round(Math.sin(angle)), y: y - Math.round(Math.cos(angle)) }];
  }
  if (action.kind === "KIND_FEAT") return [];
  return squaresOf(view, action.kind === "KIND_ACTIVATE" ? action.figure : action.targets[0]);
}

/**
 * The turn's moves that go on to an attack. The attack follows only if the figure arrived where it was sent, unhurt.
 * @type {(scene: Scene, moves: BaseChoice[], choose: Scene["choose"]) => BaseChoice[]}
 */
function approachesOf({ turn, view }, moves, choose) {
  return (turn?.prompt?.combinations ?? []).flatMap(({ firstAction, secondAction, secondDetails, ...words }) => {
    const move = moves.find(({ action }) => action === firstAction);
    if (!move) return [];
    const { figure, path } = move.details;
    /** @type {import("../../scene.js").FollowUp} */
    const attack = ({ view: next, legalActions }) => {
      const walker = next.active === figure ? figureOf(next, figure) : undefined;
      const hasArrived = walker && distance(squareOf(walker), squareOf(move.details)) === 0;
      const isUnhurt = walker?.wounds === figureOf(view, figure)?.wounds;
      return hasArrived && isUnhurt && legalActions.includes(secondAction) ? secondAction : undefined;
    };
    return {
      ...move,
      ...words,
      action: secondAction,
      details: secondDetails,
      approach: { action: firstAction, path },
      winChance: undefined,
      isBest: false,
      play: () => choose(firstAction, attack),
    };
  });
}

/** @type {(components: Components, view: View, choice: BaseChoice) => Choice} */
function presented(components, view, choice) {
  const { action, details, title, note, risk, approach } = choice;
  const isPictured = (isAttack(details) && !approach) || details.kind === "KIND_ACTIVATE";
  return {
    ...choice,
    key: `${approach ? "approach" : "action"} ${action}`,
    appearance: { art: artOf(components, view, details), title, note, risk, tone: TONES[details.kind], isPictured },
    squares: squaresFor(view, details),
    path: (approach ?? details).path,
    hitChance: details.attacks.find(({ attacker }) => attacker === details.figure)?.chance,
    groups: groupsOf(components, choice),
  };
}

/** @type {(components: Components, scene: Scene, choose: Scene["choose"]) => Choice[]} */
export function allChoices(components, scene, choose) {
  const choices = choicesOf(scene, choose);
  const attacked = choices.flatMap(({ details }) => (isAttack(details) ? details.targets : []));
  // A tap on an enemy that can be attacked from here makes that attack.
  const approaches = approachesOf(scene, choices, choose)
    .filter(({ details }) => !attacked.includes(details.targets[0]))
    .map((choice, at) => ({ ...choice, onBoardOnly: at >= MOST_APPROACHES_LISTED }));
  const afterAttacks = choices.findLastIndex(({ details }) => isAttack(details)) + 1;
  return choices.toSpliced(afterAttacks, 0, ...approaches).map((choice) => presented(components, scene.view, choice));
}

/** @type {(action: Action) => boolean} */
export const isAttack = ({ kind }) => kind === "KIND_FIGHT" || kind === "KIND_SHOOT";

/**
 * The attributes of an element that plays a choice, or a move and then an attack.
 * @param {Choice} choice
 */
export function choiceAttrs(choice) {
  const { approach, action } = choice;
  const both = approach && { "data-action": null, "data-approach": `${approach.action} ${action}` };
  return { ...playAttrs(choice), ...both };
}

/** @type {(choice: Choice) => string} */
export const squareKey = ({ squares: [first] }) => (first ? `square ${first.x},${first.y}` : "");

/**
 * The choices that a pick narrows a turn down to.
 * @type {(choices: Choice[], pick: string) => Choice[]}
 */
export const picked = (choices, pick) =>
  choices.filter((choice) => [choice.key, squareKey(choice), ...choice.groups.map(({ key }) => key)].includes(pick));
