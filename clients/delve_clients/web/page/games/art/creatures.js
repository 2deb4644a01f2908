// Portraits of monsters.

import { body, CROWN, greatHelm, HORNS, helmet, hooded } from "./people.js";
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
  moved,
  oval,
  rod,
  SHADE,
  SHINE,
  WOOD,
} from "./picture.js";

/** @import { Layer } from "./picture.js" */

const [GREEN, OLIVE, SLATE, FROST] = ["#7cc043", "#6c9440", "#7f9aa0", "#6fe3ff"];

const GOBLIN = [
  ...mirrored(inked(GREEN, "M14 29C7 27 3 21 2 13c6 1 10 3 14 7z")),
  ...mirrored(flat(SHADE, "M12 25c-3-2-5-4-6-8 3 1 5 3 7 5z")),
  inked(GREEN, "M24 10c8 0 13 6 13 14 0 8-6 15-13 15s-13-7-13-15c0-8 5-14 13-14z"),
  ...mirrored(inked("#ffe75e", "M14.5 20.5l7.5 3.5c-3 3.5-8 2-7.5-3.5z")),
  ...mirrored(flat(INK, oval(18.7, 23.8, 1.1))),
  flat(INK, "M16 30q8 3 16 0-8 10-16 0z"),
  ...mirrored(flat("#fff", "M18.5 30.8l1.7 3.2 1.7-2.6z")),
];

/** @type {(glow?: string) => Layer[]} */
const skull = (glow = INK) => [
  inked(BONE, "M24 8c9 0 14 6 14 14 0 5-2 8-6 10v7H16v-7c-4-2-6-5-6-10 0-8 5-14 14-14z"),
  flat(SHADE, "M31 10c8 5 9 17 1 22v7h-3v-8c6-5 7-13 2-21z"),
  ...mirrored(flat(INK, oval(18, 23, 3.9, 4.3))),
  ...mirrored(flat(glow, oval(18.3, 23.3, 1.6))),
  flat(INK, "M24 27l2.2 4h-4.4z"),
  line(INK, 1.2, "M20 34.5V39M24 34.5V39M28 34.5V39"),
];

/** @type {(glow?: string) => Layer[]} */
const smallSkull = (glow) => moved("translate(5 6.5) scale(.79)", skull(glow));

const RIBS = rod(BONE, 2, "M24 38v11M13 43q11-4 22 0M14 48q10-4 20 0");

/** @type {(skin: string) => Layer[]} */
const brute = (skin) => [
  ...mirrored(inked(skin, "M13 28 6 18l9 2z")),
  inked(skin, "M24 10c7 0 11 4 11 11 5 9 1 18-11 18S8 30 13 21c0-7 4-11 11-11z"),
  ...mirrored(flat("#ffe75e", oval(19, 23.5, 2.2, 1.5))),
  ...mirrored(flat(INK, oval(19.4, 23.6, 1))),
  ...mirrored(line(INK, 1.8, "M15.5 20.5l7 2")),
  ...mirrored(flat(INK, oval(22.5, 27.5, 0.8))),
  line(INK, 1.4, "M16 33q8-2 16 0"),
  ...mirrored(inked("#fff", "M16 33.5l.5-6.5 3.5 6z")),
];

