// Pictures of things, and signs.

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
  STEEL,
  WOOD,
} from "./picture.js";

/** @import { Layer } from "./picture.js" */

const STAR = "M24 5l5.6 12.4L43 19l-10 9.2L35.8 42 24 35l-11.8 7L15 28.2 5 19l13.4-1.6z";
const PAPER = "#f0dfb4";

/** @type {(metal: string, mark: string) => Layer[]} */
const coin = (metal, mark) => [
  inked(metal, oval(24, 24, 19)),
  line(SHADE, 2.5, oval(24, 24, 14.5)),
  line(SHINE, 2.5, "M10 19q3-8 11-10"),
  line("#5b3a10", 3.4, mark),
];

/** @type {(colour: string, outline: string, facets: string) => Layer[]} */
const gem = (colour, outline, facets) => [inked(colour, outline), line(SHINE, 1.6, facets)];

const SWORD = [
  inked(STEEL, "M24 0l4.5 6v26h-9V6z"),
  flat(SHADE, "M24 0l4.5 6v26H24z"),
  ...rod(WOOD, 3.5, "M24 34v10"),
  ...rod(GOLD, 3.2, "M15 33h18"),
  inked(GOLD, oval(24, 46, 3)),
];

const POUCH = [
  inked("#d1a05f", "M18 15 14 5l7 2 3-3 3 3 7-2-4 10c8 5 12 12 12 18 0 8-8 11-18 11S6 41 6 33c0-6 4-13 12-18z"),
  flat(SHADE, "M30 16c16 11 16 28-6 28 13-5 14-16 6-28z"),
  ...rod(BLOOD, 2, "M17 15.5h14l5 5"),
];

