// Each view has an address, and Back returns to where the reader was in it.

import { withQuery } from "./api.js";

export function parameters() {
  return Object.fromEntries(new URLSearchParams(location.search));
}

/** The present address, with some parameters changed. Null removes one. */
export function here(changes) {
  return withQuery(location.pathname, { ...parameters(), ...changes });
}

export function go(address, { replace = false } = {}) {
  remember({ scroll: document.querySelector("main").scrollTop });
  dispatchEvent(new Event("leaving"));
  const isSame = address === location.pathname + location.search;
  history[replace || isSame ? "replaceState" : "pushState"]({}, "", address);
  dispatchEvent(new PopStateEvent("popstate"));
}

export function remember(values) {
  history.replaceState({ ...history.state, ...values }, "");
}

addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='/']");
  const isPlain = !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey);
  if (link && isPlain && !event.defaultPrevented) {
    event.preventDefault();
    go(link.getAttribute("href"));
  }
});
