// A frame for line charts. The lines stretch to fit it, and the labels are plain text at their natural size.

import { h, s } from "../dom.js";

/** @typedef {[x: number, y: number]} Point Each from 0 to 1, from the bottom left. */

/**
 * @param {object} plot
 * @param {string} plot.description For screen readers.
 * @param {[y: number, label: string][]} plot.gridlines
 * @param {[string, string]} plot.ends The labels at the two ends of the x axis.
 * @param {Element[]} plot.shapes
 * @param {Element[]} [plot.marks] Laid over it, each placed by `at`.
 */
export function plot({ description, gridlines, ends, shapes, marks = [] }) {
  const drawing = s(
    "svg",
    { viewBox: "0 0 100 100", preserveAspectRatio: "none", role: "img", "aria-label": description },
    gridlines.map(([y]) => s("line", { class: "gridline", x2: 100, y1: 100 - 100 * y, y2: 100 - 100 * y })),
    shapes,
  );
  const labels = gridlines.map(([y, label]) =>
    h("span", { class: "label", "aria-hidden": true, ...at([0, y]) }, label),
  );
  const area = h("div", { class: "area" }, drawing, labels, marks);
  const endLabels = ends.map((end) => h("span", null, end));
  return {
    element: h("div", { class: "plot" }, area, h("div", { class: "ends", "aria-hidden": true }, endLabels)),
    area,
  };
}

/** @param {Point} point */
export function at([x, y]) {
  return { "--x": x, "--y": y };
}

/**
 * @param {string} kind A class.
 * @param {Point[]} points
 * @param {import("../dom.js").Attributes} [attributes]
 */
export function line(kind, points, attributes) {
  const coordinates = points.map(([x, y]) => `${(100 * x).toFixed(2)},${(100 - 100 * y).toFixed(2)}`);
  return s("polyline", { class: kind, points: coordinates.join(" "), ...attributes });
}
