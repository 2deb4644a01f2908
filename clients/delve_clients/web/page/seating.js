// Takes seats, and keeps their tokens.

import { ask } from "./parts/dialogs.js";
import { link } from "./routes.js";
import { call, failedWith, present } from "./rpc.js";
import { keepSeat, recall, remember, seatAt } from "./saved.js";

/** @typedef {Partial<import("#proto/lobby").CreateTableRequest>} TableRequest */

/** @param {import("#proto/lobby").Guest[]} guests */
export function isChallenge(guests) {
  return guests.length > 0 && guests.every(({ leagueBot }) => leagueBot);
}

/**
 * Sets a table, and goes to it. Against the league's bots alone, it is played for a rating.
 * @param {TableRequest} request
 */
export async function hostTable(request) {
  const name = recall("name");
  const personToken = isChallenge(request.guests ?? []) ? await registered(name) : "";
  const made = await withAccess((token) => call("Lobby/CreateTable", { ...request, name, personToken }, { token }));
  location.hash = seatLink(keep(made, { request }));
}

/** @param {string} code */
export async function joinTable(code) {
  // The token is kept first, so that a lost answer cannot cost the seat.
  if (recall("joining").code !== code) remember("joining", { code, token: secret() });
  const joined = await call("Lobby/JoinTable", { code, name: recall("name"), token: recall("joining").token });
  location.replace(seatLink(keep(joined, { code })));
}

/** @param {import("./saved.js").HeldSeat} held */
export function seatLink({ tableId, seat }) {
  return link(["table", tableId], { seat: seatAt(tableId, null)?.seat === seat ? null : seat });
}

/**
 * Makes a call that a guarded server allows only with its organiser's token, and asks for that if need be.
 * @template Value
 * @param {(token: string) => Promise<Value>} attempt
 */
export async function withAccess(attempt) {
  for (;;) {
    try {
      return await attempt(recall("accessToken"));
    } catch (error) {
      if (!failedWith(error, "unauthenticated")) throw error;
      const why = recall("accessToken") ? "The server does not know that token." : "Whoever runs it can give you one.";
      const token = await ask({ title: "This server needs a token", text: why, label: "Token", pattern: " *[!-~]+ *" });
      remember("accessToken", token?.trim() ?? "");
      if (token === null) throw error;
    }
  }
}

/** Returns who this browser is in the league, if the server knows. Several leagues may have had this address. */
export async function knownPerson() {
  for (const personToken of recall("personTokens")) {
    try {
      return { ...present((await call("Lobby/GetPerson", { personToken })).person), personToken };
    } catch (error) {
      if (!failedWith(error, "not_found", "unauthenticated")) throw error;
    }
  }
}

/** @param {string} name */
async function registered(name) {
  const known = await knownPerson();
  if (known) return known.personToken;
  const { personToken } = await withAccess((token) => call("Lobby/Register", { name }, { token }));
  remember("personTokens", [personToken, ...recall("personTokens")]);
  return personToken;
}

/**
 * @param {import("#proto/lobby").JoinTableResponse} response
 * @param {{request?: TableRequest, code?: string}} how
 */
function keep({ table, token }, how) {
  const { id, game, seat } = present(table);
  const held = { tableId: id, game, seat: present(seat), token, since: Date.now(), ...how };
  keepSeat(held);
  return held;
}

function secret() {
  return Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}
