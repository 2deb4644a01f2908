// The map's floor, walls and furniture, drawn in units of one square.

import { s } from "../../dom.js";
import { enumName } from "../../format.js";
import { picture } from "../art/picture.js";
import { THINGS } from "../art/things.js";
import { entry } from "../widgets.js";

/** @import { View, Square } from "./view.js" */
/** @typedef {Square & {terrain: string, zone: number}} Tile */
/** @typedef {{left: number, top: number, width: number, height: number}} Box */

const FLOOR_COLOURS = [
  ["#8d8272", "#968a78", "#857a6c"],
  ["#8f7a6c", "#988373", "#867264"],
  ["#91866a", "#9a8f71", "#887e63"],
  ["#8a7d7a", "#938682", "#817573"],
];
const FURNITURE = [THINGS.pillar, THINGS.barrel, THINGS.crate];
const AROUND = [-1, 0, 1].flatMap((dx) => [-1, 0, 1].map((dy) => ({ dx, dy })));
const LETTERS_TO_A_SQUARE = 4.6;

/** @type {(x: number, y: number) => string} */
const at = (x, y) => `${x},${y}`;

/**
 * A number that looks random, but is the same whenever the square is drawn.
 * @type {(square: Square, choices: number) => number}
 */
const squareHash = ({ x, y }, choices) =>
  (Math.imul(Math.imul(x + 99, 7919) ^ Math.imul(y + 99, 104729), 2654435761) >>> 16) % choices;

/** @param {View} view */
export function layoutOf(view) {
  /** @type {Map<string, Tile>} */
  const floor = new Map();
  for (const [zone, { corner, width, terrain: grid }] of view.zones.entries()) {
    for (const [index, terrain] of grid.entries()) {
      const [x, y] = [(corner?.x ?? 0) + (index % width), (corner?.y ?? 0) + Math.floor(index / width)];
      if (terrain !== "UNCHARTED_TERRAIN_UNSPECIFIED") floor.set(at(x, y), { x, y, terrain, zone });
    }
  }
  /** @type {Map<string, Square>} */
  const walls = new Map();
  for (const { x, y, terrain } of floor.values()) {
    for (const { dx, dy } of terrain === "UNCHARTED_TERRAIN_SHUT_DOOR" ? [] : AROUND) {
      if (!floor.has(at(x + dx, y + dy))) walls.set(at(x + dx, y + dy), { x: x + dx, y: y + dy });
    }
  }
  return { floor, walls, bounds: boxAround([...floor.values(), ...walls.values()]) };
}

/** @typedef {ReturnType<typeof layoutOf>} Layout */

/** @type {(squares: Square[]) => Box} */
export function boxAround(squares) {
  const [xs, ys] = [squares.map(({ x }) => x), squares.map(({ y }) => y)];
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  return { left, top, width: Math.max(...xs) + 1 - left, height: Math.max(...ys) + 1 - top };
}

/** @type {(squares: Square[], shape: string, attributes: Record<string, string | number>) => SVGElement} */
const repeated = (squares, shape, attributes) =>
  s("path", { d: squares.map(({ x, y }) => `M${x} ${y}${shape}`).join(""), ...attributes });

/** @type {(colour: string, width: number) => Record<string, string | number>} */
const stroke = (colour, width) => ({ fill: "none", stroke: colour, "stroke-width": width });

/** @type {(layoutOf: Layout) => SVGElement[]} */
function floorShapes({ floor, walls }) {
  const tiles = [...floor.values()];
  const slabs = FLOOR_COLOURS.flatMap((shades, tint) =>
    shades.map((fill, shade) => {
      const alike = tiles.filter((tile) => tile.zone % FLOOR_COLOURS.length === tint && squareHash(tile, 3) === shade);
      return repeated(alike, "m.03 .03h.94v.94h-.94z", { fill });
    }),
  );
  const cracked = (/** @type {number} */ crack) => tiles.filter((tile) => squareHash(tile, 17) === crack);
  return [
    repeated(tiles, "h1v1h-1z", { fill: "#4c443f" }),
    ...slabs,
    repeated(tiles, "m.06 .92v-.86h.86", stroke("#ffffff1c", 0.04)),
    repeated(cracked(1), "m.3 .03l.1 .2-.12 .14 .14 .16m-.02-.3 .2 .06", stroke("#4c443f90", 0.025)),
    repeated(cracked(5), "m.97 .55l-.22 .08-.06 .16-.18 .04", stroke("#4c443f90", 0.025)),
    repeated(cracked(9), "m.2 .7h.1v.07h-.1zm.17 .1h.06v.05h-.06z", { fill: "#4c443f70" }),
    repeated(
      tiles.filter(({ x, y }) => walls.has(at(x, y - 1))),
      "h1v.16h-1z",
      { fill: "#0005" },
    ),
    repeated(
      tiles.filter(({ x, y }) => walls.has(at(x - 1, y))),
      "h.09v1h-.09z",
      { fill: "#0003" },
    ),
  ];
}

