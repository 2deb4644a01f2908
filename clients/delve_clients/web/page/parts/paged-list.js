import { h } from "../dom.js";
import { remembered } from "../navigation.js";
import { button } from "./controls.js";

/** @typedef {{key: string, element: Element}} Row */

/**
 * A list of matches that grows on request. After Back, it has the very rows that it had.
 * @param {string} name Tells it from the screen's other lists.
 * @param {(lastKey: string | undefined) => Promise<Row[]>} rowsAfter
 * @param {number} pageSize
 */
export function pagedList(name, rowsAfter, pageSize) {
  const loaded = remembered(name, { rows: /** @type {Row[]} */ ([]), hasMore: false });
  const list = h("ul", { class: "links" });
  const emptyNote = h("p", { hidden: true }, "There are no matches here.");
  const more = button("Show more", loadMore, { hidden: true });

  /** @param {Row[]} rows */
  function append(rows) {
    list.append(...rows.map(({ element }) => element));
    more.hidden = !loaded.hasMore;
    emptyNote.hidden = loaded.rows.length > 0;
  }

  async function loadMore() {
    const rows = await rowsAfter(loaded.rows.at(-1)?.key);
    Object.assign(loaded, { rows: [...loaded.rows, ...rows], hasMore: rows.length === pageSize });
    append(rows);
  }

  if (loaded.rows.length) append(loaded.rows);
  else loadMore();
  return h("div", { class: "stack" }, list, emptyNote, more);
}
