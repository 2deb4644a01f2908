// Calls the gRPC services through the gateway, in the Connect protocol's JSON form.

/**
 * @typedef {import("#proto/arena").ArenaCalls & import("#proto/lobby").LobbyCalls
 *   & import("#proto/league").LeagueCalls} Calls
 * @typedef {{token?: string, signal?: AbortSignal}} CallOptions
 */

const PREFIX_BYTES = 5;
const END_OF_STREAM = 2;
const UNREACHABLE = "The server cannot be reached. Is `delve serve` running?";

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
 * @template {keyof Calls} Name
 * @param {Name} name
 * @param {Partial<Calls[Name][0]>} request
 * @param {CallOptions} [options]
 * @returns {Promise<Calls[Name][1]>}
 */
export async function call(name, request, options = {}) {
  const response = await post(name, "application/json", JSON.stringify(request), options);
  return orUnavailable(response.json(), options);
}

/**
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
      if (!value) throw new CallError("unavailable", UNREACHABLE);
      buffer = concat(buffer, value);
      while (buffer.length >= PREFIX_BYTES) {
        const end = PREFIX_BYTES + new DataView(buffer.buffer, buffer.byteOffset).getUint32(1);
        if (buffer.length < end) break;
        const fields = JSON.parse(new TextDecoder().decode(buffer.subarray(PREFIX_BYTES, end)));
        if (buffer[0] === END_OF_STREAM) {
          if (fields.error) throw new CallError(fields.error.code, fields.error.message);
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
  if (response.headers.get("content-type") !== "application/json") throw new CallError("unavailable", text);
  const { code, message } = JSON.parse(text);
  throw new CallError(code, code === "unavailable" && !message.endsWith(".") ? UNREACHABLE : message);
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
    signal?.throwIfAborted();
    throw new CallError("unavailable", UNREACHABLE);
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
