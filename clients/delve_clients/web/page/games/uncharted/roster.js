// A panel of statistics for each figure on the map.

import { h } from "../../dom.js";
import { capitalised, plural, truthy } from "../../format.js";
import { picture } from "../art/picture.js";
import { THINGS } from "../art/things.js";
import { counter, entry, pips } from "../widgets.js";
import { avatar, hasActed } from "./figures.js";
import { effectText, FATAL_WOUNDS, INJURING_WOUNDS, isHero } from "./glossary.js";

/** @import { View, Components, Figure, Layer } from "./glossary.js" */

/** @type {(text: string, art?: Layer[], title?: string) => HTMLElement} */
const tag = (text, art, title) => h("span", { class: "tt-tag", title }, art && picture(art), text);

/** @type {(components: Components, view: View, figure: Figure) => HTMLElement[]} */
function tags(components, view, figure) {
  const { feat, spells, bonesAt, destroyedAt } = entry(components.profiles, figure.kind);
  const recharging = spells.filter((spell) => figure.recharge[spell]);
  const felledAt = bonesAt || destroyedAt;
  return truthy(
    figure.wounds >= INJURING_WOUNDS && tag(figure.wounds < FATAL_WOUNDS ? "injured" : "crippled", THINGS.warning),
    felledAt && tag(`falls to ${plural(felledAt, "hit")}`),
    feat && !figure.featUsed && tag(feat.name, THINGS.feat, `A feat: ${effectText(feat.effect, feat.amount)}`),
    figure.carrier && view.goal === "UNCHARTED_GOAL_ESCAPE" && tag("has the prize", THINGS.chest),
    ...figure.treasures.map((kind) => {
      const { name, effect, amount } = entry(components.treasures, kind);
      return tag(name, THINGS.potion, capitalised(effectText(effect, amount)));
    }),
    ...recharging.map((spell) =>
      tag(
        `${entry(components.spells, spell).name} in ${figure.recharge[spell]}`,
        THINGS.hourglass,
        "Rounds until it is ready",
      ),
    ),
  );
}

/** @type {(components: Components, view: View, figure: Figure, player: string | undefined) => HTMLElement} */
function figurePanel(components, view, figure, player) {
  const { name, shotDice, shotReach, spells } = entry(components.profiles, figure.kind);
  const { dice, diceBonus, armour, move, wounds } = figure;
  const rolled = diceBonus ? `${dice}${diceBonus > 0 ? "+" : "−"}${Math.abs(diceBonus)}` : dice;
  const keepsWounds = figure.role !== "UNCHARTED_ROLE_MINION";
  return h(
    "li",
    { class: "un-panel", "data-active": figure.id === view.active, "data-acted": hasActed(view, figure) },
    avatar(components, figure.id, figure.kind),
    h(
      "p",
      null,
      h("b", { class: keepsWounds ? "tt-name" : null }, capitalised(name)),
      keepsWounds &&
        pips("un-health", FATAL_WOUNDS - wounds, FATAL_WOUNDS, `${plural(wounds, "wound")} of ${FATAL_WOUNDS}`),
    ),
    h(
      "p",
      { class: "un-numbers" },
      counter(THINGS.sword, rolled, `${rolled} dice`),
      counter(THINGS.shield, armour, `armour ${armour}`),
      counter(THINGS.boot, move, `moves ${move}`),
      shotReach > 0 && counter(THINGS.bow, shotDice, `shoots with ${shotDice} dice, up to ${shotReach} squares`),
      spells.length > 0 &&
        counter(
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
  const panels = view.figures.filter(isHero).map((hero) => figurePanel(components, view, hero, playerOf(hero)));
  return h("ul", { class: "un-panels", "aria-label": "The heroes" }, panels);
}

/** @type {(components: Components, view: View) => HTMLElement | false} */
export function enemies(components, view) {
  const panels = view.figures
    .filter((figure) => !isHero(figure))
    .map((enemy) => figurePanel(components, view, enemy, undefined));
  return panels.length > 0 && h("ul", { class: "un-panels un-enemies", "aria-label": "Their enemies" }, panels);
}
