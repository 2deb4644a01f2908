// The page's addresses.

/**
 * @typedef {object} Visit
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

const NOTING_MS = 300;
let noting = 0;

/**
 * Makes the address name what is on show, unless the reader has moved on. Browsers limit how often it may change.
 * @param {string} hash
 */
export function noteAddress(hash) {
  const before = location.hash;
  clearTimeout(noting);
  noting = setTimeout(() => location.hash === before && history.replaceState(null, "", hash), NOTING_MS);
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
