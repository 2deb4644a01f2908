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

const DEBOUNCE_MS = 300;
let debounce = 0;

/**
 * Replaces the URL's hash, unless the user navigates first. It is debounced, since browsers limit the rate.
 * @param {string} hash
 */
export function replaceAddress(hash) {
  const before = location.hash;
  clearTimeout(debounce);
  debounce = setTimeout(() => location.hash === before && history.replaceState(null, "", hash), DEBOUNCE_MS);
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
