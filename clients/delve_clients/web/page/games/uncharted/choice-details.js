// What each of a turn's choices looks like, where it is on the map, and which belong together.

import { capitalised, enumName, percent, plural, truthy } from "../../format.js";
import { picture } from "../art/picture.js";
import { portrait } from "../art/portraits.js";
import { THINGS } from "../art/things.js";
import { entry } from "../widgets.js";
import { avatar } from "./figures.js";
import {
  COMPASS,
  commandText,
  effectArt,
  effectText,
  lockText,
  profileText,
  squaresOf,
  targetName,
} from "./glossary.js";

/** @import { View, Components, Square } from "./glossary.js" */
/** @import { UnchartedAction as Action } from "#proto/uncharted" */
/** @import { Appearance } from "../choices.js" */
/** @typedef {import("../choices.js").Choice<Action>} BaseChoice */

/**
 * Choices that one control can stand for, such as a spell on each of its targets.
 * @typedef {{key: string, appearance: Appearance}} ChoiceGroup
 */

/**
 * @typedef {object} Presentation
 * @property {Appearance} appearance
 * @property {Square[]} squares Where it can be chosen on the map, if anywhere.
 * @property {string} subject What is there, in words.
 * @property {number | undefined} hitChance
 * @property {boolean} isRisky
 * @property {ChoiceGroup | undefined} group
 * @typedef {BaseChoice & Presentation} Choice
 */

/** @type {Record<string, string>} */
const PASSES = {
  UNCHARTED_PHASE_INTERRUPT: "Let them go on",
  UNCHARTED_PHASE_COMMAND: "End your turn",
  UNCHARTED_PHASE_SECOND_SPELL: "Cast no more",
};

/** @type {(action: Action) => Action["attacks"]} */
const ownAttacks = ({ attacks, figure }) => attacks.filter(({ attacker }) => attacker === figure);

/** @type {(components: Components, view: View, action: Action) => string[]} */
const risks = (components, view, { attacks, figure, counters }) =>
  truthy(
    ...attacks
      .filter(({ attacker }) => attacker !== figure)
      .map(({ attacker, chance }) => {
        const source = attacker === undefined ? "a trap" : `a free strike by ${targetName(components, view, attacker)}`;
        return `risks ${source} (${percent(chance)})`;
      }),
    counters && `steps on ${plural(counters, "trap counter")}`,
  );

/** @type {(view: View, target: number) => string} */
function hitVerb(view, target) {
  const role = view.figures.find(({ id }) => id === target)?.role;
  return role === undefined ? "break" : role === "UNCHARTED_ROLE_MINION" ? "fell" : "wound";
}

/** @type {(components: Components, view: View, action: Action) => string[]} */
function odds(components, view, action) {
  return ownAttacks(action).map(({ target, chance, attackDice, defenceDice, armour }) =>
    action.kind === "KIND_FEAT"
      ? `${percent(chance)} on ${targetName(components, view, target)}`
      : `${percent(chance)} to ${hitVerb(view, target)}: ${attackDice} dice v ${defenceDice}, armour ${armour}`,
  );
}

/** @type {(components: Components, view: View, action: Action) => ChoiceGroup | undefined} */
function groupOf(components, view, { kind, spell, treasure, card, figure }) {
  if (spell !== undefined) {
    const { name, effect, amount, major } = entry(components.spells, spell);
    const note = `${capitalised(effectText(effect, amount))}; ${major ? "major" : "minor"} spell`;
    return { key: `spell ${spell}`, appearance: { art: picture(effectArt(effect)), title: `Cast ${name}`, note } };
  }
  if (treasure !== undefined) {
    const { name, effect, amount } = entry(components.treasures, treasure);
    const note = `${capitalised(effectText(effect, amount))}; costs no action`;
    return { key: `treasure ${treasure}`, appearance: { art: picture(THINGS.potion), title: `Use the ${name}`, note } };
  }
  if (card !== undefined) {
    const played = entry(components.commandCards, card);
    const appearance = {
      art: picture(THINGS.card),
      title: `Play ${played.name}`,
      note: capitalised(commandText(played)),
    };
    return { key: `card ${card}`, appearance };
  }
  if (kind !== "KIND_RAISE") return undefined;
  const title = `Raise from ${targetName(components, view, figure ?? 0)}`;
  return { key: `bones ${figure}`, appearance: { art: picture(THINGS.bones), title } };
}

