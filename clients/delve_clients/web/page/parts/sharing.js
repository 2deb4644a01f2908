// Copying a link, and saving a file.

import { h } from "../dom.js";
import { button } from "./controls.js";
import { icon } from "./icons.js";
import { toast } from "./notices.js";

/**
 * @param {string} label
 * @param {string} address
 */
export function copyField(label, address) {
  const input = h("input", { readonly: true, value: address, "aria-label": label });
  input.addEventListener("focus", () => input.select());
  async function copy() {
    input.select();
    try {
      await navigator.clipboard.writeText(address);
    } catch {
      // Browsers offer the Clipboard API only to pages with TLS or on localhost.
      if (!document.execCommand("copy")) return toast("The link is selected. Copy it from there.");
    }
    toast("The link is copied.");
  }
  return h("div", { class: "inline" }, input, button([icon("copy"), "Copy"], copy));
}

/**
 * @param {string} name
 * @param {BlobPart} content
 */
export function saveFile(name, content, type = "application/json") {
  const href = URL.createObjectURL(new Blob([content], { type }));
  h("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}
