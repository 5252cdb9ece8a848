// Recognises a query that names one operation outright, as in exact.rs.

/** How surely the text names the entry: 0 if it does not, and otherwise at least 1.
 * @param {import("./index.js").Entry} entry @param {string} text */
export function closeness({ name, route }, text) {
  const query = text.trim().replace(/^[`"']+|[`"']+$/g, "");
  const [, method, path] = /^(\S*)\s+(.*)$/s.exec(query) ?? [];
  if (method !== undefined) return routeCloseness(route, method, path);
  if (query.startsWith("/")) return routeCloseness(route, undefined, query);
  return query && loose(name) === loose(query) ? 1 + Number(name === query) : 0;
}

/** @param {string} text */
const lower = (text) => text.replace(/[A-Z]/g, (capital) => capital.toLowerCase());

/** @param {string} name */
const loose = (name) => lower(name).replace(/[^\p{Alphabetic}\p{N}]/gu, "_");

/** @param {string} path */
const segments = (path) => path.split("?")[0].split("/").filter(Boolean);

/** @param {string} route @param {string | undefined} method @param {string} path */
function routeCloseness(route, method, path) {
  const [, ownMethod, template] = /^([^ ]*) (.*)$/s.exec(route) ?? [];
  if (!path.startsWith("/") || lower(method ?? ownMethod) !== lower(ownMethod)) return 0;
  const given = segments(path);
  if (given.length !== segments(template).length) return 0;
  let total = template === path ? 2 : 1;
  for (const [position, expected] of segments(template).entries()) {
    const segment = given[position];
    const [, before, after] = /^([^{]*)\{.*\}([^}]*)$/s.exec(expected) ?? [];
    if (lower(segment) === lower(expected)) total += 1;
    else if (before === undefined || !segment.startsWith(before) || !segment.endsWith(after)) return 0;
  }
  return total;
}
