// Registers the site's tools with WebMCP.

import { operations, search } from "./search.js";
import { isLive, request } from "./site.js";

/**
 * @typedef {{name: string, description: string, inputSchema: object, annotations: {readOnlyHint: boolean}}} Definition
 * @typedef {Definition & {execute: (input: Record<string, unknown>) => Promise<unknown>}} Tool
 * @typedef {{registerTool(tool: object): Promise<void>}} ModelContext
 */

const PROTOCOL = "2026-07-28";

/** @param {ModelContext} context */
export async function register(context) {
  for (const tool of await tools()) {
    const { readOnlyHint } = tool.annotations;
    const annotations = { readOnlyHint, consequentialHint: !readOnlyHint, untrustedContentHint: true };
    await context.registerTool({ ...tool, annotations });
  }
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
