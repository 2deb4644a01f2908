// What this browser remembers. The format's version is in each key, so another version's is never touched.

/**
 * @typedef {object} HeldSeat
 * @property {string} tableId
 * @property {number} seat
 * @property {string} token
 * @property {string} game
 * @property {number} since
 * @property {string} [code] The one that it was joined by.
 * @property {Partial<import("#proto/lobby").CreateTableRequest>} [request] The host's, for playing again.
 * @property {import("#proto/lobby").Table} [finished] The table, once its match is over.
 */

const PREFIX = "delve-arena.1.";
const FINISHED_KEPT = 10;
const UNKNOWN_KEPT_MS = 90 * 24 * 3600 * 1000;
const DEFAULTS = {
  seats: /** @type {HeldSeat[]} */ ([]),
  name: "",
  level: "normal",
  pace: "normal",
  theme: "",
  personTokens: /** @type {string[]} */ ([]),
  accessToken: "",
  joining: { code: "", token: "" },
  introduced: /** @type {string[]} */ ([]),
};

/** @type {Map<string, string>} For a browser that refuses to store anything. */
const unsaved = new Map();

/**
 * @template {keyof typeof DEFAULTS} Key
 * @param {Key} key
 * @returns {(typeof DEFAULTS)[Key]}
 */
export function recall(key) {
  try {
    return JSON.parse(unsaved.get(key) ?? localStorage.getItem(PREFIX + key) ?? "null") ?? DEFAULTS[key];
  } catch {
    return DEFAULTS[key];
  }
}

/**
 * @template {keyof typeof DEFAULTS} Key
 * @param {Key} key
 * @param {(typeof DEFAULTS)[Key]} value
 */
export function remember(key, value) {
  try {
    localStorage.setItem(PREFIX + key, JSON.stringify(value));
    unsaved.delete(key);
  } catch {
    unsaved.set(key, JSON.stringify(value));
  }
}

/**
 * One browser may hold several seats at a table. With no seat named, it is the one that was taken first.
 * @param {string} tableId
 * @param {string | null} seat
 */
export function seatAt(tableId, seat) {
  return recall("seats").findLast((held) => held.tableId === tableId && (seat === null || `${held.seat}` === seat));
}

/** @param {HeldSeat} held */
export function keepSeat(held) {
  const others = recall("seats").filter(({ token }) => token !== held.token);
  const seats = [held, ...others].sort((one, other) => other.since - one.since);
  const stale = seats.filter(({ finished }) => finished).slice(FINISHED_KEPT);
  remember(
    "seats",
    seats.filter((seat) => !stale.includes(seat)),
  );
}

/**
 * The server does not know the seat. It is kept for a long while, since another server may have had this address.
 * @param {HeldSeat} held
 */
export function missSeat(held) {
  if (Date.now() - held.since > UNKNOWN_KEPT_MS) forgetSeat(held);
}

/** @param {HeldSeat} held */
export function forgetSeat(held) {
  remember(
    "seats",
    recall("seats").filter(({ token }) => token !== held.token),
  );
}
