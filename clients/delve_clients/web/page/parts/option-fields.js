// The fields for a game's options. The game says what kind each is, and the server judges their values.

import { fill, h } from "../dom.js";
import { field, fieldGroup, pairs, rangeField, select, switchField } from "./controls.js";

/** @import { GameOption } from "#proto/arena" */

/**
 * An option's field.
 * @typedef {object} OptionField
 * @property {HTMLElement} element
 * @property {() => string[]} items Its value, as the items that commas join.
 * @property {(context: Context) => void} [update] Follows the rest of the form.
 */

/** @typedef {{seats: number, itemsOf: (option: string) => string[] | undefined}} Context */

/** @type {Record<import("#proto/arena").GameOption_Kind, (option: GameOption, all: GameOption[]) => OptionField>} */
const KINDS = {
  KIND_UNSPECIFIED: textOption,
  KIND_SWITCH: switchOption,
  KIND_RANGE: rangeOption,
  KIND_CHOICE: choiceOption,
  KIND_RANGES: rangesOption,
  KIND_SELECTION: selectionOption,
  KIND_PER_SEAT: perSeatOption,
};

/** @param {GameOption[]} options */
export function optionFields(options) {
  const fields = new Map(options.map((option) => [option.name, KINDS[option.kind](option, options)]));
  for (const [name, { element }] of fields) element.dataset.field = `options.${name}`;
  /** @param {string} name */
  const textOf = (name) => fields.get(name)?.items().join(",") ?? "";
  return {
    elements: [...fields.values()].map(({ element }) => element),

    /** @param {number} seats */
    update(seats) {
      for (const { update } of fields.values()) update?.({ seats, itemsOf: (name) => fields.get(name)?.items() });
    },

    /** Written as on the command line. The defaults are among them, or a ladder's own options could replace those. */
    values: () => Object.fromEntries(options.map(({ name }) => [name, textOf(name)]).filter(([, text]) => text)),

    countChanged: () => options.filter(({ name, defaultValue }) => textOf(name) !== defaultValue).length,
  };
}

/** @param {GameOption} option */
const defaultItems = ({ defaultValue }) => defaultValue.split(",").filter(Boolean);

/** @param {GameOption} option */
function textOption({ label, description, defaultValue }) {
  const input = h("input", { placeholder: defaultValue, autocapitalize: "off", spellcheck: "false" });
  return { element: field(label, input, description), items: () => [input.value.trim() || defaultValue] };
}

/** @param {GameOption} option */
function switchOption({ label, description, defaultValue }) {
  const { element, input } = switchField(label, defaultValue === "true", description);
  return { element, items: () => [`${input.checked}`] };
}

/** @param {GameOption} option */
function rangeOption(option) {
  const { element, input } = rangeField(option.label, option, option.defaultValue, option.description);
  return { element, items: () => [input.value] };
}

/** @param {GameOption} option */
function choiceOption({ label, description, values, defaultValue }) {
  const menu = select(pairs(values.includes(defaultValue) ? values : [defaultValue, ...values]), defaultValue);
  return { element: field(label, menu, description), items: () => [menu.value] };
}

/**
 * A range for each part. Where one number may stand for all of them, equal numbers are sent as one.
 * @param {GameOption} option
 * @returns {OptionField}
 */
function rangesOption(option) {
  const defaults = defaultItems(option);
  /** @type {Map<string, ReturnType<typeof rangeField>>} A part that is taken away and brought back keeps its number. */
  const ranges = new Map();
  const list = h("div", { class: "ranges" });
  /** @type {ReturnType<typeof rangeField>[]} */
  let shown = [];
  return {
    element: fieldGroup(option.label, list, option.description),
    items() {
      const numbers = shown.map(({ input }) => input.value);
      return defaults.length === 1 && new Set(numbers).size <= 1 ? [numbers[0] ?? defaults[0]] : numbers;
    },
    update({ itemsOf }) {
      const chosen = itemsOf(option.partsFrom);
      const wanted = (chosen?.length ? chosen : option.parts).map((part, at) => {
        const range = ranges.get(part) ?? rangeField(part, option, defaults[at] ?? defaults[0]);
        ranges.set(part, range);
        return range;
      });
      if (wanted.length === shown.length && wanted.every((range, at) => range === shown[at])) return;
      shown = wanted;
      fill(list, ...shown.map(({ element }) => element));
    },
  };
}

/**
 * A list to tick. The values keep the order in which they were ticked, and each shows its place.
 * @param {GameOption} option
 * @param {GameOption[]} all
 */
function selectionOption(option, all) {
  // An empty default stands for some of the values, and an option that has a part for each of them names them.
  const usual = all.find(({ partsFrom }) => partsFrom === option.name)?.parts ?? defaultItems(option);
  const chosen = new Set(usual);
  const places = option.values.map(() => h("span", { class: "place", "aria-hidden": true }));
  function number() {
    for (const [at, value] of option.values.entries()) fill(places[at], [...chosen].indexOf(value) + 1 || "");
  }
  const boxes = option.values.map((value, at) => {
    function toggle() {
      if (!chosen.delete(value)) chosen.add(value);
      number();
    }
    return h(
      "label",
      null,
      h("input", { type: "checkbox", checked: chosen.has(value), onchange: toggle }),
      places[at],
      value,
    );
  });
  number();
  const list = h("div", { class: "radio-group ticked" }, boxes);
  const items = () => ([...chosen].join() === usual.join() ? defaultItems(option) : [...chosen]);
  return { element: fieldGroup(option.label, list, option.description), items };
}

/**
 * A switch that opens a list for each seat.
 * @param {GameOption} option
 * @returns {OptionField}
 */
function perSeatOption({ label, description, values }) {
  const { element: toggle, input } = switchField("Choose for each seat", false);
  const list = h("div", { class: "fields" });
  /** @type {HTMLSelectElement[]} */
  const menus = [];
  return {
    element: fieldGroup(label, h("div", { class: "stack" }, toggle, list), description),
    items: () => (input.checked ? menus.map(({ value }) => value) : []),
    update({ seats }) {
      list.hidden = !input.checked;
      for (const menu of menus.splice(seats)) menu.parentElement?.remove();
      while (menus.length < seats) {
        const free = values.find((value) => menus.every((menu) => menu.value !== value));
        const menu = select(pairs(values), free ?? "");
        list.append(field(`Seat ${menus.push(menu)}`, menu));
      }
    },
  };
}
