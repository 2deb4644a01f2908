// Buttons, fields and tables.

import { fill, h } from "../dom.js";
import { required } from "../rpc.js";
import { readStored, writeStored } from "../storage.js";
import { icon } from "./icons.js";

/** @import { Children } from "../dom.js" */

let idCount = 0;
const newId = () => `field-${++idCount}`;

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
 * @param {Element} content A control, or an element that holds one.
 * @param {string} [help]
 */
export function field(label, content, help) {
  const control = content.matches("input, select") ? content : required(content.querySelector("input, select"));
  control.id = newId();
  return h("div", { class: "field" }, h("label", { for: control.id }, label), content, helpText(control, help));
}

/**
 * A field of several controls.
 * @param {string} legend
 * @param {Element} content
 * @param {string} [help]
 */
export function fieldGroup(legend, content, help) {
  const element = h("fieldset", { class: "field" });
  fill(element, h("legend", null, legend), content, helpText(element, help));
  return element;
}

/**
 * Says beside a field what is wrong with it. An empty text takes that away.
 * @param {Element} field
 * @param {string} text
 */
export function showProblem(field, text) {
  const shown = field.querySelector(":scope > .problem");
  if ((shown?.textContent ?? "") === text) return;
  shown?.remove();
  const id = newId();
  if (text) field.append(h("p", { class: "problem", id, role: "alert" }, text));
  for (const control of field.querySelectorAll("input, select")) {
    const others = (control.getAttribute("aria-describedby") ?? "").split(" ").filter((other) => other !== shown?.id);
    control.setAttribute("aria-describedby", [text && id, ...others].filter(Boolean).join(" "));
    control.ariaInvalid = text ? "true" : null;
  }
}

/**
 * The server alone judges a name.
 * @param {import("../dom.js").Attributes} [attributes]
 */
export function nameInput(attributes) {
  const input = h("input", { value: readStored("name"), autocomplete: "nickname", ...attributes });
  input.addEventListener("input", () => writeStored("name", input.value.trim()));
  return input;
}

/**
 * @param {string} label
 * @param {boolean} checked
 * @param {string} [help]
 */
export function switchField(label, checked, help) {
  const input = h("input", { type: "checkbox", role: "switch", checked });
  const element = field(label, input, help);
  element.classList.add("switch");
  return { element, input };
}

/**
 * A slider over whole numbers, which shows its value.
 * @param {string} label
 * @param {{minimum: number, maximum: number}} limits
 * @param {string} value
 * @param {string} [help]
 */
export function rangeField(label, { minimum, maximum }, value, help) {
  const shown = h("b", { "aria-hidden": true }, value);
  const input = h("input", { type: "range", min: minimum, max: maximum, value });
  input.addEventListener("input", () => fill(shown, input.value));
  return { element: field(label, h("div", { class: "slider" }, input, shown), help), input };
}

/**
 * @param {[value: string, label: string][]} options
 * @param {string} chosen
 * @param {(value: string) => unknown} [onChange]
 */
export function select(options, chosen, onChange) {
  const items = options.map(([value, label]) => h("option", { value, selected: value === chosen }, label));
  const element = h("select", null, items);
  element.addEventListener("change", () => onChange?.(element.value));
  return element;
}

/**
 * Options for `select` or `radioGroup` whose values are their labels.
 * @param {string[]} values
 * @returns {[string, string][]}
 */
export const pairs = (values) => values.map((value) => [value, value]);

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
  return fieldGroup(legend, h("div", { class: "radio-group" }, radios));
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
 * @param {Element} described
 * @param {string | undefined} text
 */
function helpText(described, text) {
  if (!text) return null;
  const id = newId();
  described.setAttribute("aria-describedby", id);
  return h("small", { id }, text);
}

/**
 * @param {Element} element
 * @param {() => unknown} action
 */
async function whileBusy(element, action) {
  if (element.ariaBusy) return;
  const outcome = action();
  if (!(outcome instanceof Promise)) return;
  // A button that is really disabled would lose the focus.
  const buttons = element.matches("button") ? [element] : [...element.querySelectorAll("button")];
  /** @param {"true" | null} state */
  function mark(state) {
    element.ariaBusy = state;
    for (const button of buttons) button.ariaDisabled = state;
  }
  mark("true");
  await outcome.finally(() => mark(null));
}