export const THINGS = {
  loot: coin(GOLD, "M24 17l5 7-5 7-5-7z"),
  one: coin("#dd9a5f", "M21 19l4-3v16"),
  two: coin("#d5dce4", "M19 19c2-5 10-4 10 1 0 4-7 7-10 11h10"),
  three: coin(GOLD, "M19 17h9l-5 6c8-1 8 12-4 8"),
  ruby: gem("#ea3350", "M14 9h20l10 11-20 22L4 20z", "M6 20h36M18 10l-3 10 9 20 9-20-3-10"),
  emerald: gem(
    "#22b573",
    "M17 4h14l8 8v24l-8 8H17l-8-8V12z",
    "M17 13h14v22H17zM17 13l-4-4M31 13l4-4M17 35l-4 4M31 35l4 4",
  ),
  chest: [
    inked(WOOD, "M5 22c0-9 4-13 10-13h18c6 0 10 4 10 13v19H5z"),
    flat(SHADE, "M5 23h38v18H5z"),
    ...mirrored(inked(GOLD, "M11 10l4.5-1v32H11z")),
    line(INK, 1.4, "M5 23h38"),
    inked(GOLD, "M20 19h8v10l-4 2-4-2z"),
    flat(INK, oval(24, 24.5, 1.4, 2.2)),
  ],
  emptied: [
    inked("#6d4626", "M8 7h32l3 15H5z"),
    inked("#2a1d18", "M5 22h38v7H5z"),
    inked("#80532d", "M5 28h38v13H5z"),
    ...mirrored(inked("#b08f3c", "M11 28h4.5v13H11z")),
  ],
  pouch: [...POUCH, inked(GOLD, oval(23, 31, 6))],
  satchel: [
    ...rod("#5e3a20", 2.4, "M13 16C13 2 35 2 35 16"),
    inked("#7d4a28", "M6 15h36v23q0 5-5 5H11q-5 0-5-5z"),
    inked(WOOD, "M5 14h38v10q0 7-7 7H12q-7 0-7-7z"),
    inked(STEEL, "M19 25h10v11H19z"),
    flat(INK, oval(24, 30.5, 1.5, 2.4)),
  ],
  experience: [inked("#b79cff", STAR), flat(SHINE, "M24 8l-4.8 10.5L8 20l16 5z")],
  stairs: [
    inked("#aeb4c2", "M5 8h11v9h9v9h9v8h9v8H5z"),
    flat(SHADE, "M5 17h11v9h9v8h9v8H5z"),
    ...rod(GOLD, 2, "M29 8l11 11m0-7v7h-7"),
  ],
  scroll: [
    inked(PAPER, "M12 9h25v28H12z"),
    inked("#d9bd80", "M9 5h31a4 4 0 0 1 0 8H9a4 4 0 0 1 0-8zM9 35h31a4 4 0 0 1 0 8H9a4 4 0 0 1 0-8z"),
    line("#6a48b8", 2, "M17 19h15M17 24h15M17 29h9"),
  ],
  pilfer: [
    ...moved("translate(2 0) scale(.92)", POUCH),
    inked("#3f3470", "M3 22l6 2c9-3 21-3 30 0l6-2-2 6 3 5-7-2c-3 5-10 5-15 1-5 4-12 4-15-1l-7 2 3-5z"),
    ...mirrored(flat("#fff", "M12.5 26l8.5 2c-2 4-8 4-8.5-2z")),
    ...mirrored(flat(INK, oval(17, 28.6, 1.3))),
  ],
  torch: [
    ...rod(WOOD, 4.5, "M24 28v15"),
    inked("#ff8a2b", "M24 2c2 6 11 9 11 17 0 6-5 9-11 9s-11-3-11-9c0-4 2-6 4-8 1 2 2 3 3 3 0-5 1-9 4-12z"),
    flat("#ffe27a", "M24 13c2 4 6 5 6 9 0 6-12 6-12 0 0-3 5-4 6-9z"),
    inked(IRON, "M16 26h16l-2 6H18z"),
  ],
  boot: [
    inked("#b9794a", "M17 6h15v19c7 2 12 5 12 11v4H15z"),
    inked("#5e3a20", "M15 38h29v5H15zM15 5h19v6H15z"),
    line(BONE, 2, "M3 17h8M5 25h6M2 33h8"),
  ],
  sword: moved("rotate(45 24 24)", SWORD),
  bow: moved("rotate(-45 24 24)", [
    line(BONE, 1.8, "M20 4v40"),
    ...rod("#d99a55", 4.5, "M20 4q22 20 0 40"),
    ...rod(BONE, 1.6, "M6 24h34"),
    inked(STEEL, "M38 19l9 5-9 5z"),
  ]),
  shield: [
    inked(STEEL, "M24 4c6 3 11 4 17 4 1 18-4 29-17 36C11 37 6 26 7 8c6 0 11-1 17-4z"),
    flat("#4672b8", "M24 9c4 2 8 3 13 3 0 13-4 22-13 27z"),
  ],
  spark: [
    inked("#c9a2ff", "M22 5c2 12 6 17 18 19-12 2-16 7-18 19C20 31 16 26 4 24c12-2 16-7 18-19z"),
    flat("#fff", `${oval(22, 24, 3.5)}M38 4l2 5 5 2-5 2-2 5-2-5-5-2 5-2z`),
  ],
  heart: [
    inked("#ee4b55", "M24 42C10 32 5 25 5 17c0-11 15-13 19-3 4-10 19-8 19 3 0 8-5 15-19 25z"),
    line(SHINE, 2.4, "M10 17q0-5 5-5"),
  ],
  potion: [
    inked("#cfe6ee", "M19 9h10v9c16 7 11 26-5 26S3 25 19 18z"),
    flat("#e8457a", "M11.5 28h25c2 19-27 19-25 0z"),
    inked(WOOD, "M17 4h14v6H17z"),
  ],
  feat: [inked(GOLD, STAR), flat(SHINE, "M24 8l-4.8 10.5L8 20l16 5z")],
  die: [
    inked("#fff", "M13 7h22q6 0 6 6v22q0 6-6 6H13q-6 0-6-6V13q0-6 6-6z"),
    flat(INK, oval(16, 16, 3.3) + oval(24, 24, 3.3) + oval(32, 32, 3.3)),
  ],
  lock: [
    ...rod(STEEL, 3.6, "M15 22c-2-21 20-21 18 0"),
    inked(GOLD, "M9 21h30v22H9z"),
    flat(INK, `${oval(24, 30, 3.2)}M22.5 31h3v8h-3z`),
  ],
  key: moved("rotate(-40 24 24)", [...rod(GOLD, 4, `${oval(11, 24, 7)}M18 24h26v8m-8-8v6`)]),
  ward: [
    inked("#6a32b8", oval(24, 24, 20)),
    line("#b98af0", 1.4, oval(24, 24, 16.5)),
    line("#fff", 2.8, "M24 24c3 0 3 4 0 5s-7-2-6-6 6-7 11-5 7 9 3 14M13 27c-2-7 3-14 10-15"),
  ],
  warning: [inked("#ffb020", "M24 4l22 38H2z"), line(INK, 4.6, "M24 17v11m0 7.5v.1")],
  counter: [
    inked("#8c2430", oval(24, 24, 16)),
    line("#e0766a", 1.5, oval(24, 24, 13)),
    line(BONE, 3.2, "M19 20c0-7 11-7 10.5 0 0 3-5.5 3-5.5 7m0 5.5v.1"),
  ],
  bones: [
    ...rod(BONE, 3, "M9 37l29-9M10 27l28 12"),
    inked(BONE, "M24 11c10 0 11 11 5 14v5H19v-5c-6-3-5-14 5-14z"),
    ...mirrored(flat(INK, oval(20.7, 20, 2.2))),
  ],
  hourglass: [
    inked("#cfe6ee", "M13 7h22c0 10-5 13-9 17 4 4 9 7 9 17H13c0-10 5-13 9-17-4-4-9-7-9-17z"),
    flat(GOLD, "M17 15h14l-7 8zM15 40q9-14 18 0z"),
    ...rod(WOOD, 3, "M10 6h28M10 42h28"),
  ],
  flag: [...rod(WOOD, 2.6, "M11 5v39"), inked(BLOOD, "M12 7c10-5 16 5 30 0l-6 10 6 9c-14 5-20-5-30 0z")],
  eye: [
    inked("#f2d9ff", "M2 24C12 8 36 8 46 24 36 40 12 40 2 24z"),
    inked("#b02ee0", oval(24, 24, 10)),
    flat(INK, oval(24, 24, 2.6, 8)),
  ],
  card: [
    inked("#5a2470", "M11 4h26v40H11z"),
    line(GOLD, 1.3, "M14.5 7.5h19v33h-19z"),
    flat(GOLD, "M24 15l6 9-6 9-6-9z"),
  ],
  arrow: [inked(BONE, "M24 5l17 19H30v18H18V24H7z")],
  barrel: [
    inked("#80532d", oval(24, 24, 19)),
    line(IRON, 2.6, oval(24, 24, 16.5)),
    line("#1c142070", 1.3, "M17 11v26M24 9v30M31 11v26"),
  ],
  crate: [
    inked("#a9763f", "M6 6h36v36H6z"),
    inked("#80532d", "M11 11h26v26H11z"),
    ...rod("#a9763f", 3.4, "M13 35l22-22"),
  ],
  pillar: [
    inked("#5d5a6b", "M4 4h40v40H4z"),
    inked("#a7a3b3", oval(24, 24, 16)),
    line(SHADE, 2, oval(24, 24, 11)),
    line(SHINE, 2, "M12 21q2-7 9-9"),
  ],
  altar: [
    flat("#c9a2ff50", oval(24, 24, 24)),
    inked("#8f8aa3", "M9 26h30v17H9z"),
    inked("#c8c3d6", "M5 20h38v8H5z"),
    inked("#6a32b8", "M18 20h12v18l-6-4-6 4z"),
    ...mirrored(inked(BONE, "M9 12h4v9H9z")),
    ...mirrored(flat("#ffb020", "M11 3c4 5 3 8 0 8s-4-3 0-8z")),
    inked(GOLD, "M18 10h12c0 5-3 6-4 7l2 4h-8l2-4c-1-1-4-2-4-7z"),
  ],
};
