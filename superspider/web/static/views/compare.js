// A crawl beside an earlier one, under the trends of its site.

import { crawlAgain } from "../actions.js";
import { download, get, withQuery } from "../api.js";
import { GOING, nameOf } from "../crawl.js";
import { h } from "../dom.js";
import { capitalised, count, moment, number, severityBadge, shown } from "../format.js";
import { go, here } from "../history.js";
import { chip } from "../part.js";
import { action, card, diffView, page, state, table } from "../parts.js";
import { trends } from "./trends.js";

const A_PAGE = 100;
const ALWAYS = ["introduced", "resolved", "changed", "not_rechecked"];
const MEANINGS = {
  introduced: "They were not there before.",
  resolved: "The rule ran and passed, or the broken target works or is no longer linked.",
  changed: "Still there, with other evidence.",
  not_rechecked: "This crawl could not judge them, so they may still stand.",
  newly_measured: "The earlier crawl could not judge them, so they may be old.",
  by_settings: "They come or go only because thresholds or rules differ.",
  urls_newly_seen: "The earlier crawl did not see the whole site, so they may be old.",
  urls_not_rechecked: "This crawl did not fetch them, which does not show that they are gone.",
};

export async function compare(crawl, given, signal) {
  const stored = (await get("/crawls", {}, signal)).crawls.filter(
    ({ status, figures }) => figures && !GOING.has(status),
  );
  const own = crawl.state;
  const runs = stored.filter((run) => isOfOneSite(run, own));
  const others = stored.filter(({ id }) => id !== own.id);
  const old =
    given.old ??
    own.baseline_id ??
    runs.find((run) => run.started_at < own.started_at && run.status === "finished")?.id;
  const tools = others.length > 0 && chooser(others, runs, old, given.map_host);
  const show = (...content) => ({
    title: "Changes",
    node: page("Changes", { tools }, trends(runs, own.id), content),
  });
  if (crawl.isGoing) return show(card(null, state("A crawl can be compared once it has ended")));
  if (!old) {
    const advice = "Crawl it again after a release, or choose another crawl above.";
    return show(
      card(
        null,
        state(
          "There is no earlier crawl of this site",
          advice,
          action("Crawl again", () => crawlAgain(crawl)),
        ),
      ),
    );
  }
  const other = stored.find(({ id }) => id === old);
  if (other?.started_at > own.started_at && !given.backwards) {
    const forwards = h(
      "a.button.primary",
      { href: withQuery(`/crawls/${old}/compare`, { old: own.id }) },
      "Show what changed since this crawl",
    );
    const backwards = h("a.button", { href: here({ backwards: true }) }, "Compare backwards");
    const advice = `It is of ${moment(other.started_at)}, so a fix would read as a new fault.`;
    return show(card(null, state("That crawl is the later one", advice, forwards, backwards)));
  }
  const path = `/compare/${encodeURIComponent(old)}`;
  const ask = (more, values) =>
    crawl.get(path + more, { map_host: given.map_host, ...values }, signal);
  const save = (more, values) =>
    download(crawl.path + path + more, { map_host: given.map_host, ...values });
  try {
    const summary = await ask("");
    const kinds = Object.keys(summary.labels).filter(
      (kind) => summary.counts[kind] || ALWAYS.includes(kind),
    );
    const kind = kinds.includes(given.kind)
      ? given.kind
      : (kinds.find((each) => summary.counts[each]) ?? kinds[0]);
    const links = kinds.map((each) => {
      const href = here({ kind: each, code: null, offset: null, url: null });
      return h(
        "a",
        { href, id: `kind-${each}`, "aria-current": each === kind && "true" },
        summary.labels[each],
        h("span.number", number(summary.counts[each])),
      );
    });
    const report = [
      action("Client report with these changes", () => save("/report")),
      crawl.layout.prints && action("The same as a PDF", () => save("/report", { format: "pdf" })),
    ];
    const detail = given.url
      ? await diff(crawl, given, ask)
      : await rows({ crawl, given, summary, kind, ask, save });
    return show(
      given.backwards &&
        h("p.notice.warning", "This runs backwards: from the later crawl to the earlier one."),
      setup(summary),
      h(
        "div.changes",
        h("div", card(null, h("nav.filters", { "aria-label": "Kinds of change" }, links)), report),
        detail,
      ),
    );
  } catch (error) {
    signal.throwIfAborted();
    const hosts = error.forTerminal?.match(/--map-host (\S+=\S+)$/)?.[1];
    const remedy =
      hosts && h("a.button.primary", { href: here({ map_host: hosts }) }, "Take them for one site");
    return show(
      card(
        null,
        state(hosts ? error.message.split(" To compare")[0] : error.message, null, remedy),
      ),
    );
  }
}

