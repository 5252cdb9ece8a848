// Goes through the pages in Chromium for browser.rs, and prints what it saw as JSON.

const puppeteer = require("puppeteer-core");

const text = (page, selector) => page.$eval(selector, (node) => node.textContent);
const follow = (page, action) => Promise.all([page.waitForNavigation(), action()]);

async function search(page, query) {
  await page.locator("input[name=q]").fill(query);
  await follow(page, () => page.keyboard.press("Enter"));
  await page.waitForSelector("h1 + p + .operations");
  return page.$$eval("main .operations a", (links) => links.map((link) => link.pathname.match(/(\w+)\.html$/)[1]));
}

/** Clicks a button of the form, and gives what then stands below it. */
async function press(page, button) {
  await Promise.all([page.waitForResponse((response) => response.request().method() === "POST"), page.click(button)]);
  await page.waitForSelector("#try:not([aria-busy]) #outcome > *");
  return text(page, "#outcome");
}

/** Opens the response's field `parent` within itself again and again, and gives the names on the last level. */
async function openTree(page) {
  let members = await page.$("li:has(> [data-status]) > details > .members");
  for (let level = 0; level < 12; level++) {
    const details = await members.$("::-p-xpath(./ul/li[b='parent']/details)");
    await (await details.$("summary")).click();
    members = await details.waitForSelector(":scope > .members", { visible: true });
  }
  return members.$$eval(":scope > ul > li > b", (names) => names.map((name) => name.textContent));
}

/** The pages on which anything scrolls sideways, with all their parts open. */
async function tooWide(page, addresses) {
  const wide = [];
  const isWide = () => {
    const scrolls = (node) => getComputedStyle(node).overflowX === "auto" || node === document.documentElement;
    for (const details of document.querySelectorAll("details:not(:has(> .onward))")) details.open = true;
    return [...document.querySelectorAll("*")].some((node) => scrolls(node) && node.scrollWidth > node.clientWidth);
  };
  await page.setViewport({ width: 320, height: 640 });
  if (await page.evaluate(isWide)) wide.push(page.url());
  for (const address of addresses) {
    await page.goto(address);
    if (await page.evaluate(isWide)) wide.push(address);
  }
  return wide;
}

/** What a server and a published site have in common. */
async function read(page, site, ...queries) {
  await page.goto(`${site}index.html`);
  const hits = [];
  for (const query of queries) hits.push(await search(page, query));
  await follow(page, () => page.click("main .operations a"));
  const deepest = await openTree(page);
  const others = ["index.html", "index.html?q=order", "tags/orders.html", "operations/cancelOrder.html", "404.html"];
  const addresses = others.map((path) => site + path);
  return { hits, deepest, wide: await tooWide(page, addresses), hit: await page.evaluate(() => "hit" in window) };
}

async function signInAndCall(page, site, password) {
  await page.authenticate({ username: "", password: "wrong" });
  await page.goto(`${site}operations/getOrder.html`);
  const refusal = await text(page, "main");
  await page.authenticate({ username: "", password });
  await follow(page, () => page.click("a.button"));
  const visitor = await text(page, ".visitor");

  await page.goto(`${site}operations/getOrder.html`);
  await page.type("#try input", "a");
  const answer = await press(page, "#try button");
  const shown = await text(page, "#outcome pre");

  await page.goto(`${site}operations/cancelOrder.html`);
  await page.type("#try input", "declined");
  await press(page, "#try button");
  await page.click(".question a");
  await page.locator("#try input").fill("approved");
  const question = await press(page, "#try button");
  const wide = await tooWide(page, []);
  const done = await press(page, ".question button");
  await page.reload();
  return { refusal, visitor, answer, shown, question, wide, done };
}

/** `other` is a site that frames an operation's page, and has a form that is sent to it. */
async function fromAnotherSite(page, site, password, other) {
  await page.authenticate({ username: "", password });
  await page.goto(`${site}sign-in`);
  await page.goto(other);
  const frames = page.frames().slice(1);
  const framed = await Promise.all(frames.map(async (frame) => (await frame.$("#try")) !== null));
  const [response] = await follow(page, () => page.click("button"));
  return { framed, status: response.status() };
}

/** What the buttons of the index put on the clipboard: the address, the header, and each host's settings. */
async function copyLines(page, site, password) {
  await page.authenticate({ username: "", password });
  await page.browserContext().overridePermissions(site, ["clipboard-read", "clipboard-sanitized-write"]);
  await page.goto(site);
  const copied = async (button) => {
    await button.click();
    await page.waitForFunction((pressed) => pressed.textContent === "Copied", {}, button);
    return page.evaluate(() => navigator.clipboard.readText());
  };
  const [address, header] = await page.$$(".endpoint button");
  const lines = { address: await copied(address), header: await copied(header), hosts: {} };
  for (const tab of await page.$$(".tabs label")) {
    await tab.click();
    const host = await tab.evaluate((label) => label.textContent);
    lines.hosts[host] = await copied(await page.$(".tabs :checked + label + div button"));
  }
  return lines;
}

async function main(task, site, ...rest) {
  const executablePath = process.env.CHROMIUM ?? "/usr/bin/chromium";
  const browser = await puppeteer.launch({ executablePath, args: ["--no-sandbox"] });
  try {
    const page = await browser.newPage();
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()));
    const seen = await { read, signInAndCall, fromAnotherSite, copyLines }[task](page, site, ...rest);
    console.log(JSON.stringify({ ...seen, faults }));
  } finally {
    await browser.close();
  }
}

main(...process.argv.slice(2));