export const CREATURES = {
  goblin: GOBLIN,
  ooze: [
    inked(
      "#4f9bf0",
      "M4 38c0-4 4-4 5-9C10 17 15 8 24 8s14 9 15 21c1 5 5 5 5 9 0 5-7 2-10 3-4 2-6 2-10 0-4 2-7 2-10 0-3-1-10 2-10-3z",
    ),
    flat(SHADE, "M8 36c9 3 24 2 27-6 1 5 3 6 8 8-1 4-6 1-9 3-4 2-6 2-10 0-4 2-7 2-10 0z"),
    line(SHINE, 2.4, "M15 20q2-6 7-7.5"),
    inked("#fff", oval(19, 25, 3.6)),
    inked("#fff", oval(29, 24, 4.4)),
    flat(INK, oval(19.7, 25.5, 1.5) + oval(28.4, 24.7, 1.8)),
    line(INK, 1.4, "M19 33q2.5-2 5 0t5 0"),
  ],
  skeleton: skull(),
  dragon: [
    ...mirrored(inked("#8c2430", "M16 30 2 34l3-7-4-6 6-2-1-7 11 7z")),
    ...mirrored(inked(BONE, "M15 17C10 13 9 7 11 2c2 5 6 7 10 9z")),
    inked("#e04a34", "M24 8c7 0 13 5 13 12 0 5-4 8-5 12 1 8-2 12-8 12s-9-4-8-12c-1-4-5-7-5-12 0-7 6-12 13-12z"),
    flat(SHADE, "M24 8c7 0 13 5 13 12 0 5-4 8-5 12 1 8-2 12-8 12z"),
    flat("#8c2430", "M24 9l3 5-3 3 2 3-2 4-2-4 2-3-3-3z"),
    ...mirrored(inked(GOLD, "M13.5 19l8 5c-4 3-8 1-8-5z")),
    ...mirrored(line(INK, 1.3, "M17.5 22v2.5M20.5 33l1.2 2")),
    line(INK, 1.3, "M17 38q7 3 14 0"),
    ...mirrored(inked("#fff", "M18 38.7l1.5 6 2-5z")),
  ],
  warrior: [...RIBS, ...smallSkull(), ...moved("translate(0 -1.5)", helmet(IRON, WOOD))],
  archer: [...hooded("#7a5a3a", smallSkull()), line(BONE, 0.8, "M38 7v36"), ...rod(WOOD, 1.8, "M38 7q11 18 0 36")],
  zombie: [
    ...body("#6b6152"),
    inked("#9db58e", oval(24, 24, 11, 12.5)),
    inked("#d98a96", "M25 11.5c5 0 8 3 9.5 8l-5-1-1-3-3-.5z"),
    inked("#fff", oval(19, 23, 3.3)),
    flat(INK, oval(18.5, 23.3, 0.9)),
    line(INK, 1.3, "M26.5 22l4 4m0-4-4 4M15 16l6-1.5m-4.5-1 1 3m1.5-3.7 1 3"),
    inked(INK, "M19 31l9-1-1 3.5-7 .5z"),
    flat(BONE, "M21 30.5h2v2.3h-2z"),
  ],
  revenant: [
    ...body(IRON),
    ...HORNS,
    ...smallSkull("#ff5a3c"),
    ...moved("translate(0 -1.5)", helmet("#4b5364", BLOOD)),
  ],
  wraith: hooded("#a9c4d6", [
    flat(INK, oval(24, 26, 10)),
    ...mirrored(flat(FROST, oval(19.7, 24.5, 2, 2.8))),
    flat("#6fe3ff70", oval(24, 32, 2, 3)),
  ]),
  giant: [...RIBS, ...HORNS, ...skull("#ff9d2e"), line(INK, 1.1, "M26 8.5l-3 4 3 2-2 3")],
  raider: [...body(WOOD), ...GOBLIN],
  slinger: [
    ...body("#55493c"),
    ...GOBLIN,
    inked(BLOOD, "M12.5 18c2-11 21-11 23 0z"),
    ...rod(WOOD, 1.8, "M39 46v-7l-3-6m3 6 4-6"),
  ],
  orc: [...body("#5a4636"), inked(INK, "M21 11c-2-6 2-9 8-8-3 2-3 5-2 8z"), ...brute(OLIVE)],
  troll: [
    ...body(SLATE),
    ...brute(SLATE),
    inked("#6a848b", oval(24, 27, 3.4, 4)),
    inked("#4e7a3a", "M15 14l2-7 4 3 3-6 3 6 4-3 2 7q-9-4-18 0z"),
  ],
  chief: [...body(BLOOD), ...GOBLIN, ...moved("translate(0 -1)", CROWN)],
  barrow: [...HORNS, ...greatHelm("#5d7a72", FROST)],
  warlord: [...body(IRON), ...brute(OLIVE), ...HORNS, ...moved("translate(0 -2)", helmet("#4b5364", BLOOD))],
  lich: [...mirrored(inked("#5a2470", "M17 40 5 18l13 8z")), ...body("#5a2470"), ...smallSkull(FROST), ...CROWN],
};