/** @type {(layoutOf: Layout) => SVGElement[]} */
function wallShapes({ floor, walls }) {
  const blocks = [...walls.values()];
  const faces = blocks.filter(({ x, y }) => floor.has(at(x, y + 1)));
  const torches = faces.filter((block) => squareHash(block, 4) === 0);
  return [
    repeated(blocks, "h1v1h-1z", { ...stroke("#332c3f", 0.02), fill: "#332c3f" }),
    repeated(blocks, "h1m-1 .5h1m-.7-.5v.5m.5 0v.5", stroke("#241f2e", 0.04)),
    repeated(faces, "m0 .6h1v.4h-1z", { fill: "#57495a" }),
    repeated(faces, "m0 .6h1m-1 .2h1m-.75-.2v.2m.5-.2v.2m-.25 0v.2m.5-.2v.2", stroke("#2c2433", 0.03)),
    ...torches.flatMap(({ x, y }) => [
      s("circle", { class: "un-glow", cx: x + 0.5, cy: y + 0.9, r: 0.6 }),
      picture(THINGS.torch, { class: "", x: x + 0.27, y: y + 0.55, width: 0.46, height: 0.46 }),
    ]),
  ];
}

/** @type {(tile: Tile, view: View) => SVGElement | undefined} */
function feature({ x, y, terrain, zone }, view) {
  if (terrain === "UNCHARTED_TERRAIN_OPEN_DOOR") {
    return repeated([{ x, y }], "m.06 .06h.88v.88h-.88z", { fill: "#9a623466" });
  }
  const furniture = entry(FURNITURE, entry(view.zones, zone).card % FURNITURE.length);
  const features = {
    furniture: { art: furniture, text: "Furniture" },
    chest: { art: THINGS.emptied, text: "An opened chest" },
    altar: { art: THINGS.altar, text: "An altar" },
  };
  const found = new Map(Object.entries(features)).get(enumName(terrain));
  return (
    found && s("g", null, s("title", null, found.text), picture(found.art, { class: "", x, y, width: 1, height: 1 }))
  );
}

/**
 * Writes each zone's name along the longest stretch of wall above or below it that is still bare.
 * @type {(layoutOf: Layout, names: string[]) => SVGElement[]}
 */
function zoneLabels({ floor, walls }, names) {
  const bare = new Set(walls.keys());
  return names.flatMap((name, zone) => {
    const runs = [...walls.values()].flatMap(({ x, y }) =>
      [1, -1].map((side) => {
        let length = 0;
        while (bare.has(at(x + length, y)) && floor.get(at(x + length, y + side))?.zone === zone) length++;
        return { x, y, length };
      }),
    );
    const [run] = runs.sort((a, b) => b.length - a.length);
    if (!run?.length) return [];
    for (let step = -1; step <= run.length; step++) bare.delete(at(run.x + step, run.y));
    const fitted = name.length > LETTERS_TO_A_SQUARE * run.length ? run.length : null;
    const place = { x: run.x + run.length / 2, y: run.y + 0.44, textLength: fitted, lengthAdjust: "spacingAndGlyphs" };
    return [s("text", { class: "un-zone-label", ...place }, name)];
  });
}

/** @type {(components: import("./view.js").Components, view: View, layoutOf: Layout) => SVGElement} */
export function terrain(components, view, layout) {
  const { left, top, width, height } = layout.bounds;
  const names = view.zones.map(({ card }, zone) =>
    zone ? `${zone}. ${entry(components.zoneCards, card).name}` : "Start",
  );
  const tiles = [...layout.floor.values()];
  return s(
    "svg",
    { viewBox: `${left} ${top} ${width} ${height}`, role: "img", "aria-label": `The zones: ${names.join(", ")}` },
    floorShapes(layout),
    repeated(
      tiles.filter(({ zone }) => zone === 0),
      "m.03 .03h.94v.94h-.94z",
      { fill: "#ffe9a038" },
    ),
    wallShapes(layout),
    tiles.map((tile) => feature(tile, view)),
    zoneLabels(layout, names),
  );
}
