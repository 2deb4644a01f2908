// How the game stands: the timer, the goal, and what the Overlord holds.

import { h } from "../../dom.js";
import { capitalised, plural } from "../../format.js";
import { picture } from "../art/picture.js";
import { THINGS } from "../art/things.js";
import { entry, pips } from "../widgets.js";
import { commandText, FATAL_WOUNDS, goalText } from "./glossary.js";

/** @import { View, Components } from "./glossary.js" */

/** @param {View} view */
function timer({ round, lastRound, zones, zonesToCome }) {
  const left = Math.min(lastRound, lastRound - round + 1);
  const revealed = zones.length - 1;
  return h(
    "div",
    { class: "un-timer" },
    picture(THINGS.hourglass),
    h("b", null, round ? `Round ${round} of ${lastRound}` : "Setting up"),
    pips("un-rounds", left, lastRound, `${plural(left, "round")} left, counting this one`),
    h("small", null, `Zone ${revealed} of ${revealed + zonesToCome}`),
  );
}

/** @type {(components: Components, view: View, isOverlord: boolean) => HTMLElement} */
function goal(components, view, isOverlord) {
  const known = goalText(components, view);
  const unknown = isOverlord ? `Give a hero ${FATAL_WOUNDS} wounds, or outlast the timer` : "Only they know it";
  const isOwn = known ? view.mover !== undefined : isOverlord;
  const whose = isOwn ? `Your ${known ? "secret " : ""}goal` : "The heroes' goal";
  return h(
    "p",
    { class: "un-goal" },
    picture(THINGS.flag),
    h("span", null, h("small", null, `${whose}: `), h("b", null, known || unknown)),
  );
}

/** @type {(components: Components, view: View, isOverlord: boolean) => HTMLElement[]} */
export const status = (components, view, isOverlord) => [timer(view), goal(components, view, isOverlord)];

/** @type {(components: Components, view: View, name: string | undefined) => HTMLElement} */
export function overlord(components, view, name) {
  const order = name === undefined && view.usedOrders.length ? entry(components.orders, view.order) : undefined;
  const plan = order
    ? `Its last order: ${order.tactic} the ${order.quarry}`
    : `${plural(components.commands, "command")} a turn`;
  const hand = view.hand.map((kind) => {
    const card = entry(components.commandCards, kind);
    return h("li", null, h("b", null, card.name), h("small", null, capitalised(commandText(card))));
  });
  return h(
    "article",
    { class: "tt-panel un-overlord" },
    picture(THINGS.eye),
    h(
      "div",
      null,
      h(
        "h3",
        null,
        name === undefined ? "The Invisible Overlord" : ["Overlord:", h("span", { class: "tt-name" }, name)],
      ),
      h("small", null, name === undefined ? plan : `${plan} · ${plural(view.handSize, "secret card")}`),
    ),
    hand.length > 0 && h("ul", { class: "un-hand", "aria-label": "Your secret cards" }, hand),
  );
}
