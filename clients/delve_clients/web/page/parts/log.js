import { h } from "../dom.js";

/** @import { Moment } from "#proto/lobby" */

/** The log of a match's events and its bots' notes, scrolled to its latest line. It can number the decisions. */
export function createLog({ isNumbered = false } = {}) {
  const list = h("ol", { class: isNumbered ? "log numbered" : "log" });
  const scroller = h("div", { tabindex: 0, role: "region", "aria-label": "What has happened" }, list);
  /** @type {Moment[]} One for each item of the list. */
  let listed = [];
  return {
    element: h("section", { class: "card log-panel" }, h("h2", null, "Log"), scroller),
    /** @param {Moment[]} past The moments up to the one that is displayed. */
    show(past) {
      const wanted = past.filter((moment) => told(moment).length || moment.note);
      const firstChange = listed.findIndex((moment, at) => moment !== wanted[at]);
      const kept = firstChange < 0 ? listed.length : firstChange;
      while (list.childElementCount > kept) list.lastElementChild?.remove();
      list.append(...wanted.slice(kept).map(item));
      listed = wanted;
    },
    scrollToLatest: () => scroller.scrollTo(0, scroller.scrollHeight),
  };
}

/**
 * The text of the last moment that has any.
 * @param {Moment[]} past
 */
export function latestText(past) {
  const latest = past.findLast((moment) => told(moment).length);
  return (latest ? told(latest) : [])
    .map(({ text, detail }) => (detail ? " " : "\n") + text)
    .join("")
    .trim();
}

/** @param {Moment} moment */
const told = ({ events }) => events.filter(({ text }) => text);

/** @param {Moment} moment */
function item(moment) {
  const lines = told(moment).map(({ text, heading, detail }) =>
    h("p", { class: heading ? "log-heading" : detail && "log-detail" }, text),
  );
  const note = moment.note && h("samp", { class: "log-note", dir: "auto" }, moment.note);
  const number = moment.actor === undefined ? undefined : moment.decisions - 1;
  return h("li", { "data-seat": moment.actor, "data-number": number }, lines.slice(0, 1), note, lines.slice(1));
}
