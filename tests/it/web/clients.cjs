// Drives other people's clients for outside.rs, and prints what they saw as JSON.

async function linkset(url) {
  const links = require("@drupal/linkset").parse(await (await fetch(url)).text());
  const targets = (relation) => [relation, [...links.linksTo(relation)].map((link) => link.href)];
  return Object.fromEntries(["item", "service-desc"].map(targets));
}

async function confirm(url, generation) {
  const { Client, StreamableHTTPClientTransport } = require("@modelcontextprotocol/client");
  const options = generation === "modern" ? { versionNegotiation: { mode: { pin: "2026-07-28" } } } : {};
  const client = new Client({ name: "test", version: "1" }, { capabilities: { elicitation: {} }, ...options });
  let question;
  client.setRequestHandler("elicitation/create", (request) => {
    question = request.params.message;
    return { action: "accept", content: {} };
  });
  await client.connect(new StreamableHTTPClientTransport(new URL(url)));
  const result = await client.callTool({ name: "cancelOrder", arguments: { id: "a" } });
  await client.close();
  return { question, text: result.content[0].text };
}

async function connect(url, header) {
  const { Client, StreamableHTTPClientTransport } = require("@modelcontextprotocol/client");
  const client = new Client({ name: "test", version: "1" });
  const headers = Object.fromEntries([header.split(": ")]);
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }));
  const result = await client.callTool({ name: "getOrder", arguments: { id: "a" } });
  await client.close();
  return { text: result.content[0].text };
}

async function browse(site, password) {
  const browser = await require("puppeteer-core").launch({
    executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium",
    args: ["--no-sandbox", "--enable-features=WebMCP"],
  });
  try {
    const page = await browser.newPage();
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    page.on(
      "request",
      (request) => /^data:/.test(request.url()) || request.url().startsWith(site) || faults.push(request.url()),
    );
    page.on("dialog", (dialog) => dialog.accept());
    await page.authenticate({ username: "", password });

    await page.goto(`${site}index.html`);
    await page.type("input[name=q]", "get an order");
    await Promise.all([page.waitForNavigation(), page.keyboard.press("Enter")]);
    await page.waitForSelector("h1 + p + .operations");
    await Promise.all([page.waitForNavigation(), page.click(".operations a")]);
    await page.waitForFunction(async () =>
      (await document.modelContext.getTools()).some((tool) => tool.name === "describe_operation"),
    );
    const seen = await page.evaluate(async () => {
      const inputs = {
        search_operations: { query: "cancel" },
        describe_operation: { operation: "getOrder" },
        cancelOrder: { id: "a" },
      };
      const results = {};
      for (const tool of (await document.modelContext.getTools()).filter(({ name }) => name in inputs)) {
        results[tool.name] = await document.modelContext.executeTool(tool, inputs[tool.name]);
      }
      return { results, page: document.querySelector("main").textContent, hit: "hit" in window };
    });
    return { ...seen, faults };
  } finally {
    await browser.close();
  }
}

const [task, ...rest] = process.argv.slice(2);
({ linkset, confirm, connect, browse })[task](...rest).then((seen) => console.log(JSON.stringify(seen)));
