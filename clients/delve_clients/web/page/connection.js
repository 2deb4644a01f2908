// The banner that says that the server cannot be reached.

import { setText } from "./dom.js";

export const CONNECTION_LOST = "The connection is lost. Trying again…";

/** @type {Map<object, string>} What is wrong, for each call that is failing. */
const problems = new Map();

/** Returns the functions by which one call says that it is failing, and that it no longer is. */
export function connectionReporter() {
  const reporter = {
    /** @param {string} problem */
    fail(problem) {
      problems.set(reporter, problem);
      showBanner();
    },
    clear() {
      if (problems.delete(reporter)) showBanner();
    },
  };
  return reporter;
}

function showBanner() {
  const [text = ""] = problems.values();
  const banner = document.querySelector(".connection");
  if (banner) setText(banner, text);
}
