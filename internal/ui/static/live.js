// Keeps a view current. The server renders every view whole, so this only asks
// for the same address again and swaps in the parts marked data-live. It builds
// no markup of its own, and the page works without it.
"use strict";

const retryPause = 2000;
const typingPause = 150;
const connection = document.getElementById("connection");
let timer;
let inFlight;

function main() {
  return document.querySelector("main");
}

function schedule(pause) {
  clearTimeout(timer);
  if (pause > 0) timer = setTimeout(refresh, pause);
}

function tell(trouble) {
  if (connection.textContent !== trouble) connection.textContent = trouble;
  connection.hidden = trouble === "";
}

async function refresh() {
  // A tab in the background costs the cluster nothing. It catches up when it is shown.
  if (document.hidden && main().dataset.state !== "loading") return;
  inFlight?.abort();
  const request = new AbortController();
  inFlight = request;

  let response;
  let text;
  try {
    response = await fetch(location.href, { signal: request.signal });
    text = await response.text();
  } catch {
    if (request.signal.aborted) return;
    tell("berth ui does not answer, so this is what was last seen. Trying again.");
    schedule(retryPause);
    return;
  }

  const fresh = new DOMParser().parseFromString(text, "text/html").querySelector("main");
  if (!fresh) {
    // The guard has refused the address, as it does after a restart.
    tell(text);
    return;
  }
  if (response.status >= 500 && main().dataset.state === "shown") {
    // Old news is worth more than an error in its place.
    tell("This is what was last seen. berth keeps trying: " + fresh.querySelector("#error pre").textContent);
    schedule(retryPause);
    return;
  }
  tell("");
  show(fresh);
  schedule(Number(fresh.dataset.refresh));
}

function show(fresh) {
  if (fresh.dataset.state !== main().dataset.state) {
    swap(main(), fresh);
    return;
  }
  for (const part of fresh.querySelectorAll("[data-live]")) {
    const old = document.getElementById(part.id);
    if (old && !isSelected(old)) swap(old, part);
  }
}

// Someone who is copying a message keeps it until they are done.
function isSelected(element) {
  const selection = getSelection();
  return !selection.isCollapsed && element.contains(selection.anchorNode);
}

// swap keeps what the reader has opened, scrolled to and focused.
function swap(old, fresh) {
  for (const details of old.querySelectorAll("details[open]")) {
    fresh.querySelector("#" + CSS.escape(details.id))?.setAttribute("open", "");
  }
  if (old.isEqualNode(fresh)) return;

  const scrolled = [...old.querySelectorAll(".drawing")].map((drawing) => drawing.scrollLeft);
  const focused = old.contains(document.activeElement) ? identity(document.activeElement) : null;
  old.replaceWith(fresh);
  fresh.querySelectorAll(".drawing").forEach((drawing, i) => (drawing.scrollLeft = scrolled[i] ?? 0));
  if (focused) {
    [...fresh.querySelectorAll("a, summary")].find((each) => identity(each) === focused)?.focus({ preventScroll: true });
  }
}

function identity(element) {
  return element.getAttribute("href") ?? element.closest("details")?.id;
}

// A search changes the address as it is typed, so that the result can be linked to.
document.addEventListener("input", (event) => {
  const form = event.target.closest("form.search");
  if (!form) return;
  history.replaceState(null, "", "?" + new URLSearchParams(new FormData(form)));
  schedule(typingPause);
});

document.addEventListener("keydown", (event) => {
  const search = document.querySelector("input[type=search]");
  const modified = event.ctrlKey || event.metaKey || event.altKey;
  if (event.key !== "/" || modified || !search || event.target.matches("input, select")) return;
  event.preventDefault();
  search.focus();
});

document.addEventListener("visibilitychange", () => {
  if (Number(main().dataset.refresh) > 0 || !connection.hidden) refresh();
});

if (main().dataset.state === "loading") {
  refresh();
} else {
  schedule(Number(main().dataset.refresh));
}
