// Portraits of people, put together from a body, a face and what is worn.

import {
  BLOOD,
  BONE,
  flat,
  GOLD,
  INK,
  IRON,
  inked,
  line,
  mirrored,
  oval,
  rod,
  SHADE,
  SHINE,
  STEEL,
  WOOD,
} from "./picture.js";

/** @import { Layer } from "./picture.js" */

const [FAIR, TAN, BROWN, DARK, PALE] = ["#f6cfa8", "#e3a974", "#b9794a", "#8a5636", "#cfd3c0"];

/** @type {(cloth: string) => Layer[]} */
export const body = (cloth) => [inked(cloth, "M6 50c0-11 8-15 18-15s18 4 18 15z"), flat(SHADE, "M17 36h14l-7 8z")];

/** @type {(skin: string) => Layer[]} */
const face = (skin) => [
  inked(skin, oval(24, 25, 9.5, 10.5)),
  flat(SHADE, "M29 16c6 5 6 17-4 19.5 6-5 7-12 4-19.5z"),
  ...mirrored(flat(INK, oval(20.2, 25, 1.2, 1.6))),
  line(INK, 1.1, "M21.5 30.5q2.5 1.6 5 0"),
];

const FROWN = mirrored(line(INK, 1.3, "M17.5 21.5l4.5 1.5"));

/** @type {(colour: string) => Layer} */
const fringe = (colour) => inked(colour, "M14 25c-2-9 3-13 10-13s12 4 10 13c-1-3-2-5-4-6-3 2-9 2-12 0-2 1-3 3-4 6z");

/** @type {(colour: string) => Layer} */
const mane = (colour) => inked(colour, "M13 23c0-15 22-15 22 0l3 16H10z");

/** @type {(colour: string) => Layer[]} */
const beard = (colour) => [
  inked(colour, "M14.5 26c2 3 5 3 9.5 2 4.5 1 7.5 1 9.5-2 1 9-3 15-9.5 19-6.5-4-10.5-10-9.5-19z"),
  line(INK, 1.1, "M21.5 32.5q2.5-1.4 5 0"),
  line(SHADE, 1.2, "M20 35l2 5M28 35l-2 5"),
];

/** @type {(cloth: string, inside: Layer[]) => Layer[]} */
export const hooded = (cloth, inside) => [
  ...body(cloth),
  inked(cloth, "M24 5c9 3 14 12 14 21 0 8-5 13-14 13s-14-5-14-13c0-9 5-18 14-21z"),
  flat("#1c142080", oval(24, 26, 11.5, 11.5)),
  ...inside,
  inked(cloth, "M12 26c1-8 5-14 12-17 7 3 11 9 12 17-3-5-7-7-12-8-5 1-9 3-12 8z"),
];

/** @type {(cloth: string, band: string) => Layer[]} */
const pointedHat = (cloth, band) => [
  inked(cloth, "M15 18 24 2l11 3-6 2 4 11z"),
  flat(band, "M17.3 13.5h13.6l1 3H15.8z"),
  inked(cloth, "M6 20c6-5 30-5 36 0-8 2.5-28 2.5-36 0z"),
];

/** @type {(metal: string, band: string) => Layer[]} */
export const helmet = (metal, band) => [
  inked(metal, "M13.5 20c0-15 21-15 21 0z"),
  line(SHINE, 1.5, "M17.5 15q1.5-3 4.5-3.5"),
  inked(band, "M12.5 18h23v3.5h-23z"),
];

export const HORNS = mirrored(inked(BONE, "M15 18C8 17 5 11 7 4c2 5 5 7 11 8z"));
export const CROWN = [inked(GOLD, "M14.5 17 12 6l7 5 5-8 5 8 7-5-2.5 11z"), flat(BLOOD, oval(24, 13, 1.7))];

/** @type {(metal: string, eyes: string) => Layer[]} */
export const greatHelm = (metal, eyes) => [
  ...body(metal),
  inked(metal, "M14 21c0-14 20-14 20 0v12l-10 5-10-5z"),
  flat(SHADE, "M24 10.5c5 0 10 3.5 10 10.5v12l-10 5z"),
  flat(INK, "M16 21.5h16v3.5h-6.5v8h-3v-8H16z"),
  ...mirrored(flat(eyes, oval(20, 23.2, 1.5, 0.9))),
];

const MASK = [
  flat(INK, "M14.5 22h19v5q-5 2.5-9.5-.5-4.5 3-9.5.5z"),
  ...mirrored(flat("#fff", oval(20, 24.8, 1.8, 1.2))),
];

/** @type {(colour: string) => Layer} */
const plume = (colour) => inked(colour, "M22 12c-2-9 8-13 16-7-3 1-3 3-2 5-4-3-8-2-10 2z");

/** @type {(cloth: string, feather: string) => Layer[]} */
const featheredCap = (cloth, feather) => [
  inked(feather, "M29 15c0-7 5-11 12-12 0 7-4 12-12 12z"),
  inked(cloth, "M10 20c4-9 12-13 20-9 3 2 5 5 6 9-8-2-18-2-26 0z"),
];

