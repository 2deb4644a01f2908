// Creates and joins tables, and stores the tokens that the Lobby returns.

import { promptDialog } from "./parts/dialogs.js";
import { link } from "./routes.js";
import { call, failedWith, required } from "./rpc.js";
import { readStored, storedSeat, storeSeat, writeStored } from "./storage.js";
import { fetchTable } from "./table-stream.js";

/** @import { CheckCodeResponse } from "#proto/lobby" */
/** @typedef {Partial<import("#proto/lobby").CreateTableRequest>} TableRequest */

const CODE_REFUSALS = ["not_found", "invalid_argument", "failed_precondition", "resource_exhausted"];

/**
 * Creates a table and navigates to it. For a rated one, a newcomer is registered first.
 * @param {TableRequest} request
 */
export async function createTable(request, { isRated = false } = {}) {
  const name = readStored("name");
  const whole = { ...request, name, token: randomToken(), personToken: isRated ? await registerIfNew(name) : "" };
  enterTable(await withToken((token) => call("Lobby/CreateTable", whole, { token })));
}

/**
 * The level that the user has chosen, or if that cannot play a game, the first bot that can.
 * @param {import("#proto/lobby").Guide} guide
 */
export function usualOpponent({ opponents }) {
  return opponents.includes(readStored("level")) ? readStored("level") : opponents[0];
}

/**
 * Asks what `createTable` would make of a request.
 * @param {TableRequest} request
 */
export function previewTable(request) {
  const table = /** @type {Required<TableRequest>} */ ({ ...request, name: readStored("name") });
  return call("Lobby/PreviewTable", { table, willRegister: true });
}

/**
 * Stores a seat that the Lobby has given, and navigates to its table.
 * @param {import("#proto/lobby").JoinTableResponse} response
 */
export function enterTable(response) {
  location.hash = seatLink(storeJoined(response));
}

/**
 * Finds out what a code is good for, and takes no seat. One of the three is set: the seat that this browser took with
 * it, the seat that it would give, or why it gives none.
 * @param {string} written
 * @returns {Promise<{held?: import("./storage.js").StoredSeat, offered?: CheckCodeResponse, problem?: string}>}
 */
export async function invitationFor(written) {
  const code = plainCode(written);
  const held = readStored("seats").find((seat) => seat.code === code);
  if (held && (await fetchTable(held.tableId, { token: held.token }))) return { held };
  const joining = readStored("joining");
  try {
    return { offered: await call("Lobby/CheckCode", { code, token: joining.code === code ? joining.token : "" }) };
  } catch (error) {
    if (!failedWith(error, ...CODE_REFUSALS)) throw error;
    return { problem: /** @type {Error} */ (error).message };
  }
}

/** @param {string} written */
export async function joinTable(written) {
  const code = plainCode(written);
  // The token is stored before the call, so that the call can be repeated if its response is lost.
  if (readStored("joining").code !== code) writeStored("joining", { code, token: randomToken() });
  const joined = await call("Lobby/JoinTable", { code, name: readStored("name"), token: readStored("joining").token });
  location.replace(seatLink(storeJoined(joined, code)));
}

/** @param {import("./storage.js").StoredSeat} stored */
export function seatLink({ tableId, seat }) {
  return link(["table", tableId], { seat: storedSeat(tableId, null)?.seat === seat ? null : seat });
}

/**
 * Makes a call that needs an access token on a server run with --tokens. If it is refused, prompts for one.
 * @template Value
 * @param {(token: string) => Promise<Value>} attempt
 */
export async function withToken(attempt) {
  for (;;) {
    try {
      return await attempt(readStored("accessToken"));
    } catch (error) {
      if (!failedWith(error, "unauthenticated")) throw error;
      const why = readStored("accessToken")
        ? "The server does not know that token."
        : "Whoever runs it can give you one.";
      const title = "This server needs a token";
      const token = await promptDialog({ title, text: why, label: "Token", pattern: " *[!-~]+ *" });
      writeStored("accessToken", token?.trim() ?? "");
      if (token === null) throw error;
    }
  }
}

/** Returns this user's league record, if any. Each stored token is tried, since some may be from other leagues. */
export async function fetchPerson() {
  for (const personToken of readStored("personTokens")) {
    try {
      return { ...required((await call("Lobby/GetPerson", { personToken })).person), personToken };
    } catch (error) {
      if (!failedWith(error, "not_found", "unauthenticated")) throw error;
    }
  }
}

/** @param {string} name */
async function registerIfNew(name) {
  const known = await fetchPerson();
  if (known) return known.personToken;
  const { personToken } = await withToken((token) => call("Lobby/Register", { name }, { token }));
  writeStored("personTokens", [personToken, ...readStored("personTokens")]);
  return personToken;
}

/**
 * @param {import("#proto/lobby").JoinTableResponse} response
 * @param {string} [code]
 */
function storeJoined({ table, token }, code) {
  const { id, game, seat } = required(table);
  const stored = { tableId: id, game, seat: required(seat), token, since: Date.now(), code };
  storeSeat(stored);
  return stored;
}

/** @param {string} written */
const plainCode = (written) => written.toUpperCase().replace(/[\s-]/g, "");

/** A secret for a seat. A call that carries one is safe to repeat. */
export function randomToken() {
  return Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}
