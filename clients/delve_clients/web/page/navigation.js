// The lifetime of the screen that is shown, and the place that Back returns to on each screen that was left.

/**
 * What is kept for one entry of the browser's history.
 * @typedef {object} Place
 * @property {number} scrollY
 * @property {Element | null} focused
 * @property {Map<string, any>} remembered
 */

const PLACES_KEPT = 20;

/** @type {Map<number, Place>} By the key in `history.state`. */
const places = new Map();
let place = newPlace();
let screen = new AbortController();
history.scrollRestoration = "manual";

/** Aborts when the current screen is left. */
export const screenSignal = () => screen.signal;

/** Ends the screen that is shown, and notes the user's place on it. Call it when the address has changed. */
export function leaveScreen() {
  screen.abort();
  screen = new AbortController();
  Object.assign(place, { scrollY, focused: document.activeElement });
  if (!history.state) history.replaceState({ key: Math.random() }, "");
  const { key } = history.state;
  place = places.get(key) ?? newPlace();
  places.delete(key);
  places.set(key, place);
  if (places.size > PLACES_KEPT) places.delete([...places.keys()][0]);
}

/**
 * Scrolls to the top of a new screen, or to where the user was on one that they have come back to.
 * @param {HTMLElement} main
 */
export function restorePlace(main) {
  scrollTo(0, place.scrollY);
  const focused = main.contains(place.focused) ? place.focused : main.querySelector("[autofocus]");
  (focused instanceof HTMLElement ? focused : main).focus({ preventScroll: true });
}

/**
 * Returns an object for the screen to change, and the same object when the user comes back to that screen.
 * @template {object} Value
 * @param {string} name
 * @param {Value} initial
 * @returns {Value}
 */
export function remembered(name, initial) {
  if (!place.remembered.has(name)) place.remembered.set(name, initial);
  return place.remembered.get(name);
}

/** @returns {Place} */
function newPlace() {
  return { scrollY: 0, focused: null, remembered: new Map() };
}
