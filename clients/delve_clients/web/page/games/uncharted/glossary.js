// Words and pictures for what the view names by number.

import { plural, truthy } from "../../format.js";
import { THINGS } from "../art/things.js";
import { entry } from "../widgets.js";

/** @typedef {import("#proto/uncharted").UnchartedView} View */
/** @typedef {import("#proto/uncharted").UnchartedComponents} Components */
/** @typedef {import("#proto/uncharted").UnchartedFigure} Figure */
/** @import { UnchartedProfile as Profile } from "#proto/uncharted" */
/** @typedef {import("#proto/uncharted").UnchartedLock} Lock */
/** @typedef {import("#proto/uncharted").UnchartedSquare} Square */
/** @typedef {import("../art/picture.js").Layer} Layer */

const FIRST_DOOR = 32;
const FIRST_CHEST = 35;
export const FATAL_WOUNDS = 5;
export const INJURING_WOUNDS = 3;

/** Clockwise. */
export const COMPASS = ["north", "east", "south", "west"];

/** @type {(id: number) => boolean} */
export const isLock = (id) => id >= FIRST_DOOR;

/** @type {(id: number) => "chest" | "door"} */
export const lockNoun = (id) => (id >= FIRST_CHEST ? "chest" : "door");

/** @type {(who: {role: string}) => boolean} */
export const isHero = ({ role }) => role === "UNCHARTED_ROLE_HERO";

/** @type {(thing: {square?: Square}) => Square} */
export const squareOf = ({ square }) => square ?? { x: 0, y: 0 };

/** @type {(a: Square, b: Square) => number} */
export const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

/** @type {(components: Components, id: number, kind: number) => string} */
export function figureName(components, id, kind) {
  const profile = entry(components.profiles, kind);
  return isHero(profile) ? profile.name : `${profile.name} ${components.marks[id]}`;
}

/** @type {(components: Components, view: View, id: number) => string} */
export function targetName(components, view, id) {
  if (isLock(id)) return `the ${lockNoun(id)}`;
  const figure = view.figures.find((found) => found.id === id);
  return figure ? figureName(components, id, figure.kind) : `bones ${components.marks[id]}`;
}

/** @type {(view: View, id: number) => Square[]} */
export function squaresOf(view, id) {
  const piece = [...view.figures, ...view.bones].find((found) => found.id === id);
  return piece ? [squareOf(piece)] : (view.locks.find((lock) => lock.id === id)?.squares ?? []);
}

/** @type {(lock: Lock) => string} */
export function lockText({ id, kind, dice, armour, trapDice }) {
  const state = {
    UNCHARTED_LOCK_KIND_UNSPECIFIED: "not yet examined",
    UNCHARTED_LOCK_KIND_UNLOCKED: "unlocked",
    UNCHARTED_LOCK_KIND_PLAIN: `locked (${plural(dice, "die")}, armour ${armour})`,
    UNCHARTED_LOCK_KIND_WARD: "warded: only magic opens it",
  }[kind];
  return truthy(`A ${lockNoun(id)}`, state, trapDice && `trapped (${plural(trapDice, "die")})`).join(", ");
}

/** @type {(profile: Profile) => string} */
export const profileText = ({ dice, armour, move, shotReach, spells }) =>
  truthy(plural(dice, "die"), `armour ${armour}`, `move ${move}`, shotReach && "shoots", spells.length && "casts").join(
    ", ",
  );

/** @type {(effect: string, amount: number) => string} */
export const effectText = (effect, amount) =>
  ({
    UNCHARTED_EFFECT_STRIKE: `attacks with ${plural(amount, "die")}`,
    UNCHARTED_EFFECT_SLOW: `−${amount} to the next move`,
    UNCHARTED_EFFECT_DREAD: `−${plural(amount, "die")} for a turn`,
    UNCHARTED_EFFECT_HEAL: `heals ${plural(amount, "wound")}`,
    UNCHARTED_EFFECT_ARMOUR: `+${amount} armour for a round`,
    UNCHARTED_EFFECT_HASTE: `+${amount} to the next move`,
    UNCHARTED_EFFECT_MIGHT: `+${plural(amount, "die")} for a turn`,
    UNCHARTED_EFFECT_BREAK_WARD: "opens a ward",
  })[effect] ?? "";

/** @type {(effect: string) => Layer[]} */
export const effectArt = (effect) =>
  ({
    UNCHARTED_EFFECT_SLOW: THINGS.hourglass,
    UNCHARTED_EFFECT_DREAD: THINGS.eye,
    UNCHARTED_EFFECT_HEAL: THINGS.heart,
    UNCHARTED_EFFECT_ARMOUR: THINGS.shield,
    UNCHARTED_EFFECT_HASTE: THINGS.boot,
    UNCHARTED_EFFECT_MIGHT: THINGS.die,
    UNCHARTED_EFFECT_BREAK_WARD: THINGS.ward,
  })[effect] ?? THINGS.spark;

/** @type {(card: import("#proto/uncharted").UnchartedCommandCard) => string} */
export const commandText = ({ kind, amount, hindrance }) =>
  ({
    KIND_UNSPECIFIED: "",
    KIND_COMMANDS: plural(amount, "more command"),
    KIND_RAISE: plural(amount, "free raising"),
    KIND_HINDER: `a hero: ${effectText(hindrance, amount)}`,
    KIND_INTERRUPT: "act between heroes",
  })[kind];

/** @type {(components: Components, view: View) => string} */
export function goalText({ firstDeepZone, chestsToPlunder, enemiesToSlay }, view) {
  const deep = firstDeepZone > 1 ? ` in zone ${firstDeepZone} or beyond` : "";
  return {
    UNCHARTED_GOAL_UNSPECIFIED: "",
    UNCHARTED_GOAL_KILL_ALL: "Reveal every zone, and leave no enemy standing",
    UNCHARTED_GOAL_KILL_BOSS: "Kill a boss",
    UNCHARTED_GOAL_REACH: "Bring every hero into the last zone",
    UNCHARTED_GOAL_ESCAPE: `Open a chest${deep}, and carry its prize back to the start`,
    UNCHARTED_GOAL_PLUNDER: `Open ${plural(chestsToPlunder, "chest")} (${view.chestsOpened} so far)`,
    UNCHARTED_GOAL_SLAY: `Fell ${plural(enemiesToSlay, "enemy")} (${view.enemiesFelled} so far)`,
    UNCHARTED_GOAL_CLEANSE: `Stand beside an altar${deep}, with its zone cleared`,
  }[view.goal];
}