export const PEOPLE = {
  fighter: [
    ...rod(STEEL, 3.5, "M40 6 38 34"),
    ...body("#3f8f45"),
    ...rod(GOLD, 2, "M33.5 33.5l9 .8M38 35l-.4 7"),
    ...face(TAN),
    ...helmet(STEEL, IRON),
    inked(IRON, "M22.7 20h2.6v7.5h-2.6z"),
  ],
  mage: [mane("#3a2a3f"), ...body("#3d6fd6"), ...face(BROWN), ...pointedHat("#3d6fd6", GOLD)],
  cleric: [
    ...body(BONE),
    flat(GOLD, "M21.5 37h5v12h-5z"),
    ...face(DARK),
    inked(BONE, "M15 20c-2-8 3-13 9-17 6 4 11 9 9 17z"),
    inked(GOLD, oval(24, 12.5, 3)),
    inked(GOLD, "M14.5 18h19v3h-19z"),
  ],
  thief: hooded("#a9702a", [...face(FAIR), ...MASK]),
  champion: [
    mane("#7a3b1e"),
    ...body(BLOOD),
    ...mirrored(inked(GOLD, "M5 46c0-7 4-10 10-10 2 5-2 10-10 10z")),
    ...face(TAN),
    ...CROWN,
  ],
  knight: [plume(BLOOD), ...greatHelm(STEEL, INK)],
  rogue: [
    ...body("#6b3d52"),
    fringe("#2e2230"),
    ...face(TAN),
    ...MASK,
    inked(BLOOD, "M14 21c0-12 20-12 20 0l7 5-6 1-2-6z"),
  ],
  paladin: [
    ...body(STEEL),
    inked(GOLD, oval(24, 43, 3)),
    ...mirrored(inked("#fff", "M15 21C8 20 5 13 6 6c3 3 7 4 10 9z")),
    ...face(DARK),
    ...helmet(GOLD, STEEL),
  ],
  wizard: [...body("#6a48b8"), ...face(FAIR), ...beard("#eeeef4"), ...pointedHat("#6a48b8", GOLD)],
  ranger: hooded("#3c7a45", [...face(BROWN)]),
  prospector: [
    ...body("#8a5a34"),
    ...face(TAN),
    ...beard("#a9a39a"),
    ...helmet("#e0a52e", WOOD),
    inked("#fff8c9", oval(24, 14.5, 3.6)),
  ],
  shadow: hooded("#4b4670", [
    flat(INK, oval(24, 26, 10)),
    ...mirrored(flat("#d9e6ff", "M16.5 23.5l6 1.7q-4 3-6-1.7z")),
  ]),
  tinker: [
    ...body("#2f8a8a"),
    inked("#e2702d", "M13 25 8 17l6-1-1-8 7 3 4-7 4 7 7-3-1 8 6 1-5 8z"),
    ...face(FAIR),
    line(WOOD, 3, "M14.5 19h19"),
    ...mirrored(inked(GOLD, oval(19.5, 18, 4))),
    ...mirrored(flat("#9fe3f0", oval(19.5, 18, 2.3))),
  ],
  minstrel: [mane("#d9a441"), ...body("#b03a78"), ...face(FAIR), ...featheredCap("#b03a78", "#fff")],
  acrobat: [
    ...body("#2f62b5"),
    flat(BLOOD, "M24 36c9 0 17 4 17 13H24z"),
    ...face(BROWN),
    inked(BLOOD, "M14 21c-1-5-4-7-9-5 3-11 16-10 19 2z"),
    inked("#2f62b5", "M34 21c1-5 4-7 9-5-3-11-16-10-19 2z"),
    ...mirrored(inked(GOLD, oval(5.5, 18, 2.4))),
  ],
  barbarian: [
    mane("#c2531f"),
    ...body(TAN),
    line(WOOD, 4, "M14 39l18 10"),
    ...face(TAN),
    ...mirrored(line("#2f62b5", 1.5, "M16.5 28.5h3.5")),
    ...HORNS,
    ...helmet(IRON, WOOD),
  ],
  pilgrim: [
    ...body("#7d7468"),
    ...face(DARK),
    inked(WOOD, "M15 18c0-13 18-13 18 0z"),
    inked(WOOD, "M4 21c6-6 34-6 40 0-9 1.5-31 1.5-40 0z"),
    inked(BONE, "M24 16l-4-4q4-4 8 0z"),
  ],
  dwarf: [
    ...body("#35608f"),
    ...face(FAIR),
    ...beard("#d9722b"),
    inked(GOLD, "M21 39h6v3h-6z"),
    ...helmet(STEEL, GOLD),
    flat("#e08a6d", oval(24, 27.5, 2.3, 2)),
  ],
  elf: [
    line(INK, 0.8, "M38 7v36"),
    ...rod(WOOD, 1.8, "M38 7q11 18 0 36"),
    mane("#f3dd8a"),
    ...body("#3c8a55"),
    ...mirrored(inked(FAIR, "M16 29 6 17l11 5z")),
    ...face(FAIR),
    fringe("#f3dd8a"),
    flat("#2fb37a", "M24 15l2 2.5-2 2.5-2-2.5z"),
  ],
  robber: [
    ...body("#55493c"),
    ...face(TAN),
    flat(SHADE, "M15 28h18c-2 10-16 10-18 0z"),
    line(INK, 1.2, "M15 20l18 8"),
    flat(INK, oval(28, 25.5, 2.8)),
    inked("#3b3440", "M16 18 15 5h18l-1 13z"),
    inked("#3b3440", "M10 17h28v3H10z"),
  ],
  witch: [
    mane("#a5a5ad"),
    ...body("#3f3350"),
    ...face("#a9c77f"),
    ...FROWN,
    inked("#a9c77f", "M24 25l4.5 5-5-1.2"),
    ...pointedHat("#3f3350", "#8ac926"),
  ],
  necromancer: hooded("#5a2470", [
    ...face(PALE),
    ...mirrored(flat("#b02ee0", oval(20.2, 25, 1.6))),
    ...FROWN,
    inked(INK, "M22 33h4l-2 7z"),
  ]),
};
