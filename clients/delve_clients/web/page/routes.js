// Builds and parses the URL's hash, which names the screen.

/**
 * @typedef {object} ScreenContext
 * @property {string[]} parts The path, after the screen's own name.
 * @property {URLSearchParams} query
 * @property {AbortSignal} signal Aborts when the screen is left.
 * @property {import("#proto/lobby").GetLobbyResponse} lobby
 */

/**
 * @param {(string | number)[]} parts
 * @param {Record<string, string | number | null | undefined>} [query]
 */
export function link(parts, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value !== null && value !== undefined);
  const search = new URLSearchParams(given.map(([key, value]) => [key, `${value}`])).toString();
  return `#/${parts.map(encodeURIComponent).join("/")}${search && `?${search}`}`;
}

/** @param {string} hash */
export const absolute = (hash) => new URL(hash, location.href).href;

export function currentRoute() {
  const [path, search] = location.hash.replace(/^#\/?/, "").split("?");
  const [name, ...parts] = path.split("/").map(decoded);
  return { name, parts, query: new URLSearchParams(search) };
}

/** Browsers allow a page to change its address about ten times a second. */
const ADDRESS_INTERVAL_MS = 110;
let replacedAt = -Infinity;
let replacing = 0;

/**
 * Replaces the URL's hash as soon as the browser allows, unless the user navigates first.
 * @param {string} hash
 */
export function replaceAddress(hash) {
  const before = location.hash;
  function replace() {
    if (location.hash !== before || hash === before) return;
    history.replaceState(history.state, "", hash);
    replacedAt = performance.now();
  }
  clearTimeout(replacing);
  const wait = replacedAt + ADDRESS_INTERVAL_MS - performance.now();
  if (wait > 0) replacing = setTimeout(replace, wait);
  else replace();
}

/**
 * Shows the screen at this address in place of the present one, afresh even if that is the same.
 * @param {string} hash
 */
export function replaceScreen(hash = location.hash) {
  history.replaceState(history.state, "", hash);
  dispatchEvent(new HashChangeEvent("hashchange"));
}

/** @param {string} text */
export function setTitle(text) {
  document.title = text ? `${text} · Delve Arena` : "Delve Arena";
}

/** @param {string} part */
function decoded(part) {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}
