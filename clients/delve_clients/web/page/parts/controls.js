// Buttons, fields and tables.

import { h } from "../dom.js";
import { readStored, writeStored } from "../storage.js";
import { icon } from "./icons.js";

/** @import { Children } from "../dom.js" */

/**
 * A button that ignores clicks while its action's promise is pending.
 * @param {Children} label
 * @param {() => unknown} action
 * @param {import("../dom.js").Attributes} [attributes]
 */
export function button(label, action, attributes) {
  const element = h("button", { type: "button", ...attributes }, label);
  element.addEventListener("click", () => whileBusy(element, action));
  return element;
}

/**
 * @param {Parameters<typeof icon>[0]} name
 * @param {string} label
 * @param {() => unknown} action
 */
export function iconButton(name, label, action) {
  return button(icon(name), action, { class: "square", "aria-label": label, title: label });
}

/** @param {string} key */
export const keyCap = (key) => h("kbd", { "aria-hidden": true }, key);

/**
 * A form that shows why it failed, if it does.
 * @param {() => unknown} submit
 * @param {...Children} children
 */
export function form(submit, ...children) {
  const errorText = h("p", { class: "notice bad", role: "alert" });
  const element = h("form", { class: "stack" }, children, errorText);
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    errorText.textContent = "";
    whileBusy(element, submit).catch((error) => {
      errorText.textContent = error.message;
      errorText.scrollIntoView({ block: "nearest" });
    });
  });
  return element;
}

/**
 * @param {Children} label
 * @param {Element} control
 * @param {string} [help]
 */
export function field(label, control, help) {
  return h("label", { class: "field" }, h("span", null, label), control, help && h("small", null, help));
}

/** @param {import("../dom.js").Attributes} [attributes] */
export function nameInput(attributes) {
  const input = h("input", { value: readStored("name"), maxlength: 64, autocomplete: "nickname", ...attributes });
  input.addEventListener("input", () => writeStored("name", input.value.trim()));
  return input;
}

/**
 * @param {[value: string, label: string][]} options
 * @param {string} chosen
 * @param {(value: string) => unknown} onChange
 */
export function select(options, chosen, onChange) {
  const items = options.map(([value, label]) => h("option", { value, selected: value === chosen }, label));
  const element = h("select", null, items);
  element.addEventListener("change", () => onChange(element.value));
  return element;
}

/**
 * Radio buttons, drawn as a segmented control.
 * @param {string} legend
 * @param {[value: string, label: string][]} options
 * @param {string} chosen
 * @param {(value: string) => unknown} onChange
 */
export function radioGroup(legend, options, chosen, onChange) {
  const radios = options.map(([value, label]) => {
    const attributes = { type: "radio", name: legend, value, checked: value === chosen };
    return h("label", null, h("input", { ...attributes, onchange: () => onChange(value) }), label);
  });
  return h("fieldset", { class: "field" }, h("legend", null, legend), h("div", { class: "radio-group" }, radios));
}

/**
 * @param {[heading: string, kind?: string][]} columns The kind is a class for each cell.
 * @param {Children[][]} rows
 */
export function dataTable(columns, rows) {
  const headings = columns.map(([heading, kind]) => h("th", { scope: "col", class: kind }, heading));
  const td = (/** @type {Children} */ cell, /** @type {number} */ at) => h("td", { class: columns[at][1] }, cell);
  const lines = rows.map((cells) => h("tr", null, cells.map(td)));
  return h("table", { class: "grid" }, h("thead", null, h("tr", null, headings)), h("tbody", null, lines));
}

/**
 * @param {string} title
 * @param {...Children} children
 */
export function panel(title, ...children) {
  return h("section", { class: "card stack", "aria-label": title }, h("h2", null, title), children);
}

/**
 * @param {Element} element
 * @param {() => unknown} action
 */
async function whileBusy(element, action) {
  if (element.hasAttribute("aria-busy")) return;
  const outcome = action();
  if (!(outcome instanceof Promise)) return;
  element.setAttribute("aria-busy", "true");
  await outcome.finally(() => element.removeAttribute("aria-busy"));
}
