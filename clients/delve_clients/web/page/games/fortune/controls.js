// The mover's choices, each saying what it would do.

import { h } from "../../dom.js";
import { capitalised, enumName, listed, percent, plural } from "../../format.js";
import { picture } from "../art/picture.js";
import { portrait } from "../art/portraits.js";
import { THINGS } from "../art/things.js";
import { control, playAttrs } from "../choices.js";
import { entry, times } from "../widgets.js";
import { cardText, monsterArt, smallCard } from "./cards.js";
import { lootText } from "./play-area.js";

/** @import { FortuneView as View, FortuneComponents as Components } from "#proto/fortune" */
/** @typedef {import("../choices.js").Choice<import("#proto/fortune").FortuneAction>} Choice */

/** @type {Record<string, string>} */
const QUESTIONS = {
  PHASE_TURN: "Press on, or go home?",
  PHASE_SCROLL: "Face this card, or spend a scroll?",
  PHASE_FIGHT: "Who fights? Each acts once a delve.",
  PHASE_CHESTS: "Spend a companion on the chests?",
  PHASE_DRAGON: "The dragon wakes! Who fights it?",
  PHASE_PILFER: "Steal from whom?",
  PHASE_DESCEND: "Take the stairs down?",
};

/** @param {number} chance */
const riskMeter = (chance) => h("span", { class: "fo-risk", "--share": chance });

/** @type {(choice: Choice, view: View, names: string[], components: Components) => import("../choices.js").Appearance} */
function appearanceOf({ label, details }, view, names, components) {
  const player = entry(view.players, view.mover ?? 0);
  const team = details.companions.map(enumName);
  const portraits = team.map((name) => portrait(name));
  const title = capitalised(label);
  const teamText = capitalised(listed(team));
  switch (details.kind) {
    case "KIND_SEEK": {
      const note = `Draw a card: ${percent(view.fleeChance)} risk that you must flee`;
      return { art: picture(THINGS.torch), title, note, extra: riskMeter(view.fleeChance), tone: "bold" };
    }
    case "KIND_STASH": {
      const note = `Go home with ${lootText(player.pouch, player.freshExperience)}`;
      return { art: picture(THINGS.satchel), title, note, tone: "safe" };
    }
    case "KIND_DESCEND":
      return {
        art: picture(THINGS.stairs),
        title,
        note: `Depth ${player.depth + 1}: richer, and harder`,
        tone: "bold",
      };
    case "KIND_STAY":
      return { art: picture(THINGS.shield), title, note: `Keep to row ${player.depth} of each card`, tone: "safe" };
    case "KIND_FACE":
      return { art: picture(THINGS.sword), title, note: "Keep your scrolls", tone: "bold" };
    case "KIND_LEAVE_CHESTS":
      return { art: picture(THINGS.chest), title, note: "Keep your party ready", tone: "quiet" };
    case "KIND_OPEN":
      return { art: portraits, title: teamText, note: `Opens ${plural(details.count, "chest")}` };
    case "KIND_FIGHT": {
      const note = `Beats ${plural(details.count, enumName(details.monster))}`;
      const monsters = times(details.count, () => picture(monsterArt(details.monster)));
      return { art: portraits, title: teamText, note, extra: h("span", { class: "fo-monsters" }, monsters) };
    }
    case "KIND_SLAY":
      return { art: portraits, title: teamText };
    case "KIND_PILFER": {
      const victim = entry(view.players, details.victim);
      const bag = details.fromSatchel ? `satchel of ${victim.satchel}` : `pouch of ${victim.pouch}`;
      const art = portrait(entry(components.characters, victim.character).name);
      return { art, title: names[details.victim] ?? "", note: `Take ${details.count} from a ${bag}` };
    }
    case "KIND_SCROLL": {
      const card = entry(components.cards, details.card);
      const note = `Draw again, and discard: ${cardText(card, player.depth)}`;
      return { art: smallCard(card, player.depth), title: "Spend this scroll", note };
    }
    default:
      return { art: picture(THINGS.flag), title, tone: "quiet" };
  }
}

/** @type {(components: Components, view: View, choices: Choice[], names: string[]) => HTMLElement[]} */
export function controls(components, view, choices, names) {
  if (!choices.length) {
    const player = entry(view.players, view.mover ?? 0);
    const stakes = `${percent(view.fleeChance)} to flee on the next card, with ${lootText(player.pouch, player.freshExperience)} at risk`;
    return [
      h("h3", null, h("span", { class: "tt-name" }, names[view.mover ?? 0]), " to move"),
      h(
        "p",
        { class: "fo-waiting" },
        view.phase === "PHASE_TURN" ? [stakes, riskMeter(view.fleeChance)] : QUESTIONS[view.phase],
      ),
    ];
  }
  const isRefusal = (/** @type {Choice} */ { details }) => ["KIND_SPARE", "KIND_LEAVE_CHESTS"].includes(details.kind);
  const buttons = [...choices.filter((choice) => !isRefusal(choice)), ...choices.filter(isRefusal)].map(
    (choice, index) => {
      const appearance = appearanceOf(choice, view, names, components);
      const note = choice.details.kind === "KIND_PILFER" ? `${appearance.title}: ${appearance.note}` : appearance.note;
      return control(playAttrs(choice, note), appearance, [choice], index + 1);
    },
  );
  return [h("h3", { class: "fo-question" }, QUESTIONS[view.phase]), h("div", { class: "fo-choices" }, buttons)];
}
