// Builds elements. Children that are strings become text nodes, so no data is ever read as markup.

/** @typedef {Node | string | number | null | undefined | false} Child */
/** @typedef {Child | Children[]} Children */
/** @typedef {string | number | boolean | null | undefined | ((event: any) => unknown)} AttributeValue */
/** @typedef {Record<string, AttributeValue> | null} Attributes */

const SVG = "http://www.w3.org/2000/svg";

/**
 * An HTML element. A function under a key such as `onclick` listens for that event. Null, undefined and false
 * leave an attribute out, except that `aria-*` spells a boolean. The page's security policy forbids a `style`
 * attribute, so a key such as `--share` sets that custom property instead.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes]
 * @param {...Children} children
 */
export function h(tag, attributes, ...children) {
  return populate(document.createElement(tag), attributes, children);
}

/**
 * An SVG element, in the same way.
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes]
 * @param {...Children} children
 */
export function s(tag, attributes, ...children) {
  return populate(document.createElementNS(SVG, tag), attributes, children);
}

/**
 * Replaces an element's children.
 * @param {Element} element
 * @param {...Children} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...nodes(children));
}

/**
 * Sets an element's text only if it differs, since a screen reader announces every write.
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * @template {HTMLElement | SVGElement} Target
 * @param {Target} element
 * @param {Attributes | undefined} attributes
 * @param {Children[]} children
 */
function populate(element, attributes, children) {
  for (const [key, value] of Object.entries(attributes ?? {})) {
    if (value === null || value === undefined) continue;
    if (typeof value === "function") element.addEventListener(key.slice("on".length), value);
    else if (key.startsWith("--")) element.style.setProperty(key, String(value));
    else if (typeof value !== "boolean" || key.startsWith("aria-")) element.setAttribute(key, String(value));
    else element.toggleAttribute(key, value);
  }
  element.append(...nodes(children));
  return element;
}

/**
 * @param {Children} children
 * @returns {(Node | string)[]}
 */
function nodes(children) {
  if (Array.isArray(children)) return children.flatMap(nodes);
  if (children === null || children === undefined || children === false) return [];
  return [children instanceof Node ? children : String(children)];
}
