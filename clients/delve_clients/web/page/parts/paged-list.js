import { h } from "../dom.js";
import { button } from "./controls.js";

/**
 * A list of matches that grows on request.
 * @param {() => Promise<Element[]>} nextPage
 * @param {number} pageSize
 */
export function pagedList(nextPage, pageSize) {
  const list = h("ul", { class: "links" });
  const emptyNote = h("p", { hidden: true }, "There are no matches here.");
  const more = button("Show more", loadMore, { hidden: true });
  async function loadMore() {
    const items = await nextPage();
    list.append(...items);
    more.hidden = items.length < pageSize;
    emptyNote.hidden = list.childElementCount > 0;
  }
  loadMore();
  return h("div", { class: "stack" }, list, emptyNote, more);
}
