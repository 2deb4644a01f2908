// Makes a double-click, a double tap, a doubled key and a held key count as one press, everywhere on the page.
//
// The first press often changes what is under the pointer or the key, so the second would act on something that the
// user has not seen. A press of another key, or at another place, is never held back. An element for which every
// press should count, such as a replay's step, carries `data-repeatable`.

/** A press repeats the one before if it comes this soon after it. So a whole run of quick presses counts once. */
const REPEAT_MS = 350;
const SAME_PLACE_PIXELS = { mouse: 12, finger: 32 };

/** @type {KeyboardEvent | PointerEvent | null} */
let previous = null;
let isSpaceRepeated = false;
let isPointerRepeated = false;
/** @type {WeakSet<Event>} */
const repeatedKeys = new WeakSet();

/**
 * Whether a key's press may act on a control.
 * @param {KeyboardEvent} event
 * @param {Element} control
 */
export function mayActOn(event, control) {
  return !repeatedKeys.has(event) || isRepeatable(control);
}

/** @param {EventTarget | null} target */
function isRepeatable(target) {
  return target instanceof Element && target.closest("[data-repeatable]") !== null;
}

/**
 * Records a press, and returns whether it repeats the one before.
 * @param {KeyboardEvent | PointerEvent} press
 */
function record(press) {
  const before = previous;
  previous = press;
  if (!before || press.timeStamp - before.timeStamp >= REPEAT_MS) return false;
  if (press instanceof KeyboardEvent) return before instanceof KeyboardEvent && before.key === press.key;
  const reach = press.pointerType === "mouse" ? SAME_PLACE_PIXELS.mouse : SAME_PLACE_PIXELS.finger;
  return before instanceof PointerEvent && Math.hypot(press.x - before.x, press.y - before.y) <= reach;
}

/** @param {KeyboardEvent} event */
function onKeyDown(event) {
  const isRepeat = record(event) || event.repeat;
  if (isRepeat) repeatedKeys.add(event);
  // A browser presses the focused control when Enter goes down, and when Space comes up.
  if (event.key === "Enter" && isRepeat && !isRepeatable(event.target)) event.preventDefault();
  if (event.key === " " && !event.repeat) isSpaceRepeated = isRepeat;
}

/** @param {KeyboardEvent} event */
function onKeyUp(event) {
  if (event.key === " " && isSpaceRepeated && !isRepeatable(event.target)) event.preventDefault();
}

/**
 * Keeps a repeated press from focusing a control or opening a menu. It can still select a word.
 * @param {MouseEvent} event
 */
function onMouseDown(event) {
  const isOnControl = event.target instanceof Element && event.target.closest("a, button, select");
  if (isPointerRepeated && isOnControl && !isRepeatable(event.target)) event.preventDefault();
}

/** @param {MouseEvent} event */
function onClick(event) {
  const isByPointer = event.detail > 0;
  if (!isByPointer || !isPointerRepeated) return;
  isPointerRepeated = false;
  if (isRepeatable(event.target)) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

const FIRST = { capture: true };
addEventListener("keydown", onKeyDown, FIRST);
addEventListener("keyup", onKeyUp, FIRST);
addEventListener("pointerdown", (event) => (isPointerRepeated = record(event)), FIRST);
addEventListener("pointercancel", () => (previous = null), FIRST);
addEventListener("mousedown", onMouseDown, FIRST);
addEventListener("click", onClick, FIRST);
