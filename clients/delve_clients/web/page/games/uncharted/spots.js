// The squares of the map that can be chosen.

import { h } from "../../dom.js";
import { picture } from "../art/picture.js";
import { THINGS } from "../art/things.js";
import { hintBadge, picking, playing } from "../choices.js";
import { lastWord, percent, those } from "../words.js";
import { placed } from "./figures.js";
import { distance } from "./glossary.js";
import { description, grouped, placeKey } from "./offers.js";

/** @typedef {import("./offers.js").Offer} Offer */
/** @typedef {import("./glossary.js").Square} Square */

/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/**
 * Left and right go in reading order, so that they come to every spot. Up and down go to the nearest that way.
 * @param {{square: Square}[]} spots In reading order.
 * @param {number} from
 * @param {[number, number]} arrow
 */
function neighbour(spots, from, [dx, dy]) {
  const here = spots[from]?.square;
  if (dx || !here) return from + dx;
  const ahead = [...spots.entries()].filter(([, { square }]) => Math.sign(square.y - here.y) === dy);
  const effort = (/** @type {Square} */ { x, y }) => Math.abs(y - here.y) + 2.5 * Math.abs(x - here.x);
  return ahead.sort(([, a], [, b]) => effort(a.square) - effort(b.square))[0]?.[0] ?? from;
}

/** @type {(offers: [Offer, ...Offer[]], isNarrowed: boolean) => string} */
function styleOf(offers, isNarrowed) {
  const [{ details }] = offers;
  if (details.kind === "KIND_MOVE") return "move";
  if (offers.some((offer) => offer.hitChance !== undefined)) return "attack";
  const isAside = offers.every((offer) => offer.family) && details.kind !== "KIND_RAISE" && !isNarrowed;
  return isAside ? "aside" : "choose";
}

/**
 * @param {Offer[]} offers
 * @param {object} map
 * @param {boolean} map.isNarrowed Whether a pick has led to these offers.
 * @param {Square} map.home The keyboard starts at the spot nearest to this.
 * @param {(key: string) => void} map.pick
 * @param {(words: string, path: Square[]) => void} map.preview
 */
export function spots(offers, { isNarrowed, home, pick, preview }) {
  const made = grouped(offers.filter(placeKey), placeKey).map(([key, here]) => {
    const [first] = here;
    const { details } = first;
    // A spell, a treasure or a card is never spent by a stray tap: it has to be named first.
    const isDirect = here.length === 1 && (isNarrowed || !first.family);
    const words = isDirect
      ? those(first.face.title, first.face.note).join(". ")
      : `Choose what to do with ${first.subject}`;
    const chances = here.flatMap(({ hitChance }) => hitChance ?? []);
    const [enter, leave] = [() => preview(words, details.path), () => preview("", [])];
    const button = h(
      "button",
      {
        ...(isDirect ? playing(first, description(first)) : picking(key, words, here, () => pick(key))),
        class: `un-spot un-spot-${styleOf(here, isNarrowed)}`,
        tabindex: -1,
        onpointerenter: enter,
        onpointerleave: leave,
        onfocus: ({ target }) => target.matches(":focus-visible") && enter(),
        onblur: leave,
      },
      details.kind === "KIND_MOVE" && h("i", { class: first.isRisky ? "un-risky" : null }),
      details.kind === "KIND_FACE" && picture(THINGS.arrow, { class: `tt-art un-${lastWord(details.facing)}` }),
      chances.length > 0 && h("b", { class: "un-chance" }, percent(Math.max(...chances))),
      hintBadge(here),
    );
    return { square: first.squares[0] ?? home, button: placed(first.squares, button) };
  });
  made.sort(({ square: a }, { square: b }) => a.y - b.y || a.x - b.x);
  const [nearest] = [...made].sort((a, b) => distance(a.square, home) - distance(b.square, home));
  if (nearest) nearest.button.tabIndex = 0;
  for (const [index, { button }] of made.entries()) {
    button.addEventListener("focus", () => {
      for (const other of made) other.button.tabIndex = other.button === button ? 0 : -1;
    });
    button.addEventListener("keydown", (event) => {
      const arrow = ARROWS[event.key];
      if (!arrow || event.altKey || event.metaKey) return;
      event.preventDefault();
      made[neighbour(made, index, arrow)]?.button.focus();
    });
  }
  return made.map(({ button }) => button);
}
