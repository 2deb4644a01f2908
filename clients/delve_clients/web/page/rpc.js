// Calls the gRPC services through the gateway, in the Connect protocol's JSON form.

import { CONNECTION_LOST, connectionReporter } from "./connection.js";
import { screenSignal } from "./navigation.js";
import { sleep } from "./sleep.js";

/**
 * @typedef {import("#proto/arena").ArenaCalls & import("#proto/lobby").LobbyCalls
 *   & import("#proto/league").LeagueCalls & import("#proto/organiser").OrganiserCalls} Calls
 * @typedef {{token?: string, signal?: AbortSignal}} CallOptions
 */

const PREFIX_BYTES = 5;
const END_OF_STREAM = 2;
const RETRY_MS = { first: 200, most: 1000 };
/** For a stream with heartbeats: when its silence is shown, and when it is given up. */
const SILENCE_MS = { shown: 750, most: 4000 };
/** @type {Partial<Record<keyof Calls, number>>} When to send a call again that is safe to repeat and has no answer. */
const TIMEOUTS_MS = {
  "Arena/Act": 30_000, // The server may hold it for a while, so that its timing tells no secret.
  "Arena/GetConfiguration": 3000,
  "Arena/GetTurn": 3000,
  "Arena/Resign": 3000,
  "Lobby/GetLobby": 3000,
  "Lobby/TakeBack": 3000,
};

/** Aborts the calls that are under way when the connection seems dead, so that they are made again. */
let underWay = new AbortController();

function giveUp() {
  underWay.abort(new DOMException("The connection seems dead.", "TimeoutError"));
  underWay = new AbortController();
}
addEventListener("offline", giveUp);

