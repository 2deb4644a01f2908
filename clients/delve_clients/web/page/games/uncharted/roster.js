// A panel of statistics for each figure on the map, and one for the Overlord.

import { h } from "../../dom.js";
import { capitalised, plural, truthy } from "../../format.js";
import { picture } from "../art/picture.js";
import { THINGS } from "../art/things.js";
import { counter, entry, outLabel, outTag, pips } from "../widgets.js";
import { avatar, hasActed } from "./figures.js";
import { INVISIBLE_OVERLORD } from "./stages.js";
import { isHero } from "./view.js";

/** @import { Children } from "../../dom.js" */
/** @import { Scene } from "../../scene.js" */
/** @import { Layer } from "../art/picture.js" */
/** @import { Components, Figure, View } from "./view.js" */

/** @type {(text: string, art?: Layer[]) => HTMLElement} */
const tag = (text, art) => h("span", { class: "tt-tag" }, art && picture(art), text);

/** @type {(components: Components, view: View, figure: Figure) => HTMLElement[]} */
function tags(components, view, figure) {
  const { spells, bonesAt, destroyedAt } = entry(components.profiles, figure.kind);
  const felledAt = bonesAt || destroyedAt;
  const injury = figure.wounds < components.fatalWounds ? "injured" : "crippled";
  return truthy(
    figure.wounds >= components.injuringWounds && tag(injury, THINGS.warning),
    figure.boxedIn && tag("boxed in", THINGS.lock),
    felledAt && tag(`falls to ${plural(felledAt, "hit")}`),
    figure.carrier && view.goal === "UNCHARTED_GOAL_ESCAPE" && tag("has the prize", THINGS.chest),
    ...spells
      .filter((spell) => figure.recharge[spell])
      .map((spell) =>
        tag(`${entry(components.spells, spell).name} in ${plural(figure.recharge[spell], "round")}`, THINGS.hourglass),
      ),
  );
}

/**
 * A hero's feat, until it is spent, and its treasures, each with what it does.
 * @type {(components: Components, figure: Figure) => HTMLElement[]}
 */
function powers(components, { kind, featUsed, treasures }) {
  const { feat } = entry(components.profiles, kind);
  /** @type {(art: Layer[], power: import("#proto/uncharted").UnchartedPower) => HTMLElement} */
  const line = (art, { name, text }) =>
    h("p", { class: "un-power" }, picture(art), h("small", null, h("b", null, capitalised(name)), `: ${text}`));
  return truthy(
    feat && !featUsed && line(THINGS.feat, feat),
    ...treasures.map((treasure) => line(THINGS.potion, entry(components.treasures, treasure))),
  );
}

/** @type {(components: Components, view: View, figure: Figure, player: Children) => HTMLElement} */
function figurePanel(components, view, figure, player) {
  const { name, shotDice, shotReach, spells } = entry(components.profiles, figure.kind);
  const { dice, diceBonus, armour, move, wounds } = figure;
  const rolled = diceBonus ? `${dice}${diceBonus > 0 ? "+" : "−"}${Math.abs(diceBonus)}` : dice;
  const { fatalWounds } = components;
  const spellTexts = spells
    .map((spell) => entry(components.spells, spell))
    .map((spell) => `${spell.name}: ${spell.text}`);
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
        pips("un-health", fatalWounds - wounds, fatalWounds, `${plural(wounds, "wound")} of ${fatalWounds}`),
    ),
    h(
      "p",
      { class: "un-numbers" },
      counter(THINGS.sword, rolled, `${rolled} dice`),
      counter(THINGS.shield, armour, `armour ${armour}`),
      counter(THINGS.boot, move, `moves ${move}`),
      shotReach > 0 && counter(THINGS.bow, shotDice, `shoots with ${shotDice} dice, up to ${shotReach} squares`),
      spells.length > 0 && counter(THINGS.spark, spells.length, spellTexts.join("\n")),
    ),
    h("p", { class: "un-tags" }, player, tags(components, view, figure)),
    powers(components, figure),
  );
}

/** @type {(components: Components, scene: Scene) => HTMLElement} */
export function party(components, scene) {
  /** @type {View} */
  const view = scene.view;
  const panels = view.figures.filter(isHero).map((hero) => {
    const seat = hero.id % components.heroSeats;
    const name = components.heroSeats > 1 && h("small", { class: "tt-name" }, scene.names[seat]);
    return figurePanel(components, view, hero, [name, outTag(outLabel(scene, seat))]);
  });
  return h("ul", { class: "un-panels", "aria-label": "The heroes" }, panels);
}

/** @type {(components: Components, view: View) => HTMLElement | false} */
export function enemies(components, view) {
  const panels = view.figures
    .filter((figure) => !isHero(figure))
    .map((enemy) => figurePanel(components, view, enemy, undefined));
  return panels.length > 0 && h("ul", { class: "un-panels un-enemies", "aria-label": "Their enemies" }, panels);
}

/** @type {(components: Components, scene: Scene) => HTMLElement} */
export function overlord(components, scene) {
  /** @type {View} */
  const view = scene.view;
  const name = scene.names.at(components.heroSeats);
  const facts = truthy(
    `${plural(components.commands, "command")} a turn`,
    name !== undefined && plural(view.handSize, "secret card"),
    view.usedOrders.length && `last order: ${entry(components.orders, view.order).text}`,
  );
  const hand = view.hand.map((kind) => {
    const card = entry(components.commandCards, kind);
    return h("li", null, h("b", null, card.name), h("small", null, capitalised(card.text)));
  });
  const title = name === undefined ? INVISIBLE_OVERLORD : ["Overlord:", h("span", { class: "tt-name" }, name)];
  return h(
    "article",
    { class: "tt-panel un-overlord" },
    picture(THINGS.eye),
    h(
      "div",
      null,
      h("h2", null, title, outTag(outLabel(scene, components.heroSeats))),
      h("small", null, facts.join(" · ")),
    ),
    hand.length > 0 && h("ul", { class: "un-hand", "aria-label": "Your secret cards" }, hand),
  );
}
