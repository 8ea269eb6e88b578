// Keeps the page current, and adds the keys and the copy buttons. The server renders every page,
// so this only fetches the present address again and patches the differences in.
"use strict";

const root = document.documentElement;
root.classList.add("scripted");

// patch makes a node equal to another, and keeps the focus, the selection and what is being typed.
function patch(have, want) {
  if (have.nodeName !== want.nodeName || have.id !== want.id) {
    have.replaceWith(want);
  } else if (have.nodeType !== Node.ELEMENT_NODE) {
    if (have.nodeValue !== want.nodeValue) have.nodeValue = want.nodeValue;
  } else if (have === document.activeElement && have.matches("input, select, [data-copy]")) {
    // It is in use.
  } else if (!have.isEqualNode(want)) {
    for (const name of have.getAttributeNames()) {
      if (!want.hasAttribute(name)) have.removeAttribute(name);
    }
    for (const { name, value } of want.attributes) {
      if (have.getAttribute(name) !== value) have.setAttribute(name, value);
    }
    const old = [...have.childNodes], next = [...want.childNodes], { value } = want;
    next.forEach((child, i) => (old[i] ? patch(old[i], child) : have.append(child)));
    old.slice(next.length).forEach((child) => child.remove());
    // A menu remembers its choice by position, and new options may have moved it.
    if (have.matches("select")) have.value = value;
  }
}

// One fetch runs at a time. Changes that come meanwhile get one more.
let fetching = false, outdated = false;
async function refresh() {
  outdated = true;
  if (fetching) return;
  fetching = true;
  try {
    while (outdated) {
      outdated = false;
      const address = location.href;
      const page = new DOMParser().parseFromString(await (await fetch(address)).text(), "text/html");
      if (address !== location.href) continue;
      document.title = page.title;
      patch(document.body, page.body);
    }
  } catch {
    // The event source notices a server that has gone, and calls again when it is back.
  } finally {
    fetching = false;
  }
}

// A browser has only six connections to one host, so a hidden tab gives its own up.
let events;
function listen() {
  events?.close();
  if (document.hidden) return;
  events = new EventSource("/events");
  events.onopen = () => root.classList.remove("stopped");
  events.onerror = () => root.classList.add("stopped");
  events.onmessage = refresh;
}
document.addEventListener("visibilitychange", listen);
addEventListener("pageshow", listen);
addEventListener("pagehide", () => events?.close());

// A live form is applied as it is filled in, and its values stay in the address.
function apply(event) {
  const form = event.target.closest("form[data-live]");
  if (!form) return;
  event.preventDefault();
  const query = new URLSearchParams([...new FormData(form)].filter(([, value]) => value)).toString();
  history.replaceState(null, "", query ? "?" + query : location.pathname);
  refresh();
}
document.addEventListener("input", apply);
document.addEventListener("submit", apply);

document.addEventListener("click", async ({ target }) => {
  if (!target.matches("[data-copy]")) return;
  const command = target.previousElementSibling;
  try {
    await navigator.clipboard.writeText(command.textContent);
    target.textContent = "Copied";
  } catch {
    getSelection().selectAllChildren(command);
    target.textContent = "Selected";
  }
  setTimeout(() => (target.textContent = "Copy"), 2000);
});

// "/" goes to the search. From there the arrow keys go through the names.
document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const stops = [...document.querySelectorAll("#search, main a.name")];
  const at = stops.indexOf(event.target), by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  let next;
  if (event.key === "/" && !event.target.matches("input, select")) next = stops[0];
  else if (by && at >= 0) next = stops[at + by];
  if (next) {
    event.preventDefault();
    next.focus();
  }
});
