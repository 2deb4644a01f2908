// What the page keeps in localStorage. Each key holds the format's version, so other versions' data is left alone.

/**
 * @typedef {object} StoredSeat
 * @property {string} tableId
 * @property {number} seat
 * @property {string} token
 * @property {string} game
 * @property {number} since
 * @property {string} [code] The join code, if the seat was taken with one.
 * @property {import("#proto/lobby").Table} [finished] The table, once its match is over.
 */

const PREFIX = "delve-arena.1.";
const FINISHED_KEPT = 10;
const UNKNOWN_KEPT_MS = 90 * 24 * 3600 * 1000;
const DEFAULTS = {
  seats: /** @type {StoredSeat[]} */ ([]),
  name: "",
  level: "normal",
  pace: "normal",
  theme: "",
  personTokens: /** @type {string[]} */ ([]),
  accessToken: "",
  authorToken: "",
  organiserToken: "",
  joining: { code: "", token: "" },
  introduced: /** @type {string[]} */ ([]),
};

/** @type {Map<string, string>} Values that localStorage refused to take. */
const inMemory = new Map();

/**
 * @template {keyof typeof DEFAULTS} Key
 * @param {Key} key
 * @returns {(typeof DEFAULTS)[Key]}
 */
export function readStored(key) {
  try {
    return JSON.parse(inMemory.get(key) ?? localStorage.getItem(PREFIX + key) ?? "null") ?? DEFAULTS[key];
  } catch {
    return DEFAULTS[key];
  }
}

/**
 * @template {keyof typeof DEFAULTS} Key
 * @param {Key} key
 * @param {(typeof DEFAULTS)[Key]} value
 */
export function writeStored(key, value) {
  try {
    localStorage.setItem(PREFIX + key, JSON.stringify(value));
    inMemory.delete(key);
  } catch {
    inMemory.set(key, JSON.stringify(value));
  }
}

/**
 * One browser may hold several seats at a table. If `seat` is null, this returns the one taken first.
 * @param {string} tableId
 * @param {string | null} seat
 */
export function storedSeat(tableId, seat) {
  return readStored("seats").findLast(
    (stored) => stored.tableId === tableId && (seat === null || `${stored.seat}` === seat),
  );
}

/** @param {StoredSeat} stored */
export function storeSeat(stored) {
  const seats = [stored, ...seatsExcept(stored)].sort((one, other) => other.since - one.since);
  const stale = seats.filter(({ finished }) => finished).slice(FINISHED_KEPT);
  writeStored(
    "seats",
    seats.filter((seat) => !stale.includes(seat)),
  );
}

/**
 * Removes a seat that the server does not know, but only if it is old: it may belong to another server that
 * runs at this address at other times.
 * @param {StoredSeat} stored
 */
export function expireSeat(stored) {
  if (Date.now() - stored.since > UNKNOWN_KEPT_MS) removeSeat(stored);
}

/** @param {StoredSeat} stored */
export function removeSeat(stored) {
  writeStored("seats", seatsExcept(stored));
}

/**
 * A rematch keeps its players' tokens, so a token alone does not tell a seat.
 * @param {StoredSeat} stored
 */
function seatsExcept(stored) {
  return readStored("seats").filter(({ tableId, token }) => tableId !== stored.tableId || token !== stored.token);
}
