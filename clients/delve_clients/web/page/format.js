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

/**
 * A time in short. It has its year only if that is not the present one.
 * @param {string | number | undefined} time
 */
export function dateText(time) {
  if (!time) return "";
  const date = new Date(time);
  const parts = /** @type {const} */ ({ day: "numeric", month: "short", hour: "2-digit", minute: "2-digit" });
  const year = date.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  return date.toLocaleString(undefined, { ...parts, year });
}

/**
 * A time in full, in the browser's time zone, which it names.
 * @param {string} time
 */
export function fullDateText(time) {
  const day = /** @type {const} */ ({ weekday: "short", day: "numeric", month: "short", year: "numeric" });
  return new Date(time).toLocaleString(undefined, {
    ...day,
    hour: "2-digit",
    minute: "2-digit",
    timeZoneName: "short",
  });
}

/** @type {[unit: string, seconds: number][]} */
const TIME_UNITS = [
  ["day", 24 * 3600],
  ["hour", 3600],
  ["minute", 60],
];

/**
 * A long time in whole units, rounded down, as in "3 days".
 * @param {number} seconds
 */
export function spanText(seconds) {
  const [unit, size] = TIME_UNITS.find(([, size]) => seconds >= 2 * size) ?? ["second", 1];
  return plural(Math.floor(seconds / size), unit);
}

/**
 * How far off a time is, as in "in 3 days" or "5 minutes ago".
 * @param {string} time
 */
export function fromNow(time) {
  const seconds = (Date.parse(time) - Date.now()) / 1000;
  if (seconds > 0) return `in ${spanText(seconds)}`;
  return seconds > -120 ? "just now" : `${spanText(-seconds)} ago`;
}

/**
 * A short time to three figures, as in "150 ms".
 * @param {number} seconds
 */
export function durationText(seconds) {
  if (seconds < 0.0001) return "<0.1 ms";
  const [amount, unit] = seconds < 0.9995 ? [1000 * seconds, "ms"] : [seconds, "s"];
  return `${Number(amount.toPrecision(amount < 10 ? 2 : 3))} ${unit}`;
}

/** @param {number | string} bytes */
export function sizeText(bytes) {
  const units = ["bytes", "KB", "MB", "GB", "TB"];
  const power = Math.max(
    0,
    units.findLastIndex((_, at) => Number(bytes) >= 1024 ** at),
  );
  return `${Number((Number(bytes) / 1024 ** power).toFixed(1))} ${units[power]}`;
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
