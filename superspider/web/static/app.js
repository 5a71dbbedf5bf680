// Show the view that the address names.

import { get } from "./api.js";
import { Crawl, nameOf } from "./crawl.js";
import { byId, h, redraw } from "./dom.js";
import { go, here, parameters } from "./history.js";
import { Live } from "./live.js";
import { isNarrowed, partForApi, WHOLE } from "./part.js";
import { state } from "./parts.js";
import { drawSide } from "./side.js";
import { analysis, ask } from "./views/ask.js";
import { clientReport } from "./views/client_report.js";
import { compare } from "./views/compare.js";
import { crawls } from "./views/crawls.js";
import { coverage, findings } from "./views/findings.js";
import { folders } from "./views/folders.js";
import { graph } from "./views/graph.js";
import { linkSuggestions } from "./views/link_suggestions.js";
import { logs } from "./views/logs.js";
import { migration } from "./views/migration.js";
import { newCrawl } from "./views/new.js";
import { overview } from "./views/overview.js";
import { plan } from "./views/plan.js";
import { reports } from "./views/reports.js";
import { settings } from "./views/settings.js";
import { site } from "./views/site.js";
import { sql } from "./views/sql.js";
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
    migration,
    logs,
    coverage,
    templates,
    folders,
    graph,
    analysis,
    ask,
    reports,
    sql,
    settings,
    "link-suggestions": linkSuggestions,
    "client-report": clientReport,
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
    drawSide(crawl);
    await current.update(parameters());
    return countInPart();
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
  countInPart();
}

/** The marks beside the tabs. They come last, as counting in a large crawl takes a while. */
async function countInPart() {
  const [counted, wanted] = [crawl, JSON.stringify(partForApi())];
  if (!counted || (counted.countedIn ?? "{}") === wanted) return;
  const layout = await counted.getPart("/layout").catch(() => null);
  if (!layout || counted !== crawl || wanted !== JSON.stringify(partForApi())) return;
  Object.assign(crawl, { layout, countedIn: wanted });
  drawSide(crawl);
}

async function build(signal, anew) {
  const [, section, id, name = "overview", detail] = location.pathname
    .replace(/\/$/, "")
    .split("/");
  // While another crawl loads, this one's status and links would pass for that one's.
  if (crawl?.path !== `/crawls/${id}`) leaveCrawl();
  if (id && (anew || !crawl)) {
    const opened = await new Crawl(id).load().catch((error) => {
      if (!signal.aborted) leaveCrawl();
      throw error;
    });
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

function leaveCrawl() {
  crawl = null;
  live.follow(null);
  drawSide(null);
}

async function openNewest(signal) {
  const stored = await get("/crawls", {}, signal);
  const id = stored.named ?? stored.crawls.find(({ status }) => status !== "unreadable")?.id;
  go(id ? `/crawls/${id}` : stored.crawls.length ? "/crawls" : "/new", { replace: true });
}

function failure(error) {
  const retry = h("button", { type: "button", onclick: () => show({ anew: true }) }, "Try again");
  const away = isNarrowed()
    ? h("a.button", { href: here(WHOLE) }, "Show the whole site")
    : h("a.button", { href: crawl?.path ?? "/crawls" }, crawl ? "Overview" : "All crawls");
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
  following.layout = await following.getPart("/layout");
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
byId("menu").addEventListener("click", ({ currentTarget: button }) => {
  button.ariaExpanded = document.body.classList.toggle("menu-open");
});
addEventListener("popstate", () => {
  byId("menu").ariaExpanded = document.body.classList.toggle("menu-open", false);
  show();
});
addEventListener("changed", () => show({ anew: true }));
setTheme(localStorage.theme);
show();
