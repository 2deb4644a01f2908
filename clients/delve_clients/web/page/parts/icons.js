import { s } from "../dom.js";

const STROKES = {
  book: "M12 6c-2-1.5-5-2-8-2v14c3 0 6 .5 8 2 2-1.5 5-2 8-2V4c-3 0-6 .5-8 2v14",
  bot: "M5 9h14v10H5zM12 9V5M9 13v2M15 13v2M2 13v3M22 13v3M11 4h2",
  bulb: "M9 17c0-3-3-4-3-8a6 6 0 0 1 12 0c0 4-3 5-3 8zM10 21h4",
  check: "M5 13l4 4L19 7",
  close: "M6 6l12 12M18 6L6 18",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  crown: "M4 18L3 7l5 4 4-7 4 7 5-4-1 11z",
  download: "M12 4v11M7 10l5 5 5-5M5 20h14",
  first: "M6 5v14M18 5l-8 7 8 7z",
  flag: "M5 21V4h14l-3 4.5 3 4.5H5",
  last: "M18 5v14M6 5l8 7-8 7z",
  next: "M9 5l7 7-7 7",
  pause: "M8 5v14M16 5v14",
  person: "M8 8a4 4 0 1 0 8 0 4 4 0 0 0-8 0M4 21c0-4 3-6 8-6s8 2 8 6",
  play: "M7 4l13 8-13 8z",
  previous: "M15 5l-7 7 7 7",
  skip: "M4 6l7 6-7 6zM13 6l7 6-7 6z",
  theme: "M3 12a9 9 0 1 0 18 0 9 9 0 0 0-18 0M12 3v18M12 8l5-3M12 13l8-5M12 18l9-6",
  undo: "M9 4L4 9l5 5M4 9h10a6 6 0 0 1 0 12h-3",
  upload: "M12 15V4M7 9l5-5 5 5M5 20h14",
};

/** @param {keyof typeof STROKES} name */
export function icon(name) {
  return s("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": true }, s("path", { d: STROKES[name] }));
}
