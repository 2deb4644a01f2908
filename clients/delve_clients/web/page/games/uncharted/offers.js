// What each of a turn's choices looks like, where it is on the map, and which belong together.

import { picture } from "../art/picture.js";
import { portrait } from "../art/portraits.js";
import { THINGS } from "../art/things.js";
import { entry } from "../pieces.js";
import { capitalised, countOf, lastWord, percent, those } from "../words.js";
import { likeness } from "./figures.js";
import {
  COMPASS,
  commandWords,
  effectArt,
  effectWords,
  lockWords,
  profileWords,
  squareOf,
  squaresOf,
  targetName,
} from "./glossary.js";

/** @typedef {import("./glossary.js").View} View */
/** @typedef {import("./glossary.js").Components} Components */
/** @typedef {import("./glossary.js").Square} Square */
/** @typedef {import("#proto/uncharted").UnchartedAction} Action */
/** @typedef {import("../choices.js").Choice<Action>} Choice */
/** @typedef {import("../choices.js").Face} Face */

/**
 * Choices that one control can stand for, such as a spell on each of its targets.
 * @typedef {{key: string, face: Face}} Family
 */

/**
 * @typedef {object} Looks
 * @property {Face} face
 * @property {Square[]} squares Where it can be chosen on the map, if anywhere.
 * @property {string} subject What is there, in words.
 * @property {number | undefined} hitChance
 * @property {boolean} isRisky
 * @property {Family | undefined} family
 * @typedef {Choice & Looks} Offer
 */

/** @type {Record<string, string>} */
const PASSES = {
  UNCHARTED_PHASE_INTERRUPT: "Let them go on",
  UNCHARTED_PHASE_COMMAND: "End your turn",
  UNCHARTED_PHASE_SECOND_SPELL: "Cast no more",
};

/** @type {(action: Action) => Action["attacks"]} */
const blowsDealt = ({ attacks, figure }) => attacks.filter(({ attacker }) => attacker === figure);

/** @type {(components: Components, view: View, action: Action) => string[]} */
const risks = (components, view, { attacks, figure, counters }) =>
  those(
    ...attacks
      .filter(({ attacker }) => attacker !== figure)
      .map(({ attacker, chance }) => {
        const source = attacker === undefined ? "a trap" : `a free strike by ${targetName(components, view, attacker)}`;
        return `risks ${source} (${percent(chance)})`;
      }),
    counters && `steps on ${countOf(counters, "trap counter")}`,
  );

/** @type {(view: View, target: number) => string} */
function harm(view, target) {
  const role = view.figures.find(({ id }) => id === target)?.role;
  return role === undefined ? "break" : role === "UNCHARTED_ROLE_MINION" ? "fell" : "wound";
}

/** @type {(components: Components, view: View, action: Action) => string[]} */
function odds(components, view, action) {
  return blowsDealt(action).map(({ target, chance, attackDice, defenceDice, armour }) =>
    action.kind === "KIND_FEAT"
      ? `${percent(chance)} on ${targetName(components, view, target)}`
      : `${percent(chance)} to ${harm(view, target)}: ${attackDice} dice v ${defenceDice}, armour ${armour}`,
  );
}

/** @type {(components: Components, view: View, action: Action) => Family | undefined} */
function familyOf(components, view, { kind, spell, treasure, card, figure }) {
  if (spell !== undefined) {
    const { name, effect, amount, major } = entry(components.spells, spell);
    const note = `${capitalised(effectWords(effect, amount))}; ${major ? "major" : "minor"} spell`;
    return { key: `spell ${spell}`, face: { art: picture(effectArt(effect)), title: `Cast ${name}`, note } };
  }
  if (treasure !== undefined) {
    const { name, effect, amount } = entry(components.treasures, treasure);
    const note = `${capitalised(effectWords(effect, amount))}; costs no action`;
    return { key: `treasure ${treasure}`, face: { art: picture(THINGS.potion), title: `Use the ${name}`, note } };
  }
  if (card !== undefined) {
    const played = entry(components.commandCards, card);
    const face = { art: picture(THINGS.card), title: `Play ${played.name}`, note: capitalised(commandWords(played)) };
    return { key: `card ${card}`, face };
  }
  if (kind !== "KIND_RAISE") return undefined;
  const title = `Raise from ${targetName(components, view, figure ?? 0)}`;
  return { key: `bones ${figure}`, face: { art: picture(THINGS.bones), title } };
}

