// The pages work without a script, but for the search of a site that is only files. This spares them page loads.

import { address, element, isLive, request } from "./site.js";

/** @param {Response} response */
const parsed = async (response) => new DOMParser().parseFromString(await response.text(), "text/html");

/** Puts the fields that a link leads to in its place. If that fails, the link stays. @param {HTMLAnchorElement} link */
async function openInPlace(link) {
  const page = await parsed(await request(link.href));
  const members = page.getElementById(link.hash.slice(1))?.querySelector(".members");
  if (members) link.replaceWith(members);
}

/** Shows what comes of the form below it. A reload then sends nothing again.
 * @param {HTMLFormElement} form @param {HTMLElement | null} button */
async function send(form, button) {
  const outcome = form.querySelector("#outcome");
  if (!outcome || form.ariaBusy) return;
  const body = new URLSearchParams([...new FormData(form, button)].map(([name, value]) => [name, String(value)]));
  form.ariaBusy = "true";
  outcome.replaceChildren(element("p", ["Waiting for the answer…"], { class: "faint" }));
  try {
    const response = await fetch(address(form.action), { method: "POST", body });
    if (response.ok) outcome.replaceChildren(...((await parsed(response)).getElementById("outcome")?.childNodes ?? []));
    else outcome.replaceChildren(element("p", [await response.text()], { class: "banner" }));
  } catch {
    const lost = "No answer came from the server. If this was a write, check whether it was made before you repeat it.";
    outcome.replaceChildren(element("p", [lost], { class: "banner" }));
  }
  form.ariaBusy = null;
  outcome.scrollIntoView({ block: "nearest" });
}

/** @param {Element} text @param {Element} button */
async function copy(text, button) {
  try {
    await navigator.clipboard.writeText(text.textContent ?? "");
    button.textContent = "Copied";
  } catch {
    // Only a page that came over HTTPS, or from this machine, may use the clipboard.
    getSelection()?.selectAllChildren(text);
    button.textContent = "Selected";
  }
  setTimeout(() => button.replaceChildren("Copy"), 1500);
}

for (const text of document.querySelectorAll(".copy pre")) {
  const button = element("button", ["Copy"], { type: "button" });
  button.addEventListener("click", () => copy(text, button));
  text.after(button);
}

// This event does not bubble, so it is caught on its way down.
document.addEventListener(
  "toggle",
  ({ target }) => {
    const link = target instanceof HTMLDetailsElement && target.open && target.querySelector(":scope > .onward");
    if (link instanceof HTMLAnchorElement) openInPlace(link);
  },
  true,
);

const [navigation, here] = [document.querySelector("nav"), document.querySelector("nav [aria-current]")];
if (navigation && here instanceof HTMLElement) navigation.scrollTop = here.offsetTop - navigation.clientHeight / 2;

const form = document.querySelector("form#try");
if (form instanceof HTMLFormElement) {
  const withdrawQuestion = () => form.querySelector(".question")?.remove();
  form.addEventListener("input", withdrawQuestion);
  form.addEventListener("click", (event) => {
    if (!(event.target instanceof Element && event.target.matches(".question a"))) return;
    event.preventDefault();
    withdrawQuestion();
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    send(form, event.submitter);
  });
}

const query = new URLSearchParams(location.search).get("q");
if (query?.trim() && !isLive) await (await import("./search.js")).showHits(query);

const { modelContext } = /** @type {{modelContext?: import("./tools.js").ModelContext}} */ (document);
if (modelContext) await (await import("./tools.js")).register(modelContext);
