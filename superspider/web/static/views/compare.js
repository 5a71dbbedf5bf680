// A crawl beside an earlier one, under the trends of its site.

import { withQuery } from "../api.js";
import { h } from "../dom.js";
import { capitalised, count, number, severityBadge, shown } from "../format.js";
import { here } from "../history.js";
import { action, card, diffView, state, table } from "../parts.js";
import { beside } from "./beside.js";
import { trends } from "./trends.js";

const A_PAGE = 100;
const ALWAYS = ["introduced", "resolved", "changed", "not_rechecked"];
const MEANINGS = {
  introduced: "They were not there before.",
  resolved: "The rule ran and passed, or the broken target works or is no longer linked.",
  changed: "Still there, with other evidence.",
  not_rechecked: "This crawl could not judge them, so they may still stand.",
  newly_measured: "The earlier crawl could not judge them, so they may be old.",
  by_settings: "They come or go only because thresholds, rules or scope differ.",
  moved: "Paired by the map or the redirect. A pair by text or address is inferred.",
  urls_newly_seen: "The earlier crawl did not see the whole site, so they may be old.",
  urls_not_rechecked: "This crawl did not fetch them, which does not show that they are gone.",
};

export function compare(crawl, given, signal) {
  const draw = async ({ summary, ask, save, old }) => {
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
    return [
      setup(summary),
      summary.counts.moved > 0 &&
        h(
          "p.notice",
          `${count(summary.counts.moved, "page")} moved. Each is compared with itself at its new address. `,
          h(
            "a",
            {
              href: withQuery(`${crawl.path}/migration`, {
                old,
                map_host: given.map_host,
                map: given.map,
              }),
            },
            "See how they fared",
          ),
        ),
      h(
        "div.changes",
        h("div", card(null, h("nav.filters", { "aria-label": "Kinds of change" }, links)), report),
        detail,
      ),
    ];
  };
  const above = (runs) => trends(runs, crawl.state.id);
  return beside(crawl, given, signal, { title: "Changes", draw, above });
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
    if (key === "old") return crawl.short(row.old);
    if (key === "new") return crawl.urlLink(row.new);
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