/** @type {(components: Components, view: View, choice: BaseChoice, group: ChoiceGroup | undefined) => Appearance} */
function appearanceOf(components, view, { label, details }, group) {
  const title = capitalised(label);
  const [actor, target] = [details.figure, details.targets[0]].map((id) =>
    view.figures.find((found) => found.id === id),
  );
  const lock = view.locks.find(({ id }) => id === details.targets[0]);
  const aimedAt = target && avatar(components, target.id, target.kind);
  const name = targetName(components, view, details.targets[0] ?? details.figure ?? 0);
  const profiles = details.kinds.map((kind) => entry(components.profiles, kind));
  const feat = actor && entry(components.profiles, actor.kind).feat;
  if (profiles.length) {
    const note = [...new Set(profiles)].map(profileText).join(" · ");
    return { art: profiles.map((profile) => portrait(profile.name, true)), title, note };
  }
  if (group) {
    const onWhom = details.targets.length ? ` on ${name}` : "";
    const note = ownAttacks(details).length ? undefined : group.appearance.note;
    return {
      art: target === actor ? group.appearance.art : (aimedAt ?? group.appearance.art),
      title: group.appearance.title + onWhom,
      note,
    };
  }
  switch (details.kind) {
    case "KIND_ACTIVATE":
      return { art: actor && avatar(components, actor.id, actor.kind), title: capitalised(name) };
    case "KIND_FIGHT":
      return { art: aimedAt, title: `Fight ${name}`, tone: "bold" };
    case "KIND_SHOOT":
      return { art: aimedAt, title: `Shoot ${name}`, tone: "bold" };
    case "KIND_OPEN":
      return {
        art: picture(THINGS.key),
        title: `Open ${name}`,
        note: details.attacks.length || !lock ? undefined : lockText(lock),
        tone: "safe",
      };
    case "KIND_FEAT": {
      const note = feat && `Once a game: ${effectText(feat.effect, feat.amount)}`;
      return { art: picture(THINGS.feat), title: `Feat: ${feat?.name}`, note };
    }
    case "KIND_FACE":
      return { art: picture(THINGS.arrow, { class: `tt-art un-${enumName(details.facing)}` }), title };
    case "KIND_MOVE":
      return { art: null, title, note: details.engagedBy.length ? "Ends in an enemy's front" : undefined };
    default:
      return { art: picture(THINGS.hourglass), title: PASSES[view.phase] ?? "End the turn", tone: "quiet" };
  }
}

/** @type {(view: View, action: Action) => Square[]} */
function squaresFor(view, action) {
  if (action.square) return [action.square];
  if (action.kind === "KIND_FACE") {
    const { x, y } = entry(squaresOf(view, action.figure ?? 0), 0);
    const angle = (COMPASS.indexOf(enumName(action.facing)) * Math.PI) / 2;
    return [{ x: x + Math.round(Math.sin(angle)), y: y - Math.round(Math.cos(angle)) }];
  }
  const id = action.kind === "KIND_ACTIVATE" ? action.figure : action.targets[0];
  return id === undefined || action.kind === "KIND_FEAT" ? [] : squaresOf(view, id);
}

/** @type {(components: Components, view: View, choice: BaseChoice) => Choice} */
export function describeChoice(components, view, choice) {
  const { details } = choice;
  const group = groupOf(components, view, details);
  const appearance = appearanceOf(components, view, choice, group);
  const dangers = risks(components, view, details);
  const note = capitalised(truthy(appearance.note, ...odds(components, view, details), ...dangers).join("; "));
  return {
    ...choice,
    appearance: { ...appearance, note },
    squares: squaresFor(view, details),
    subject: targetName(components, view, details.targets[0] ?? details.figure ?? 0),
    hitChance: ownAttacks(details)[0]?.chance,
    isRisky: dangers.length > 0,
    group,
  };
}

/** @type {(choice: Choice) => string} */
export const squareKey = ({ squares: [first] }) => (first ? `square ${first.x},${first.y}` : "");

/**
 * The choices that a pick has narrowed the turn down to.
 * @type {(choices: Choice[], pick: string) => Choice[]}
 */
export const picked = (choices, pick) =>
  choices.filter((choice) => choice.group?.key === pick || squareKey(choice) === pick);

/**
 * The text that a screen reader says after a choice's label.
 * @type {(choice: Choice) => string}
 */
export const description = ({ label, appearance: { title, note } }) =>
  truthy(title.toLowerCase() !== label.toLowerCase() && title, note).join(". ");
