// Searches where the site is only files, with the index and the ranking that a server has.

import { address, element, request } from "./site.js";

/** @typedef {{name: string, stem: string, method: string, path: string, summary: string,
 *   is_deprecated: boolean}} Listed */

const HITS_SHOWN = 20;

/** @returns {Promise<Listed[]>} */
export const operations = async () => (await request("operations.json")).json();

/** @param {string} words */
export async function search(words) {
  const query = words.trim();
  const [all, index, { hits }] = await Promise.all([
    operations(),
    request("search/index.json").then((response) => response.json()),
    import(address("search/rank.js").href),
  ]);
  /** @type {{entry: number}[]} */
  const ranked = hits(index, query);
  // The index knows an operation that a model has renamed by its former name.
  const found = [...all.filter(({ name }) => name === query), ...ranked.map(({ entry }) => all[entry])];
  return (query === "*" ? all : [...new Set(found)]).slice(0, HITS_SHOWN);
}

/** @param {string} query */
export async function showHits(query) {
  const main = document.querySelector("main");
  const note = element("p", ["Searching…"], { class: "faint", lang: "en" });
  main?.replaceChildren(element("h1", [`Search: ${query}`]), note);
  document.querySelector("input")?.setAttribute("value", query);
  try {
    const rows = (await search(query)).map(row);
    const browse = element("a", ["browse them all"], { href: "index.html" });
    if (rows.length) note.replaceChildren(`${rows.length} operation${rows.length > 1 ? "s" : ""}, best first.`);
    else note.replaceChildren("No operation matches. Try other words, or ", browse, ".");
    main?.append(element("ul", rows, { class: "operations" }));
  } catch {
    note.replaceChildren("The search index did not load. Reload the page to try again.");
  }
}

/** @param {Listed} listed */
function row({ name, stem, method, path, summary, is_deprecated }) {
  const badge = element("b", [method], { "data-method": method });
  const cells = [badge, element("span", [summary || name]), element("code", [path || name])];
  return element("li", [element("a", cells, { href: `${stem}.html`, class: is_deprecated ? "deprecated" : "" })]);
}
