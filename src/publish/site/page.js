// Registers the site's tools with WebMCP, and searches where the site is only files. The pages need no other script.

/**
 * @typedef {{name: string, stem: string, method: string, path: string, summary: string}} Listed
 * @typedef {{name: string, description: string, inputSchema: object, annotations: {readOnlyHint: boolean}}} Definition
 * @typedef {Definition & {execute: (input: Record<string, unknown>) => Promise<unknown>}} Tool
 */

const PROTOCOL = "2026-07-28";
const isLive = "live" in document.body.dataset;

/** @param {string} path @param {RequestInit} [options] */
async function request(path, options) {
  const url = new URL(path, import.meta.url);
  url.username = url.password = "";
  const response = await fetch(url, options);
  if (!response.ok) throw new Error(`${response.status} ${await response.text()}`);
  return response;
}

/** @returns {Promise<Listed[]>} */
const operations = async () => (await request("operations.json")).json();

/** The operations that hold most of the words, and of those the shortest. @param {string} query */
async function search(query) {
  const words = (query.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).map((word) => word.replace(/(?<=...)s$/, ""));
  const hits = (await operations()).map((listed) => {
    const text = `${listed.name} ${listed.method} ${listed.path} ${listed.summary}`.toLowerCase();
    const weight = words.filter((word) => text.includes(word)).reduce((sum, word) => sum + word.length, 0);
    return { listed, weight, length: text.length };
  });
  hits.sort((a, b) => b.weight - a.weight || a.length - b.length);
  return hits.flatMap((hit) => (hit.weight ? [hit.listed] : [])).slice(0, 20);
}

/** @param {string} tag @param {(Node | string)[]} children */
function element(tag, children, attributes = {}) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

/** @param {string} query */
async function showHits(query) {
  const rows = (await search(query)).map(({ name, stem, method, path, summary }) => {
    const badge = element("b", [method], { "data-method": method });
    const cells = [badge, element("span", [summary || name]), element("code", [path || name])];
    return element("li", [element("a", cells, { href: `${stem}.html` })]);
  });
  const found = rows.length ? element("ul", rows, { class: "operations" }) : element("p", ["No operation matches."]);
  document.querySelector("main")?.replaceChildren(element("h1", [`Search: ${query}`]), found);
  document.querySelector("input")?.setAttribute("value", query);
}

/** @param {string} method @param {{name?: string, [key: string]: unknown}} params @returns {Promise<any>} */
async function mcp(method, params) {
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": PROTOCOL,
    "io.modelcontextprotocol/clientCapabilities": { elicitation: { form: {} } },
  };
  const headers = {
    "Content-Type": "application/json",
    Accept: "application/json, text/event-stream",
    "MCP-Protocol-Version": PROTOCOL,
    "Mcp-Method": method,
    ...(params.name && { "Mcp-Name": params.name }),
  };
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method, params: { ...params, _meta } });
  const { result, error } = await (await request("mcp", { method: "POST", headers, body })).json();
  if (error) throw new Error(error.message);
  if (result.resultType !== "input_required") return result;
  const action = confirm(result.inputRequests.confirm.params.message) ? "accept" : "decline";
  return mcp(method, { ...params, requestState: result.requestState, inputResponses: { confirm: { action } } });
}

/** A tool that only reads pages. @param {string} name @param {string} key @param {string} description
 * @param {(text: string) => Promise<string>} answer @returns {Tool} */
const pageTool = (name, key, description, answer) => ({
  name,
  description,
  inputSchema: { type: "object", properties: { [key]: { type: "string" } }, required: [key] },
  annotations: { readOnlyHint: true },
  execute: async (input) => ({ content: [{ type: "text", text: await answer(String(input?.[key] ?? "")) }] }),
});

/** The server's tools where this visitor may use them, and in any case a search and a describe. */
async function tools() {
  /** @type {Definition[]} */
  const listed = isLive ? (await mcp("tools/list", {}).catch(() => ({ tools: [] }))).tools : [];
  /** @type {Tool[]} */
  const served = listed.map((tool) => ({
    ...tool,
    execute: (input) => mcp("tools/call", { name: tool.name, arguments: input }),
  }));
  const own = [
    pageTool("search_operations", "query", "Find API operations by what they do.", async (query) => {
      if (isLive) return (await request(`index.md?${new URLSearchParams({ q: query })}`)).text();
      const lines = (await search(query)).map((hit) => `${hit.name}  ${hit.method} ${hit.path}  ${hit.summary}`);
      return lines.join("\n") || "No operation matches.";
    }),
    pageTool("describe_operation", "operation", "Returns an operation's arguments and response.", async (name) => {
      const found = (await operations()).find((one) => one.name === name);
      return found ? (await request(`${found.stem}.md`)).text() : `There is no operation ${name}. Search for one.`;
    }),
  ];
  return [...served, ...own.filter(({ name }) => served.every((tool) => tool.name !== name))];
}

const query = new URLSearchParams(location.search).get("q");
if (query && !isLive) await showHits(query);

const context = /** @type {{modelContext?: {registerTool(tool: object): Promise<void>}}} */ (document).modelContext;
for (const tool of context ? await tools() : []) {
  const { readOnlyHint } = tool.annotations;
  const annotations = { readOnlyHint, consequentialHint: !readOnlyHint, untrustedContentHint: true };
  await context?.registerTool({ ...tool, annotations });
}
