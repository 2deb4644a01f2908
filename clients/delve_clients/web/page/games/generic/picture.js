// Shows the SVG that a game supplies. It is a stranger's document, so it is shown only as an image, in which a browser
// runs no script and loads nothing. Its shapes that stand for actions are copied over it, with only their geometry.

import { fill, h, s } from "../../dom.js";

/** @typedef {{name: string, attributes: Map<string, string>, children: (Tag | string)[]}} Tag */
/** @typedef {(action: number) => import("../../dom.js").Attributes | undefined} AttributesOf */

const SHAPES = /** @type {const} */ (["g", "rect", "circle", "ellipse", "line", "polygon", "polyline", "path", "text"]);
const GEOMETRY = /^(?:[cdr]?[xy]|[xy][12]|r|d|width|height|points|transform|font-size|text-anchor|dominant-baseline)$/;
const TOKEN =
  /<!--[\s\S]*?(?:-->|$)|<!\[CDATA\[[\s\S]*?(?:\]\]>|$)|<[?!][^<>]*>|<(\/?)([\w:.-]+)(\s[^<>]*|\/)?>|([^<]+)/g;
const ATTRIBUTE = /\s([\w:.-]+)\s*=\s*(?:"([^"]*)"|'([^']*)')/g;
const MAX_DEPTH = 100;

/** @param {() => void} onBroken Called if the browser finds that it cannot draw a picture. */
export function createPicture(onBroken) {
  let isBroken = false;
  const image = h("img", {
    draggable: "false",
    onerror() {
      isBroken = true;
      onBroken();
    },
  });
  const targets = s("svg", { "aria-hidden": true });
  const element = h("div", { class: "ge-picture" }, image, targets);
  return {
    element,
    /**
     * @param {string} source
     * @param {string} text What it shows, for those who cannot see it.
     * @param {AttributesOf} attributesOf Those of an action's shape, or undefined if it is to have none.
     * @returns Whether it can be drawn, as far as is known yet.
     */
    show(source, text, attributesOf) {
      const root = parse(source);
      const box = root && viewBoxOf(root);
      if (!root || !box) return false;
      const address = `data:image/svg+xml,${encodeURIComponent(resized(source, root, box).toWellFormed())}`;
      if (image.getAttribute("src") !== address) [image.src, isBroken] = [address, false];
      image.alt = text || "The position";
      element.style.setProperty("--ratio", `${box[2] / box[3]}`);
      targets.setAttribute("viewBox", box.join(" "));
      fill(targets, copyShapes(root, attributesOf, false));
      return !isBroken;
    },
  };
}

/**
 * Finds the tags of a document. It need not be exact, since the browser itself reads the image.
 * @param {string} source
 * @returns {(Tag & {end: number}) | undefined} The root, with the index at which its opening tag ends.
 */
function parse(source) {
  /** @type {Tag[]} */
  const open = [];
  /** @type {ReturnType<typeof parse>} */
  let root;
  for (const { 0: whole, 1: slash, 2: name, 3: rest = "", 4: text, index } of source.matchAll(TOKEN)) {
    if (text) open.at(-1)?.children.push(text);
    else if (slash) open.pop();
    else if (name) {
      const pairs = [...rest.matchAll(ATTRIBUTE)];
      const attributes = new Map(pairs.map(([, key, double, single]) => [key, double ?? single]));
      /** @type {Tag} */
      const tag = { name, attributes, children: [] };
      root ??= { ...tag, end: index + whole.length };
      if (open.length < MAX_DEPTH) open.at(-1)?.children.push(tag);
      if (!rest.endsWith("/")) open.push(tag);
    }
  }
  return root?.name === "svg" ? root : undefined;
}

/** @param {Tag} root */
function viewBoxOf({ attributes }) {
  const size = ["width", "height"].map((key) => Number.parseFloat(attributes.get(key) ?? ""));
  const written = attributes.get("viewBox")?.trim();
  const box = written ? written.split(/[\s,]+/).map(Number) : [0, 0, ...size];
  return box.length === 4 && box.every(Number.isFinite) && box[2] > 0 && box[3] > 0 ? box : undefined;
}

/**
 * The source with a root that fills any box of its own shape, and that has the namespace which an image needs.
 * @param {string} source
 * @param {NonNullable<ReturnType<typeof parse>>} root
 * @param {number[]} box
 */
function resized(source, { attributes, end }, box) {
  const kept = new Map([...attributes, ["xmlns", "http://www.w3.org/2000/svg"], ["viewBox", box.join(" ")]]);
  for (const key of ["width", "height"]) kept.delete(key);
  const written = [...kept].map(([key, value]) => ` ${key}="${value.replaceAll('"', "&quot;")}"`).join("");
  return `<svg${written}${source[end - 2] === "/" ? "/" : ""}>${source.slice(end)}`;
}

/**
 * Copies the shapes under a tag that stand for an action, with the groups around them.
 * @param {Tag} parent
 * @param {AttributesOf} attributesOf
 * @param {boolean} isInTarget
 * @returns {(SVGElement | string)[]}
 */
function copyShapes(parent, attributesOf, isInTarget) {
  return parent.children.flatMap((tag) => {
    if (typeof tag === "string") return isInTarget && parent.name === "text" ? tag : [];
    const name = SHAPES.find((shape) => shape === tag.name);
    if (!name) return [];
    const action = tag.attributes.get("data-action") ?? "";
    const own = !isInTarget && /^\d+$/.test(action) ? attributesOf(Number(action)) : undefined;
    const isTarget = isInTarget || Boolean(own);
    const children = copyShapes(tag, attributesOf, isTarget);
    const geometry = Object.fromEntries([...tag.attributes].filter(([key]) => GEOMETRY.test(key)));
    return isTarget || children.length ? /** @type {SVGElement} */ (s(name, { ...geometry, ...own }, children)) : [];
  });
}
