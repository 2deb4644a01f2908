// Formats numbers, dates, lists and results as English text.

/** @type {Record<import("#proto/arena").Forfeit, string>} */
export const FORFEITS = {
  FORFEIT_UNSPECIFIED: "",
  FORFEIT_CRASH: "crashed",
  FORFEIT_TIMEOUT: "ran out of time",
  FORFEIT_ILLEGAL: "broke a rule",
  FORFEIT_RESIGNED: "resigned",
};

const PLURALS = new Map([
  ["die", "dice"],
  ["enemy", "enemies"],
  ["ruby", "rubies"],
  ["experience", "experience"],
]);

const ORDINALS = new Intl.PluralRules("en", { type: "ordinal" });
const ORDINAL_ENDINGS = new Map(Object.entries({ one: "st", two: "nd", few: "rd" }));

/** @type {(count: number, noun: string) => string} */
export const plural = (count, noun) => `${count} ${count === 1 ? noun : (PLURALS.get(noun) ?? `${noun}s`)}`;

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
export const enumName = (name) => name.slice(name.lastIndexOf("_") + 1).toLowerCase();

/**
 * Returns the arguments that are truthy.
 * @template T
 * @param {...(T | false | 0 | "" | null | undefined)} parts
 */
export const truthy = (...parts) => /** @type {T[]} */ (parts.filter(Boolean));

/** @param {number | string} number */
export const count = (number) => Number(number).toLocaleString("en");

/** @param {string} text */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {string[]} items */
export const listed = (items) => new Intl.ListFormat("en-GB").format(items);

/** @param {number[]} sides */
export const isCompetitive = (sides) => new Set(sides).size > 1;

/** @param {number} rank */
export const ordinal = (rank) => `${rank}${ORDINAL_ENDINGS.get(ORDINALS.select(rank)) ?? "th"}`;

/** @param {string | number | undefined} time */
export function dateText(time) {
  const parts = /** @type {const} */ ({ day: "numeric", month: "short", hour: "2-digit", minute: "2-digit" });
  return time ? new Date(time).toLocaleString(undefined, parts) : "";
}

/** @param {{author: string, bot: string}} version */
export const botName = ({ author, bot }) => (author ? `${author}/${bot}` : bot);

/** @param {import("#proto/league").Rating} rating */
export function interval({ elo, low, high }) {
  if (elo === undefined) return "unrated";
  if (low === undefined) return high === undefined ? "too few matches" : `at most ${Math.round(high)}`;
  if (high === undefined) return `at least ${Math.round(low)}`;
  return low === high ? "the anchor" : `${Math.round(low)} to ${Math.round(high)}`;
}

/** @param {import("#proto/league").Rating} rating */
export const eloOf = ({ elo }) => (elo === undefined ? "–" : `${Math.round(elo)}`);
