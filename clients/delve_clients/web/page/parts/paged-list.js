import { h } from "../dom.js";
import { button } from "./controls.js";

/**
 * A list of matches that grows on request.
 * @param {() => Promise<Element[]>} nextPage
 * @param {number} pageSize
 */
export function pagedList(nextPage, pageSize) {
  const list = h("ul", { class: "links" });
  const nothing = h("p", { hidden: true }, "There are no matches here.");
  const more = button("Show more", grow, { hidden: true });
  async function grow() {
    const items = await nextPage();
    list.append(...items);
    more.hidden = items.length < pageSize;
    nothing.hidden = list.childElementCount > 0;
  }
  grow();
  return h("div", { class: "stack" }, list, nothing, more);
}