/** @type {(components: Components, view: View, choice: Choice, family: Family | undefined) => Face} */
function faceOf(components, view, { label, details }, family) {
  const title = capitalised(label);
  const [actor, target] = [details.figure, details.targets[0]].map((id) =>
    view.figures.find((found) => found.id === id),
  );
  const lock = view.locks.find(({ id }) => id === details.targets[0]);
  const aimedAt = target && likeness(components, target.id, target.kind);
  const name = targetName(components, view, details.targets[0] ?? details.figure ?? 0);
  const profiles = details.kinds.map((kind) => entry(components.profiles, kind));
  const feat = actor && entry(components.profiles, actor.kind).feat;
  if (profiles.length) {
    const note = [...new Set(profiles)].map(profileWords).join(" · ");
    return { art: profiles.map((profile) => portrait(profile.name, true)), title, note };
  }
  if (family) {
    const onWhom = details.targets.length ? ` on ${name}` : "";
    const note = blowsDealt(details).length ? undefined : family.face.note;
    return {
      art: target === actor ? family.face.art : (aimedAt ?? family.face.art),
      title: family.face.title + onWhom,
      note,
    };
  }
  switch (details.kind) {
    case "KIND_ACTIVATE":
      return { art: actor && likeness(components, actor.id, actor.kind), title: capitalised(name) };
    case "KIND_FIGHT":
      return { art: aimedAt, title: `Fight ${name}`, tone: "bold" };
    case "KIND_SHOOT":
      return { art: aimedAt, title: `Shoot ${name}`, tone: "bold" };
    case "KIND_OPEN":
      return {
        art: picture(THINGS.key),
        title: `Open ${name}`,
        note: details.attacks.length || !lock ? undefined : lockWords(lock),
        tone: "safe",
      };
    case "KIND_FEAT": {
      const note = feat && `Once a game: ${effectWords(feat.effect, feat.amount)}`;
      return { art: picture(THINGS.feat), title: `Feat: ${feat?.name}`, note };
    }
    case "KIND_FACE":
      return { art: picture(THINGS.arrow, { class: `tt-art un-${lastWord(details.facing)}` }), title };
    case "KIND_MOVE":
      return { art: null, title, note: details.engagedBy.length ? "Ends in an enemy's front" : undefined };
    default:
      return { art: picture(THINGS.hourglass), title: PASSES[view.phase] ?? "End the turn", tone: "quiet" };
  }
}

/** @type {(view: View, action: Action) => Square[]} */
function placeOf(view, action) {
  if (action.square) return [action.square];
  if (action.kind === "KIND_FACE") {
    const { x, y } = squareOf({ square: squaresOf(view, action.figure ?? 0)[0] });
    const angle = (COMPASS.indexOf(lastWord(action.facing)) * Math.PI) / 2;
    return [{ x: x + Math.round(Math.sin(angle)), y: y - Math.round(Math.cos(angle)) }];
  }
  const id = action.kind === "KIND_ACTIVATE" ? action.figure : action.targets[0];
  return id === undefined || action.kind === "KIND_FEAT" ? [] : squaresOf(view, id);
}

/** @type {(components: Components, view: View, choice: Choice) => Offer} */
export function offerOf(components, view, choice) {
  const { details } = choice;
  const family = familyOf(components, view, details);
  const face = faceOf(components, view, choice, family);
  const dangers = risks(components, view, details);
  const note = capitalised(those(face.note, ...odds(components, view, details), ...dangers).join("; "));
  return {
    ...choice,
    face: { ...face, note },
    squares: placeOf(view, details),
    subject: targetName(components, view, details.targets[0] ?? details.figure ?? 0),
    hitChance: blowsDealt(details)[0]?.chance,
    isRisky: dangers.length > 0,
    family,
  };
}

/** @type {(offer: Offer) => string} */
export const placeKey = ({ squares: [first] }) => (first ? `square ${first.x},${first.y}` : "");

/**
 * The offers that a pick has narrowed the turn down to.
 * @type {(offers: Offer[], pick: string) => Offer[]}
 */
export const picked = (offers, pick) =>
  offers.filter((offer) => offer.family?.key === pick || placeKey(offer) === pick);

/**
 * @param {Offer[]} offers
 * @param {(offer: Offer) => string} keyOf
 */
export function grouped(offers, keyOf) {
  /** @type {Map<string, [Offer, ...Offer[]]>} */
  const groups = new Map();
  for (const offer of offers) {
    const group = groups.get(keyOf(offer));
    if (group) group.push(offer);
    else groups.set(keyOf(offer), [offer]);
  }
  return [...groups];
}

/**
 * What a reader of the screen hears after an offer's label.
 * @type {(offer: Offer) => string}
 */
export const description = ({ label, face: { title, note } }) =>
  those(title.toLowerCase() !== label.toLowerCase() && title, note).join(". ");
