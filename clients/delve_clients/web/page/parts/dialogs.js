import { h } from "../dom.js";
import { button, field, form, iconButton } from "./controls.js";

/**
 * Opens a modal dialog, which is removed when it closes.
 * @param {string} title
 * @param {...import("../dom.js").Children} children
 */
export function openDialog(title, ...children) {
  const close = iconButton("close", "Close", () => dialog.close());
  const dialog = h(
    "dialog",
    { "aria-label": title },
    h("header", null, h("h2", null, title), close),
    h("div", { class: "stack" }, children),
  );
  dialog.addEventListener("close", () => dialog.remove());
  dialog.addEventListener("click", ({ target }) => target === dialog && dialog.close());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/**
 * @param {{title: string, text: string, yes: string}} question
 * @returns {Promise<boolean>}
 */
export function confirmDialog({ title, text, yes }) {
  const answers = [
    button(yes, () => dialog.close("yes"), { class: "primary" }),
    button("Keep playing", () => dialog.close(), { autofocus: true }),
  ];
  const dialog = openDialog(title, h("p", null, text), h("div", { class: "row" }, answers));
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes")));
}

/**
 * @param {{title: string, text: string, label: string, pattern: string}} question
 * @returns {Promise<string | null>}
 */
export function promptDialog({ title, text, label, pattern }) {
  const input = h("input", { required: true, autofocus: true, autocomplete: "off", pattern });
  const submit = h("button", { class: "primary" }, "Go on");
  const dialog = openDialog(
    title,
    form(() => dialog.close(input.value), h("p", null, text), field(label, input), submit),
  );
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue || null)));
}
