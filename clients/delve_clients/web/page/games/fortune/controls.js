// The turn's question and choices, or who has to choose.

import { h } from "../../dom.js";
import { enumName, percent } from "../../format.js";
import { picture } from "../art/picture.js";
import { portrait } from "../art/portraits.js";
import { THINGS } from "../art/things.js";
import { control, mistakeList, playAttrs, question } from "../choices.js";
import { entry, times } from "../widgets.js";
import { monsterArt, smallCard } from "./cards.js";

/** @import { FortuneAction as Action, FortuneComponents as Components, FortuneView as View } from "#proto/fortune" */
/** @import { Children } from "../../dom.js" */
/** @import { Scene } from "../../scene.js" */
/** @import { Appearance } from "../choices.js" */
/** @typedef {import("../choices.js").Choice<Action>} Choice */

/** @type {Record<string, [import("../art/picture.js").Layer[], Appearance["tone"]]>} */
const PLAIN_KINDS = {
  KIND_SEEK: [THINGS.torch, "bold"],
  KIND_STASH: [THINGS.satchel, "safe"],
  KIND_DESCEND: [THINGS.stairs, "bold"],
  KIND_STAY: [THINGS.shield, "safe"],
  KIND_FACE: [THINGS.sword, "bold"],
  KIND_LEAVE_CHESTS: [THINGS.chest, "quiet"],
  KIND_SPARE: [THINGS.flag, "quiet"],
};

/** @param {View} view */
const riskMeter = ({ fleeChance }) => h("span", { class: "fo-risk", "--share": fleeChance });

/** @type {(components: Components, view: View, action: Action) => Children} */
function artOf(components, view, { kind, companions, victim, fromSatchel, card }) {
  if (companions.length) return companions.map((companion) => portrait(enumName(companion)));
  if (kind === "KIND_PILFER") {
    const { name } = entry(components.characters, entry(view.players, victim).character);
    return [portrait(name), picture(fromSatchel ? THINGS.satchel : THINGS.pouch, { class: "tt-art fo-robbed" })];
  }
  if (kind === "KIND_SCROLL") return smallCard(components, card, entry(view.players, view.mover ?? 0).depth);
  return picture(PLAIN_KINDS[kind][0]);
}

/** @type {(components: Components, view: View, choice: Choice) => Appearance} */
function appearanceOf(components, view, { title, note, risk, details }) {
  const { kind, count, monster } = details;
  const monsters = () => times(count, () => picture(monsterArt(monster)));
  return {
    art: artOf(components, view, details),
    title,
    note,
    risk,
    extra: [
      kind === "KIND_SEEK" && riskMeter(view),
      kind === "KIND_FIGHT" && h("span", { class: "fo-monsters" }, monsters()),
    ],
    tone: PLAIN_KINDS[kind]?.[1],
    isPictured: kind === "KIND_SLAY",
  };
}

/** @type {(components: Components, scene: Scene, choices: Choice[], list: import("../choice-panel.js").List) => Children} */
export function controls(components, { view, turn }, choices, list) {
  const { question: text = "", advice } = turn?.prompt ?? {};
  return [
    h("header", null, question(text), advice && h("small", null, advice)),
    list((detail) =>
      choices.map((choice, index) =>
        control(playAttrs(choice), appearanceOf(components, view, choice), [choice], index + 1, detail),
      ),
    ),
  ];
}

/** @type {(components: Components, scene: Scene) => Children} */
export function waiting(components, { view, names, mistake }) {
  const stakes = h("p", { class: "fo-waiting" }, `Risk of fleeing: ${percent(view.fleeChance)}`, riskMeter(view));
  return [
    h("h2", { class: "tt-mover" }, h("span", { class: "tt-name" }, names[view.mover]), " to move"),
    view.phase === "PHASE_TURN" && stakes,
    mistake && mistakeList(mistake, (details) => artOf(components, view, details)),
  ];
}
