// The official TypeScript client: client.mjs PACKAGES modern|legacy COMMAND...
import { createRequire } from "node:module";

const [packages, generation, command, ...args] = process.argv.slice(2);
const require = createRequire(`${packages}/`);
const { Client } = require("@modelcontextprotocol/client");
const { StdioClientTransport } = require("@modelcontextprotocol/client/stdio");

const options = generation === "modern" ? { versionNegotiation: { mode: { pin: "2026-07-28" } } } : {};
const client = new Client({ name: "test", version: "1" }, { ...options, capabilities: { elicitation: { form: {} } } });
client.setRequestHandler("elicitation/create", () => ({ action: "accept", content: {} }));
await client.connect(new StdioClientTransport({ command, args, env: process.env }));
const { tools } = await client.listTools();
const result = await client.callTool({ name: "orders_create", arguments: { sku: "a" } });
console.log(JSON.stringify([client.getNegotiatedProtocolVersion(), tools.length, result.content[0].text]));
await client.close();
