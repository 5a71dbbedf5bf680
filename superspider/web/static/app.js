// Show the view that the address names.

import { get } from "./api.js";
import { Crawl, nameOf } from "./crawl.js";
import { byId, h, redraw } from "./dom.js";
import { go, parameters } from "./history.js";
import { Live } from "./live.js";
import { state } from "./parts.js";
import { drawSide } from "./side.js";
import { analysis, ask } from "./views/ask.js";
import { compare } from "./views/compare.js";
import { crawls } from "./views/crawls.js";
import { coverage, findings } from "./views/findings.js";
import { folders } from "./views/folders.js";
import { graph } from "./views/graph.js";
import { newCrawl } from "./views/new.js";
import { overview } from "./views/overview.js";
import { plan } from "./views/plan.js";
import { reports } from "./views/reports.js";
import { site } from "./views/site.js";
import { tab } from "./views/tab.js";
import { templates } from "./views/templates.js";
import { url } from "./views/url.js";
import { watches } from "./views/watches.js";

// A view returns {title, node}. With `update` it takes new parameters in place. With `refresh` or
// `follows` it keeps up with a running crawl: by itself, or by being drawn again.
const VIEWS = new Map(
  Object.entries({
    overview,
    plan,
    findings,
    compare,
    coverage,
    templates,
    folders,
    graph,
    analysis,
    ask,
    reports,
    tabs: tab,
    url,
  }),
);
const main = byId("main");
const live = new Live({ onChange: () => show({ anew: true }), onProgress: refresh });
let crawl = null;
let current = null;
let loading = new AbortController();

async function show({ anew = false } = {}) {
  if (!anew && current?.path === location.pathname && current.update) {
    return current.update(parameters());
  }
  loading.abort();
  loading = new AbortController();
  const { signal } = loading;
  const stays = current?.path === location.pathname;
  if (anew) dispatchEvent(new Event("leaving"));
  main.ariaBusy = "true";
  const view = await build(signal, anew).catch(failure);
  if (signal.aborted) return;
  current?.close?.();
  current = { ...view, path: location.pathname };
  main.ariaBusy = null;
  const scroll = anew ? main.scrollTop : (history.state?.scroll ?? 0);
  redraw(main, view.node);
  main.scrollTop = scroll;
  document.title = [view.title, crawl && nameOf(crawl.state), "Super Spider"]
    .filter(Boolean)
    .join(" · ");
  if (!stays && !byId("side").contains(document.activeElement)) main.focus({ preventScroll: true });
  view.shown?.();
}

async function build(signal, anew) {
  const [, section, id, name = "overview", detail] = location.pathname
    .replace(/\/$/, "")
    .split("/");
  if (!id || anew || crawl?.path !== `/crawls/${id}`) {
    const opened = id ? await new Crawl(id).load().catch(leaveCrawl) : null;
    signal.throwIfAborted();
    crawl = opened;
    live.follow(crawl);
  }
  drawSide(crawl);
  if (!section) return openNewest(signal);
  if (!id) return { new: newCrawl, crawls, watches, site }[section](signal);
  if (!VIEWS.has(name)) throw new Error("There is no such view.");
  return VIEWS.get(name)(crawl, parameters(), signal, detail);
}

function leaveCrawl(error) {
  crawl = null;
  live.follow(null);
  drawSide(null);
  throw error;
}

async function openNewest(signal) {
  const stored = await get("/crawls", {}, signal);
  const id = stored.named ?? stored.crawls.find(({ status }) => status !== "unreadable")?.id;
  go(id ? `/crawls/${id}` : stored.crawls.length ? "/crawls" : "/new", { replace: true });
}

function failure(error) {
  const retry = h("button", { type: "button", onclick: () => show({ anew: true }) }, "Try again");
  const away = h("a.button", { href: crawl?.path ?? "/crawls" }, crawl ? "Overview" : "All crawls");
  const node = h(
    "div.page",
    h("h1", "This cannot be shown"),
    state(error.message, null, retry, away),
  );
  return { title: "Error", node };
}

async function refresh() {
  if (main.ariaBusy) return;
  if (current?.follows) return show({ anew: true });
  const following = crawl;
  following.layout = await following.get("/layout");
  if (following !== crawl) return;
  drawSide(crawl);
  await current?.refresh?.();
}

function setTheme(theme) {
  document.documentElement.style.colorScheme = theme ?? "";
}

byId("theme").addEventListener("click", () => {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  localStorage.theme = (localStorage.theme ?? system) === "dark" ? "light" : "dark";
  setTheme(localStorage.theme);
});
document.querySelector(".skip").addEventListener("click", (event) => {
  event.preventDefault();
  main.focus();
});
addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("input, textarea, select");
  if (event.key === "/" && !isTyping && byId("search")) {
    event.preventDefault();
    byId("search").focus();
  }
});
addEventListener("popstate", () => show());
setTheme(localStorage.theme);
show();
