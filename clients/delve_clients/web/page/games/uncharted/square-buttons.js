// The squares of the map that can be chosen.

import { h } from "../../dom.js";
import { enumName, percent } from "../../format.js";
import { picture } from "../art/picture.js";
import { THINGS } from "../art/things.js";
import { description, hintBadge, pickAttrs, spoken } from "../choices.js";
import { choiceAttrs, squareKey } from "./choice-details.js";
import { placed } from "./figures.js";
import { distance } from "./view.js";

/** @import { Choice } from "./choice-details.js" */
/** @import { Square } from "./view.js" */

/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** What made the latest press. Not every browser tells this truly in the click that follows. */
let pointerType = "mouse";
addEventListener("pointerdown", (event) => (pointerType = event.pointerType), { capture: true });

/**
 * Left and right go in reading order, so that they come to every button. Up and down go to the nearest that way.
 * @param {{square: Square}[]} buttons In reading order.
 * @param {number} from
 * @param {[number, number]} arrow
 */
function neighbour(buttons, from, [dx, dy]) {
  const here = buttons[from]?.square;
  if (dx || !here) return from + dx;
  const ahead = [...buttons.entries()].filter(([, { square }]) => Math.sign(square.y - here.y) === dy);
  const cost = (/** @type {Square} */ { x, y }) => Math.abs(y - here.y) + 2.5 * Math.abs(x - here.x);
  return ahead.sort(([, a], [, b]) => cost(a.square) - cost(b.square))[0]?.[0] ?? from;
}

/** @type {(choices: Choice[], isNarrowed: boolean) => string} */
function styleOf(choices, isNarrowed) {
  const [{ details }] = choices;
  if (details.kind === "KIND_MOVE") return "move";
  const attacks = choices.filter(({ hitChance }) => hitChance !== undefined);
  if (attacks.length) return attacks.every(({ approach }) => approach) ? "approach" : "attack";
  const isSecondary = choices.every(({ group }) => group) && details.kind !== "KIND_RAISE" && !isNarrowed;
  return isSecondary ? "secondary" : "choose";
}

/**
 * Whether a tap on the square says all that the choice will do. A finger cannot hover, so it has seen neither a risk
 * nor the square that a shot would be taken from.
 * @type {(choice: Choice) => boolean}
 */
const isPlainToSee = ({ risk, approach, details }) => !risk && !(approach && details.kind === "KIND_SHOOT");

/**
 * The attributes of a square that has one choice. A tap on one that is not plain to see only picks it, and a button
 * in the panel confirms it.
 * @type {(choice: Choice, pick: (key: string) => void) => import("../../dom.js").Attributes}
 */
const directAttrs = (choice, pick) => ({
  ...choiceAttrs(choice),
  "data-risky": Boolean(choice.risk),
  onclick(/** @type {MouseEvent} */ { detail }) {
    const isTap = detail > 0 && pointerType !== "mouse";
    if (isTap && !isPlainToSee(choice)) pick(choice.key);
    else choice.play();
  },
});

/**
 * @param {Choice[]} choices
 * @param {object} map
 * @param {boolean} map.isNarrowed Whether a pick has led to these choices.
 * @param {Square} map.home The keyboard starts at the button nearest to this.
 * @param {(key: string) => void} map.pick
 * @param {(text: string, path: Square[]) => void} map.preview
 */
export function squareButtons(choices, { isNarrowed, home, pick, preview }) {
  const buttons = [...Map.groupBy(choices.filter(squareKey), squareKey)].map(([key, here]) => {
    const [first] = here;
    const { details } = first;
    // A spell, a treasure or a card is never spent by a stray tap: it has to be named first.
    const isDirect = here.length === 1 && (isNarrowed || !first.group);
    const text = isDirect
      ? description(first)
      : [...new Set(here.map(({ group, title }) => group || title))].join("; ");
    const chances = here.flatMap(({ hitChance }) => hitChance ?? []);
    const [enter, leave] = [() => preview(text, isDirect ? first.path : []), () => preview("", [])];
    const button = h(
      "button",
      {
        ...(isDirect ? directAttrs(first, pick) : pickAttrs(key, pick)),
        class: `un-square un-square-${styleOf(here, isNarrowed)}`,
        tabindex: -1,
        onpointerenter: (event) => event.pointerType === "mouse" && enter(),
        onpointerleave: leave,
        onfocus: ({ target }) => target.matches(":focus-visible") && enter(),
        onblur: leave,
      },
      spoken(text),
      isDirect && first.risk ? h("i", { class: "un-risky" }) : details.kind === "KIND_MOVE" && h("i"),
      details.kind === "KIND_FACE" && picture(THINGS.arrow, { class: `tt-art un-${enumName(details.facing)}` }),
      chances.length > 0 && h("b", { class: "un-chance", "aria-hidden": true }, percent(Math.max(...chances))),
      hintBadge(here),
    );
    return { square: first.squares[0] ?? home, button: placed(first.squares, button) };
  });
  buttons.sort(({ square: a }, { square: b }) => a.y - b.y || a.x - b.x);
  const [nearest] = [...buttons].sort((a, b) => distance(a.square, home) - distance(b.square, home));
  if (nearest) nearest.button.tabIndex = 0;
  for (const [index, { button }] of buttons.entries()) {
    button.addEventListener("focus", () => {
      for (const other of buttons) other.button.tabIndex = other.button === button ? 0 : -1;
    });
    button.addEventListener("keydown", (event) => {
      const arrow = ARROWS[event.key];
      if (!arrow || event.altKey || event.metaKey) return;
      event.preventDefault();
      buttons[neighbour(buttons, index, arrow)]?.button.focus();
    });
  }
  return buttons.map(({ button }) => button);
}
