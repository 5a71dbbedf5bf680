// The watches, their events, and the form for a new one.

import { get, post } from "../api.js";
import { h, put, redraw } from "../dom.js";
import { count, moment, number } from "../format.js";
import { action, card, dialog, page, state, toast } from "../parts.js";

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
  let timer;
  let drawn;
  const load = async () => {
    clearTimeout(timer);
    const found = await get("/watches", {}, signal);
    const none = card(
      null,
      state("No watch yet", "A watch crawls a site on a schedule, and records what changed."),
    );
    if (drawn !== JSON.stringify(found))
      redraw(list, found.length ? found.map((each) => watch(each, load)) : none);
    drawn = JSON.stringify(found);
    const again = () => load().catch((error) => signal.aborted || toast(error.message));
    timer = setTimeout(again, found.some(({ running }) => running) ? 1000 : 10_000);
  };
  await load();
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
    close: () => clearTimeout(timer),
  };
}

function watch({ name, url, every, runs, next_run, running, problem, undelivered, events }, load) {
  const path = `/watches/${encodeURIComponent(name)}`;
  if (!url) return card(name, h("p.problem", problem));
  const order = (verb) => async () => {
    await post(`${path}/${verb}`);
    await load();
  };
  const remove = () => {
    const yes = action("Remove", () => order("remove")().finally(() => asking.close()), {
      class: "primary",
    });
    const no = h(
      "button",
      { type: "button", autofocus: true, onclick: () => asking.close() },
      "Cancel",
    );
    const asking = dialog(
      `Remove ${name}?`,
      h("p", "Its events and feeds are deleted. Its crawls stay."),
      h("div.row", yes, no),
    );
  };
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
    "div.row",
    action(running ? "Running…" : "Run now", order("run"), { id: `run-${name}` }),
    feed("atom", "Atom"),
    feed("json", "JSON"),
    h("button", { type: "button", onclick: remove }, "Remove"),
  );
  return card(
    null,
    h("div.heading", h("div", h("h2", name), h("p.quiet", about.join(" · "))), tools),
    problem && h("p.problem", problem),
    undelivered > 0 &&
      h("p.problem", `The webhook has yet to accept ${count(undelivered, "event")}.`),
    events.length ? events.map(eventOf) : h("p.quiet", "It has not run yet."),
  );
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
  const problem = h("p.problem", { role: "alert" });
  const onsubmit = async (event) => {
    event.preventDefault();
    const given = [...new FormData(event.target)].filter(([, value]) => value.trim());
    try {
      await post("/watches", { url: "", ...Object.fromEntries(given) });
      element.close();
      await load();
    } catch (error) {
      put(problem, error.message);
    }
  };
  const form = h(
    "form",
    { onsubmit },
    field("Site", "url", "example.com"),
    h("div.fields", field("Name", "name", "Its host"), field("Every", "every", "1d")),
    h("div.fields", field("Webhook", "webhook", "None"), field("Max URLs", "max_urls", "100000")),
    h(
      "p",
      h(
        "label.switch",
        h("input", { type: "checkbox", name: "no_external" }),
        "Contact no host outside the site",
      ),
    ),
    problem,
    h(
      "div.row",
      h("button.primary", "Add"),
      h("button", { type: "button", onclick: () => element.close() }, "Cancel"),
    ),
  );
  const element = dialog("Add a watch", form);
}
