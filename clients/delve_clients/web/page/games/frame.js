// The outer element of a board, which shows what a picture means when it is tapped.

import { h } from "../dom.js";

/** @param {MouseEvent} event */
function showMeaning({ target, currentTarget: board }) {
  const picture = target instanceof Element && !target.closest("button") && target.closest("[title]");
  if (!(picture instanceof HTMLElement && board instanceof Element)) return;
  const { left, width, top, bottom } = picture.getBoundingClientRect();
  const isLow = bottom > innerHeight / 2;
  /** @type {HTMLElement} */
  const note = h(
    "p",
    {
      class: "tt-meaning",
      popover: "auto",
      "data-above": isLow,
      "--x": `${scrollX + left + width / 2}px`,
      "--y": `${scrollY + (isLow ? top : bottom)}px`,
      onclick: () => note.remove(),
      ontoggle: ({ newState }) => newState === "closed" && note.remove(),
    },
    picture.title,
  );
  board.append(note);
  note.showPopover();
}

/** @param {HTMLElement} layout */
export const boardFrame = (layout) =>
  h("section", { class: "tt-board", tabindex: -1, "aria-label": "The board", onclick: showMeaning }, layout);
