// The watches, their events, and the form for a new one.

import { post } from "../api.js";
import { h, redraw } from "../dom.js";
import { count, moment, number } from "../format.js";
import { action, card, formDialog, keptCurrent, page, state } from "../parts.js";

const TONES = {
  outage: "error",
  recovered: "ok",
  findings_resolved: "ok",
  findings_introduced: "warning",
  pages_removed: "warning",
  indexability_changed: "warning",
  robots_changed: "warning",
};
const SPANS = [
  ["week", 604800],
  ["day", 86400],
  ["hour", 3600],
  ["minute", 60],
  ["second", 1],
];

export async function watches(signal) {
  const list = h("div");
  let load;
  const none = card(
    null,
    state("No watch yet", "A watch crawls a site on a schedule, and records what changed."),
  );
  const draw = (found, again) => {
    load = again;
    redraw(list, found.length ? found.map((each) => watch(each, load)) : none);
  };
  const isBusy = (found) => found.some(({ running }) => running);
  const close = await keptCurrent("/watches", isBusy, draw, signal);
  const about = [
    "To keep the schedule, leave ",
    h("code", "superspider watch run --loop"),
    " running, or call ",
    h("code", "watch run --due"),
    " from cron.",
  ];
  const tools = h("button.primary", { type: "button", onclick: () => add(load) }, "Add a watch");
  return {
    title: "Watches",
    node: h("div.narrow", page("Watches", { about, tools }, list)),
    close,
  };
}

function watch(
  { name, url, every, runs, next_run, running, problem, undelivered, events, progress, last_runs },
  load,
) {
  const path = `/watches/${encodeURIComponent(name)}`;
  if (!url) return card(name, h("p.problem", problem));
  const order = (verb) => async () => {
    await post(`${path}/${verb}`);
    await load();
  };
  const remove = () =>
    formDialog(
      `Remove ${name}?`,
      "Remove",
      order("remove"),
      h(
        "p",
        running && "Its run is stopped. ",
        "Its events and feeds are deleted. Its crawls stay.",
      ),
    );
  const [unit, seconds] = SPANS.find(([, length]) => every % length === 0);
  const isDue = !next_run || new Date(next_run) < new Date();
  const about = [
    url,
    `every ${every === seconds ? unit : count(every / seconds, unit)}`,
    count(runs, "run"),
    isDue ? "due now" : `next due ${moment(next_run)}`,
  ];
  const feed = (format, label) =>
    h(
      "a.button",
      { href: `${location.origin}/api${path}/feed?format=${format}`, target: "_blank" },
      label,
    );
  const tools = h(
    "div.row.wraps",
    action(running ? "Stop" : "Run now", order(running ? "stop" : "run"), { id: `run-${name}` }),
    feed("atom", "Atom"),
    feed("json", "JSON"),
    h("button", { type: "button", onclick: remove }, "Remove"),
  );
  return card(
    null,
    h("div.heading", h("div", h("h2", name), h("p.quiet", about.join(" · "))), tools),
    running &&
      h(
        "p.notice.opportunity",
        progress
          ? `${progress.activity}: ${number(progress.crawled)} crawled, ${number(progress.queued)} queued`
          : "Starting",
      ),
    problem && h("p.problem", problem),
    undelivered > 0 &&
      h("p.problem", `The webhook has yet to accept ${count(undelivered, "event")}.`),
    runs ? timeline(events, last_runs) : h("p.quiet", "It has not run yet."),
  );
}

/** A run that raised no event shows too. */
function timeline(events, runs) {
  const quiet = runs
    .filter((run) => !run.events)
    .map(({ at, crawl_id, is_outage }) => {
      const summary = is_outage ? "The outage goes on" : "No change";
      return { id: `run-${at}`, summary, at, crawl_id, items: [], count: 0 };
    });
  return [...events, ...quiet].sort((a, b) => b.at.localeCompare(a.at)).map(eventOf);
}

function eventOf({ id, type, summary, at, items, count: total, crawl_id }) {
  const heading = [
    h(`span.dot.${TONES[type] ?? "info"}`),
    ` ${summary} `,
    h("span.quiet.small.whole", moment(at)),
  ];
  const rest = total > items.length && h("li", `and ${number(total - items.length)} more`);
  const link = crawl_id
    ? h("a", { href: `/crawls/${crawl_id}/compare` }, "Open that crawl")
    : "That crawl has been deleted.";
  return h(
    "details.event",
    { id },
    h("summary", heading),
    items.length > 0 &&
      h(
        "ul.evidence",
        items.map((item) => h("li", item)),
        rest,
      ),
    h("p", link),
  );
}

function add(load) {
  const field = (label, name, placeholder) =>
    h("label.field", label, h("input", { type: "text", name, placeholder, spellcheck: "false" }));
  const work = async (form) => {
    const given = [...new FormData(form)].filter(([, value]) => value.trim());
    await post("/watches", { url: "", ...Object.fromEntries(given) });
    await load();
  };
  const alone = h("input", { type: "checkbox", name: "no_external" });
  formDialog(
    "Add a watch",
    "Add",
    work,
    field("Site", "url", "example.com"),
    h("div.fields", field("Name", "name", "Its host"), field("Every", "every", "1d")),
    h("div.fields", field("Webhook", "webhook", "None"), field("Max URLs", "max_urls", "100000")),
    h("p", h("label.switch", alone, "Contact no host outside the site")),
    h("p.quiet.small", "It takes over the mutes of the site's last crawl."),
  );
}