/** An error that the server returned for a call, or `unavailable` if it could not be reached. */
class CallError extends Error {
  /**
   * @param {string} code A gRPC status, in lower case.
   * @param {string} message
   */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/**
 * @param {unknown} error
 * @param {...string} codes
 */
export function failedWith(error, ...codes) {
  return error instanceof CallError && codes.includes(error.code);
}

/**
 * Makes a call, as often as it takes to reach the server. With no signal, it gives up when the screen is left.
 * @template {keyof Calls} Name
 * @param {Name} name
 * @param {Partial<Calls[Name][0]>} request
 * @param {CallOptions} [options]
 * @returns {Promise<Calls[Name][1]>}
 */
export function call(name, request, { token, signal = screenSignal() } = {}) {
  return retry(async () => {
    const timeout = TIMEOUTS_MS[name];
    const limits = [signal, underWay.signal, ...(timeout ? [AbortSignal.timeout(timeout)] : [])];
    const options = { token, signal: AbortSignal.any(limits) };
    const response = await post(name, "application/json", JSON.stringify(request), options);
    return orUnavailable(response.json(), options);
  }, signal);
}

/**
 * Sends a file, once, to a call that takes a stream. It goes on even if the screen is left.
 * @template {"League/Submit" | "Organiser/SubmitFor"} Name
 * @param {Name} name
 * @param {Record<string, string>} fields Those of the call's first message.
 * @param {File} file
 * @param {{token: string, onProgress: (share: number) => void}} options
 * @returns {Promise<Calls[Name][1]>}
 */
export async function upload(name, fields, file, { token, onProgress }) {
  const request = new XMLHttpRequest(); // `fetch` does not report progress.
  const query = new URLSearchParams({ ...fields, fileName: file.name, size: `${file.size}` });
  request.open("POST", `delve_arena.v1.${name}?${query}`);
  request.setRequestHeader("content-type", "application/octet-stream");
  request.setRequestHeader("authorization", `Bearer ${token}`);
  request.responseType = "json";
  request.upload.addEventListener("progress", ({ loaded, total }) => onProgress(loaded / total));
  await new Promise((resolve) => {
    request.addEventListener("loadend", resolve);
    request.send(file);
  });
  const { status, response } = request;
  if (status === 200 && response) return response;
  if (response?.message?.endsWith(".")) throw errorFrom(response);
  throw new CallError("unavailable", "The league has not confirmed the upload. Choose the file, and send it again.");
}

/**
 * Repeats an attempt while the server cannot be reached, and has the banner say so meanwhile.
 * @template Value
 * @param {(connection: ReturnType<typeof connectionReporter>) => Promise<Value>} attempt One that reads a stream
 *   clears the banner itself, at the first response.
 * @param {AbortSignal} signal
 */
export async function retry(attempt, signal) {
  const connection = connectionReporter();
  try {
    for (let wait = RETRY_MS.first; ; wait = Math.min(2 * wait, RETRY_MS.most)) {
      try {
        return await attempt(connection);
      } catch (error) {
        if (!(error instanceof CallError && error.code === "unavailable")) throw error;
        connection.fail(error.message);
        await sleep(wait, signal);
      }
    }
  } finally {
    connection.clear();
  }
}

/**
 * Reads a stream that has heartbeats, so that a connection that dies without an error is noticed.
 * @template {keyof Calls} Name
 * @param {Name} name
 * @param {Partial<Calls[Name][0]>} request
 * @param {{token?: string, signal: AbortSignal}} options
 * @param {ReturnType<typeof connectionReporter>} connection
 * @returns {AsyncGenerator<Calls[Name][1]>}
 */
export async function* monitoredStream(name, request, { token, signal }, connection) {
  // The second timer lets responses be read first that arrived while the page itself was busy.
  const showSoon = () => timers.push(setTimeout(() => connection.fail(CONNECTION_LOST), 50));
  let timers = [setTimeout(giveUp, SILENCE_MS.most)];
  try {
    for await (const response of stream(name, request, { token, signal: AbortSignal.any([signal, underWay.signal]) })) {
      timers.forEach(clearTimeout);
      connection.clear();
      yield response;
      timers = [setTimeout(showSoon, SILENCE_MS.shown), setTimeout(giveUp, SILENCE_MS.most)];
    }
  } finally {
    timers.forEach(clearTimeout);
  }
}

/**
 * Reads a stream once. It fails with `unavailable` if the connection is lost.
 * @template {keyof Calls} Name
 * @param {Name} name
 * @param {Partial<Calls[Name][0]>} request
 * @param {CallOptions} [options]
 * @returns {AsyncGenerator<Calls[Name][1]>}
 */
export async function* stream(name, request, options = {}) {
  const response = await post(name, "application/connect+json", envelope(request), options);
  const reader = required(response.body).getReader();
  let buffer = new Uint8Array();
  try {
    for (;;) {
      const { value } = await orUnavailable(reader.read(), options);
      if (!value) throw new CallError("unavailable", CONNECTION_LOST);
      buffer = concat(buffer, value);
      while (buffer.length >= PREFIX_BYTES) {
        const end = PREFIX_BYTES + new DataView(buffer.buffer, buffer.byteOffset).getUint32(1);
        if (buffer.length < end) break;
        const fields = JSON.parse(new TextDecoder().decode(buffer.subarray(PREFIX_BYTES, end)));
        if (buffer[0] === END_OF_STREAM) {
          if (fields.error) throw errorFrom(fields.error);
          return;
        }
        buffer = buffer.subarray(end);
        yield fields;
      }
    }
  } finally {
    reader.cancel().catch(() => {});
  }
}

/**
 * Returns a value that must be set although its type is optional, and throws if it is not.
 * @template Value
 * @param {Value | null | undefined} value
 */
export function required(value) {
  if (value === undefined || value === null) throw new Error("The server's answer lacks a part. Reload the page.");
  return value;
}

/**
 * @param {string} name
 * @param {string} type
 * @param {BodyInit} body
 * @param {CallOptions} options
 */
async function post(name, type, body, options) {
  const headers = { "content-type": type, ...(options.token && { authorization: `Bearer ${options.token}` }) };
  const request = fetch(`delve_arena.v1.${name}`, { method: "POST", headers, body, signal: options.signal });
  const response = await orUnavailable(request, options);
  if (response.ok) return response;
  const text = await orUnavailable(response.text(), options);
  if (response.headers.get("content-type") === "application/json") throw errorFrom(JSON.parse(text));
  throw new CallError("unavailable", response.status < 500 && text ? text : CONNECTION_LOST);
}

/**
 * The server's own messages are sentences. Any other comes from gRPC, and means nothing to a player.
 * @param {{code: string, message: string}} fields
 */
function errorFrom({ code, message }) {
  return new CallError(code, code === "unavailable" && !message.endsWith(".") ? CONNECTION_LOST : message);
}

/**
 * @template Value
 * @param {Promise<Value>} transfer
 * @param {CallOptions} options
 */
async function orUnavailable(transfer, { signal }) {
  try {
    return await transfer;
  } catch {
    if (signal?.aborted && signal.reason.name !== "TimeoutError") throw signal.reason;
    throw new CallError("unavailable", CONNECTION_LOST);
  }
}

/** @param {object} request */
function envelope(request) {
  const text = new TextEncoder().encode(JSON.stringify(request));
  const bytes = concat(new Uint8Array(PREFIX_BYTES), text);
  new DataView(bytes.buffer).setUint32(1, text.length);
  return bytes;
}

/**
 * @param {Uint8Array} first
 * @param {Uint8Array} second
 */
function concat(first, second) {
  const both = new Uint8Array(first.length + second.length);
  both.set(first);
  both.set(second, first.length);
  return both;
}
