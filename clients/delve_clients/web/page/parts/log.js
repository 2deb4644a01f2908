import { h } from "../dom.js";

/** @import { Moment } from "#proto/lobby" */

const LINES_KEPT = 300;

/** The log of a match's events, scrolled to its latest line. */
export function createLog() {
  const list = h("ol", { class: "log" });
  const scroller = h("div", { tabindex: 0, role: "region", "aria-label": "What has happened" }, list);
  return {
    element: h("section", { class: "card log-panel" }, h("h2", null, "Log"), scroller),
    /** @param {Moment[]} moments */
    add(moments) {
      list.append(...lines(moments));
      while (list.childElementCount > LINES_KEPT) list.firstElementChild?.remove();
    },
    clear: () => list.replaceChildren(),
  };
}

/** @param {Moment} moment */
function eventTexts({ events }) {
  return events.map(({ text }) => text).filter(Boolean);
}

/**
 * The text of the last moment that has any.
 * @param {Moment[]} moments
 */
export const latestText = (moments) =>
  moments
    .map(eventTexts)
    .findLast((texts) => texts.length)
    ?.join(" ");

/** @param {Moment[]} moments */
function lines(moments) {
  const withText = moments.filter((moment) => eventTexts(moment).length).slice(-LINES_KEPT);
  const paragraph = (/** @type {string} */ text) => h("p", null, text);
  return withText.map((moment) => h("li", { "data-seat": moment.actor }, eventTexts(moment).map(paragraph)));
}