/** Lists of two sites may have one name. */
function isOfOneSite(run, own) {
  const sharesHost = run.mode !== "list" || run.hosts.some((host) => own.hosts.includes(host));
  return run.target === own.target && run.mode === own.mode && sharesHost;
}

function chooser(others, runs, old, hosts) {
  const option = (run) =>
    h(
      "option",
      { value: run.id, selected: run.id === old },
      `${moment(run.started_at)}, ${nameOf(run)}`,
    );
  const groups = {
    "This site": others.filter((run) => runs.includes(run)),
    "Other sites": others.filter((run) => !runs.includes(run)),
  };
  const onchange = ({ target }) => go(`${location.pathname}?old=${target.value}`);
  const select = h(
    "select",
    { id: "old", onchange },
    !old && h("option", { value: "" }, "Choose a crawl"),
    Object.entries(groups).map(
      ([label, members]) => members.length > 0 && h("optgroup", { label }, members.map(option)),
    ),
  );
  return h(
    "div.row",
    hosts && chip(hosts, here({ map_host: null })),
    h("label.row.whole", "Compared with", select),
  );
}

function setup({ setup: differences }) {
  if (!differences.length) return null;
  const value = (each) =>
    each === null || each.length === 0 ? "none" : JSON.stringify(each).slice(0, 120);
  const items = differences.map(({ name, before, after }) =>
    h("li", `${name}: ${value(before)} → ${value(after)}`),
  );
  return h(
    "details.notice.warning",
    { open: items.length < 4 },
    h("summary", `${count(items.length, "change")} of the audit, not of the site`),
    h("ul", items),
  );
}

async function rows({ crawl, given, summary, kind, ask, save }) {
  const rules = summary.rules[kind];
  const rule = rules?.find(({ code }) => code === given.code);
  const total = rule?.urls ?? summary.counts[kind];
  const offset = Math.max(Number.parseInt(given.offset, 10) || 0, 0);
  const isList = rule || !rules;
  const turn = (label, to) => h("a.button", { href: here({ offset: to }), id: label }, label);
  const heading = h(
    "div.heading",
    h(
      "div",
      h("h2", summary.labels[kind], rule && ` / ${rule.title}`),
      h("p.quiet", MEANINGS[kind]),
    ),
    h(
      "div.row",
      isList && offset > 0 && turn("Previous", Math.max(offset - A_PAGE, 0)),
      isList && offset + A_PAGE < total && turn("Next", offset + A_PAGE),
      total > 0 &&
        action("CSV", () => save("/export", { kind, code: rule?.code }), {
          "aria-label": "Export as CSV",
        }),
    ),
  );
  if (!total) return card(null, heading, state("None"));
  if (!isList) {
    const cells = ({ severity, title, code, urls, reason }) => [
      severityBadge(severity),
      [
        h("a.strong", { href: here({ kind, code }) }, title),
        reason && h("div.quiet.small", capitalised(reason)),
      ],
      number(urls),
    ];
    return card(null, heading, table(["Severity", "Finding", "#URLs"], rules.map(cells)));
  }
  const found = await ask("/rows", { kind, code: rule?.code, offset, limit: A_PAGE });
  const keys = Object.keys(found[0] ?? {}).filter(
    (key) => !["code", "severity"].includes(key) && found.some((row) => row[key] !== null),
  );
  const cell = (row, key) => {
    if (key === "address")
      return ["urls_gone", "urls_not_rechecked"].includes(kind)
        ? crawl.short(row.address)
        : crawl.urlLink(
            row.address,
            kind === "text_changed" ? { href: here({ kind, url: row.address }) } : {},
          );
    if (key === "field") return crawl.columns.get(row.field).label;
    return shown(
      ["before", "after"].includes(key) ? row.field : key,
      row[key],
      crawl.layout.origin,
    );
  };
  return card(
    null,
    heading,
    table(
      keys.map((key) => capitalised(key.replace("_", " "))),
      found.map((row) => keys.map((key) => cell(row, key))),
    ),
  );
}

async function diff(crawl, { url }, ask) {
  const lines = await ask("/diff", { url });
  const back = h("a.button", { href: here({ url: null }) }, "Back to the list");
  return card(
    null,
    h("div.heading", h("h2", crawl.urlLink(url)), back),
    lines.length ? diffView(lines) : state("The main text is the same"),
  );
}
