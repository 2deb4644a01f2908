// Small pieces of English that both boards need.

export { capitalised, listed } from "../words.js";

const PLURALS = new Map([
  ["die", "dice"],
  ["enemy", "enemies"],
  ["ruby", "rubies"],
  ["experience", "experience"],
]);

/** @type {(count: number, noun: string) => string} */
export const countOf = (count, noun) => `${count} ${count === 1 ? noun : (PLURALS.get(noun) ?? `${noun}s`)}`;

/**
 * Only what is certain is shown as 0% or 100%.
 * @param {number} chance
 */
export function percent(chance) {
  const whole = Math.round(100 * chance);
  if (whole === 0 && chance > 0) return "<1%";
  return whole === 100 && chance < 1 ? ">99%" : `${whole}%`;
}

/**
 * The last word of an enum value's name, in lower case.
 * @param {string} name
 */
export const lastWord = (name) => name.slice(name.lastIndexOf("_") + 1).toLowerCase();

/**
 * The parts that apply.
 * @template T
 * @param {...(T | false | 0 | "" | null | undefined)} parts
 */
export const those = (...parts) => /** @type {T[]} */ (parts.filter(Boolean));
