// Creates and joins tables, and stores the tokens that the Lobby returns.

import { promptDialog } from "./parts/dialogs.js";
import { link } from "./routes.js";
import { call, failedWith, required } from "./rpc.js";
import { readStored, storedSeat, storeSeat, writeStored } from "./storage.js";

/** @typedef {Partial<import("#proto/lobby").CreateTableRequest>} TableRequest */

/** @param {import("#proto/lobby").Guest[]} guests */
export function isChallenge(guests) {
  return guests.length > 0 && guests.every(({ leagueBot }) => leagueBot);
}

/**
 * Creates a table and navigates to it. If all the guests are league bots, it asks for a rated match.
 * @param {TableRequest} request
 */
export async function createTable(request) {
  const name = readStored("name");
  const personToken = isChallenge(request.guests ?? []) ? await registerIfNew(name) : "";
  const created = await withToken((token) => call("Lobby/CreateTable", { ...request, name, personToken }, { token }));
  location.hash = seatLink(storeJoined(created, { request }));
}

/** @param {string} code */
export async function joinTable(code) {
  // The token is stored before the call, so that the call can be repeated if its response is lost.
  if (readStored("joining").code !== code) writeStored("joining", { code, token: randomToken() });
  const joined = await call("Lobby/JoinTable", { code, name: readStored("name"), token: readStored("joining").token });
  location.replace(seatLink(storeJoined(joined, { code })));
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
 * @param {{request?: TableRequest, code?: string}} origin
 */
function storeJoined({ table, token }, origin) {
  const { id, game, seat } = required(table);
  const stored = { tableId: id, game, seat: required(seat), token, since: Date.now(), ...origin };
  storeSeat(stored);
  return stored;
}

function randomToken() {
  return Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}
