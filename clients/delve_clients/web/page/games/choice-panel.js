// The panel that holds a turn's question and its list of controls.

import { fill, h } from "../dom.js";
import { region } from "./widgets.js";

/** @import { Children } from "../dom.js" */
/** @import { Detail } from "./choices.js" */

/**
 * Returns the panel's list, which holds what `controls` gives for the most detail that has room.
 * @typedef {(controls: (detail: Detail) => HTMLElement[]) => HTMLElement} List
 */

/** @type {Detail[]} */
const DETAILS = ["notes", "titles", "pictures"];

/** @param {string} className Its styles limit the height of the list. */
export function createChoicePanel(className) {
  const panel = region(h("section", { class: className, "aria-label": "Choices", "data-controls": true }));
  const list = h("div", { class: "tt-choices" });
  /** @type {Parameters<List>[0]} */
  let controlsWith = () => [];
  let fittedWidth = 0;

  function fit() {
    fittedWidth = panel.element.clientWidth;
    for (const detail of DETAILS) {
      if (!panel.element.contains(list)) return;
      list.dataset.detail = detail;
      fill(list, controlsWith(detail));
      // A single control keeps its note, and scrolls if it must.
      if (list.childElementCount < 2 || list.scrollHeight <= list.clientHeight) return;
    }
  }

  new ResizeObserver(() => panel.element.clientWidth !== fittedWidth && requestAnimationFrame(fit)).observe(
    panel.element,
  );

  return {
    element: panel.element,
    /**
     * @param {unknown} inputs All that `draw` depends on, as plain data.
     * @param {(list: List) => Children} draw
     */
    show(inputs, draw) {
      /** @type {List} */
      const listOf = (controls) => {
        controlsWith = controls;
        return list;
      };
      if (panel.show(inputs, () => draw(listOf))) fit();
    },
  };
}
