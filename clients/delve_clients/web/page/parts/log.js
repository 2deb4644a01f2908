import { h } from "../dom.js";

/** @typedef {import("#proto/lobby").Moment} Moment */

const LINES_KEPT = 300;

/** The story of a match, with its latest lines in sight. */
export function createLog() {
  const list = h("ol", { class: "log" });
  const scroller = h("div", { tabindex: 0, role: "region", "aria-label": "What has happened" }, list);
  return {
    element: h("section", { class: "card story" }, h("h2", null, "Log"), scroller),
    /** @param {Moment[]} moments */
    add(moments) {
      list.append(...lines(moments));
      while (list.childElementCount > LINES_KEPT) list.firstElementChild?.remove();
    },
    clear: () => list.replaceChildren(),
  };
}

/** @param {Moment} moment */
export function told({ events }) {
  return events.map(({ text }) => text).filter(Boolean);
}

/** @param {Moment[]} moments */
function lines(moments) {
  const telling = moments.filter((moment) => told(moment).length).slice(-LINES_KEPT);
  return telling.map((moment) =>
    h(
      "li",
      { "data-seat": moment.actor },
      told(moment).map((text) => h("p", null, text)),
    ),
  );
}
