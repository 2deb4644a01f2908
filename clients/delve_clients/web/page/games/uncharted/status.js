// How the game stands: the timer and the goal.

import { h } from "../../dom.js";
import { capitalised, plural } from "../../format.js";
import { picture } from "../art/picture.js";
import { THINGS } from "../art/things.js";
import { pips } from "../widgets.js";

/** @import { Components, View } from "./view.js" */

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
  const known = components.goals.find((found) => found.goal === view.goal)?.text;
  /** @type {Record<string, string>} */
  const progress = {
    UNCHARTED_GOAL_PLUNDER: ` (${view.chestsOpened} so far)`,
    UNCHARTED_GOAL_SLAY: ` (${view.enemiesFelled} so far)`,
  };
  const text = capitalised(known ?? (isOverlord ? components.overlordGoal : "secret")) + (progress[view.goal] ?? "");
  const isOwn = known ? view.mover !== undefined : isOverlord;
  const whose = isOwn ? `Your ${known ? "secret " : ""}goal` : "The heroes' goal";
  return h(
    "p",
    { class: "un-goal" },
    picture(THINGS.flag),
    h("span", null, h("small", null, `${whose}: `), h("b", null, text)),
  );
}

/** @type {(components: Components, view: View, isOverlord: boolean) => HTMLElement[]} */
export const status = (components, view, isOverlord) => [timer(view), goal(components, view, isOverlord)];
