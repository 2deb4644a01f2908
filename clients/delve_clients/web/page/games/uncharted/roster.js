// A sheet for each figure that stands.

import { h } from "../../dom.js";
import { picture } from "../art/picture.js";
import { THINGS } from "../art/things.js";
import { entry, pips, tally } from "../pieces.js";
import { capitalised, countOf, those } from "../words.js";
import { hasGone, likeness } from "./figures.js";
import { effectWords, FATAL_WOUNDS, INJURING_WOUNDS, isHero } from "./glossary.js";

/** @typedef {import("./glossary.js").View} View */
/** @typedef {import("./glossary.js").Components} Components */
/** @typedef {import("./glossary.js").Figure} Figure */
/** @typedef {import("./glossary.js").Layer} Layer */

/** @type {(text: string, art?: Layer[], title?: string) => HTMLElement} */
const tag = (text, art, title) => h("span", { class: "tt-tag", title }, art && picture(art), text);

/** @type {(components: Components, view: View, figure: Figure) => HTMLElement[]} */
function tags(components, view, figure) {
  const { feat, spells, bonesAt, destroyedAt } = entry(components.profiles, figure.kind);
  const resting = spells.filter((spell) => figure.recharge[spell]);
  const felledAt = bonesAt || destroyedAt;
  return those(
    figure.wounds >= INJURING_WOUNDS && tag(figure.wounds < FATAL_WOUNDS ? "injured" : "crippled", THINGS.warning),
    felledAt && tag(`falls to ${countOf(felledAt, "hit")}`),
    feat && !figure.featUsed && tag(feat.name, THINGS.feat, `A feat: ${effectWords(feat.effect, feat.amount)}`),
    figure.carrier && view.goal === "UNCHARTED_GOAL_ESCAPE" && tag("has the prize", THINGS.chest),
    ...figure.treasures.map((kind) => {
      const { name, effect, amount } = entry(components.treasures, kind);
      return tag(name, THINGS.potion, capitalised(effectWords(effect, amount)));
    }),
    ...resting.map((spell) =>
      tag(
        `${entry(components.spells, spell).name} in ${figure.recharge[spell]}`,
        THINGS.hourglass,
        "Rounds until it is ready",
      ),
    ),
  );
}

/** @type {(components: Components, view: View, figure: Figure, player: string | undefined) => HTMLElement} */
function sheet(components, view, figure, player) {
  const { name, shotDice, shotReach, spells } = entry(components.profiles, figure.kind);
  const { dice, diceBonus, armour, move, wounds } = figure;
  const rolled = diceBonus ? `${dice}${diceBonus > 0 ? "+" : "−"}${Math.abs(diceBonus)}` : dice;
  const keepsWounds = figure.role !== "UNCHARTED_ROLE_MINION";
  return h(
    "li",
    { class: "un-sheet", "data-active": figure.id === view.active, "data-gone": hasGone(view, figure) },
    likeness(components, figure.id, figure.kind),
    h(
      "p",
      null,
      h("b", { class: keepsWounds ? "tt-name" : null }, capitalised(name)),
      keepsWounds &&
        pips("un-health", FATAL_WOUNDS - wounds, FATAL_WOUNDS, `${countOf(wounds, "wound")} of ${FATAL_WOUNDS}`),
    ),
    h(
      "p",
      { class: "un-numbers" },
      tally(THINGS.sword, rolled, `${rolled} dice`),
      tally(THINGS.shield, armour, `armour ${armour}`),
      tally(THINGS.boot, move, `moves ${move}`),
      shotReach > 0 && tally(THINGS.bow, shotDice, `shoots with ${shotDice} dice, up to ${shotReach} squares`),
      spells.length > 0 &&
        tally(
          THINGS.spark,
          spells.length,
          `Spells: ${spells.map((spell) => entry(components.spells, spell).name).join(", ")}`,
        ),
    ),
    h(
      "p",
      { class: "un-tags" },
      player !== undefined && h("small", { class: "tt-name" }, player),
      tags(components, view, figure),
    ),
  );
}

/** @type {(components: Components, view: View, names: string[]) => HTMLElement} */
export function party(components, view, names) {
  const playerOf = (/** @type {Figure} */ { id }) =>
    components.heroSeats > 1 ? names[id % components.heroSeats] : undefined;
  const sheets = view.figures.filter(isHero).map((hero) => sheet(components, view, hero, playerOf(hero)));
  return h("ul", { class: "un-sheets", "aria-label": "The heroes" }, sheets);
}

/** @type {(components: Components, view: View) => HTMLElement | false} */
export function enemies(components, view) {
  const sheets = view.figures
    .filter((figure) => !isHero(figure))
    .map((enemy) => sheet(components, view, enemy, undefined));
  return sheets.length > 0 && h("ul", { class: "un-sheets un-enemies", "aria-label": "Their enemies" }, sheets);
}
