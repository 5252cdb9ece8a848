// What the other scripts share.

/** Whether a server sends the pages, and not a host of files. */
export const isLive = "live" in document.body.dataset;

/** The address of a path below the site's base. `fetch` refuses one that holds the visitor's token.
 * @param {string} path */
export function address(path) {
  const url = new URL(path, import.meta.url);
  url.username = url.password = "";
  return url;
}

/** @param {string} path @param {RequestInit} [options] */
export async function request(path, options) {
  const response = await fetch(address(path), options);
  if (!response.ok) throw new Error(`${response.status} ${await response.text()}`);
  return response;
}

/** @param {string} tag @param {(Node | string)[]} children */
export function element(tag, children, attributes = {}) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}
