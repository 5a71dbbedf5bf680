// What bots really fetched, by the server's logs.

import { withCredentials } from "../actions.js";
import { download } from "../api.js";
import { h } from "../dom.js";
import { count, number, readable } from "../format.js";
import { here } from "../history.js";
import { chip } from "../part.js";
import { action, card, choices, formats, page, state, table } from "../parts.js";
import { askForLogs } from "./logs_upload.js";

const A_PAGE = 100;
const ANSWERS = [
  ["ok", "Worked", "good"],
  ["redirects", "Redirects", "fair"],
  ["client_errors", "4xx", "poor"],
  ["server_errors", "5xx", "bad"],
];
const PURPOSES = {
  engine: "Search",
  search: "AI search",
  assistant: "Assistant",
  training: "AI training",
};
const SETS = {
  linked: "Linked",
  listed: "In a sitemap",
  fetched_by_google: "Fetched by Google",
  clicked: "Clicked",
};
const NO_ROWS = { rows: null, day: null, answer: null, use: null, offset: null };

export async function logs(crawl, given, signal) {
  const { logs: found } = await crawl.get("/logs", {}, signal);
  const show = (options, ...content) => ({ title: "Logs", node: page("Logs", options, content) });
  if (crawl.isGoing)
    return show({}, card(null, state("Logs can be read once the crawl has ended")));
  const add = action("Add logs…", () => askForLogs(crawl), found ? {} : { class: "primary" });
  if (!found) {
    const advice = "A crawl says what could be fetched. Only the server's logs say what was.";
    return show({}, card(null, state("This crawl has no server logs", advice, add)));
  }
  const about = `${count(found.days, "day")}, from ${found.first_day} to ${found.last_day} in UTC · ${count(found.files.length, "file")}`;
  if (given.rows) return show({ about }, await rows(crawl, found, given, signal));
  const damaged = found.files.filter((file) => file.is_cut || file.unreadable);
  return show(
    { about, tools: add },
    damaged.length > 0 && h("p.notice.warning", damaged.slice(0, 3).map(damage).join(" ")),
    findings(crawl, await crawl.get("/tabs/logs", {}, signal)),
    found.bots.length
      ? [byDay(found, given.bot ?? found.bots[0].bot), card("Bots", bots(found.bots))]
      : card(null, state("None of the bots that we look for came")),
    h(
      "div.columns",
      h(
        "div",
        pages(crawl, "Indexable pages by template", "Template", found.by_template, (row) =>
          readable(row.template),
        ),
        overlap(crawl, found),
      ),
      h(
        "div",
        spent(found.googlebot_spent),
        pages(crawl, "Indexable pages by depth", "Depth", found.by_depth, (row) => row.label),
      ),
    ),
  );
}

function damage({ name, is_cut: isCut, unreadable }) {
  const parts = [
    isCut && "is cut off",
    unreadable && `has ${count(unreadable, "unreadable line")}`,
  ];
  return `${name} ${parts.filter(Boolean).join(" and ")}.`;
}

const uncapitalised = (text) => text[0].toLowerCase() + text.slice(1);

function rowsHref(values) {
  return here({ ...NO_ROWS, rows: 1, ...values });
}

function findings(crawl, filters) {
  const fired = ["error", "warning", "opportunity", "info"].flatMap((severity) =>
    filters.filter((rule) => rule.urls && rule.severity === severity),
  );
  const item = (rule) =>
    h(
      "p",
      h(`span.badge.${rule.severity}`, rule.severity),
      " ",
      h("a", { href: crawl.ruleHref(rule) }, rule.title),
      rule.urls > 1 && h("span.quiet", ` ${count(rule.urls, "URL")}`),
    );
  return fired.length > 0 && card("Findings", fired.map(item));
}

function byDay({ by_day: all, bots: known, first_day: first, last_day: last, logged_days }, bot) {
  const own = new Map(all.filter((row) => row.bot === bot).map((row) => [row.day, row]));
  const total = (row) => (row ? ANSWERS.reduce((sum, [key]) => sum + row[key], 0) : 0);
  const most = Math.max(...[...own.values()].map(total), 1);
  const logged = new Set(logged_days);
  const days = [];
  for (let at = Date.parse(last); at >= Date.parse(first) && days.length < 400; at -= 864e5)
    days.unshift(new Date(at).toISOString().slice(0, 10));
  const column = (day) => {
    const row = own.get(day);
    if (!row) {
      const title = `${day}: ${logged.has(day) ? "no hit" : "no log"}`;
      return h(logged.has(day) ? "span" : "span.gap", { title });
    }
    const told = ANSWERS.filter(([key]) => row[key]).map(
      ([key, label]) => `${label} ${number(row[key])}`,
    );
    const title = `${day}: ${told.join(", ")}`;
    return h(
      "a",
      { href: rowsHref({ bot, day }), title, "aria-label": title },
      ANSWERS.map(([key, , tone]) =>
        h(`span.${tone}`, { style: { height: `${(100 * row[key]) / most}%` } }),
      ),
    );
  };
  const options = known.filter(({ hits }) => hits).map((each) => [each.bot, each.bot]);
  return card(
    "Hits by day",
    choices("Bot", "bot", options, bot),
    h("p.quiet.small", `The busiest day had ${count(most, "hit")}.`),
    h("div.days", days.map(column)),
    h("div.heading.quiet.small", h("span", days[0]), h("span", last)),
    h(
      "ul.legend",
      ANSWERS.map(([, label, tone]) => h("li", h(`span.dot.${tone}`), label)),
    ),
  );
}

function bots(all) {
  const figure = (row, key, answer) =>
    row[key] ? h("a", { href: rowsHref({ bot: row.bot, answer }) }, number(row[key])) : "0";
  const cells = (row) => {
    const isChecked = row.verified + row.impostors > 0;
    return [
      [row.bot, h("div.quiet.small", `${row.operator} · ${PURPOSES[row.purpose]}`)],
      figure(row, "hits"),
      ...ANSWERS.map(([key]) => figure(row, key, key)),
      number(row.urls),
      isChecked ? number(row.verified) : h("span.quiet", "not checked"),
      isChecked ? number(row.impostors) : "–",
      row.last_visit?.slice(0, 16).replace("T", " ") ?? "–",
    ];
  };
  const headings = ["Bot", "#Hits", ...ANSWERS.map(([, label]) => `#${label}`), "#URLs"];
  return table([...headings, "#Verified", "#Impostors", "Last visit"], all.map(cells));
}

function spent(uses) {
  const all = uses.reduce((sum, { hits }) => sum + hits, 0);
  const bar = ({ use, label, hits, is_wasted: isWasted }) => {
    const tone = isWasted ? "poor" : use === "indexable" ? "good" : "plain";
    return h(
      "a.bar",
      { href: rowsHref({ bot: "Googlebot", use }), title: count(hits, "request") },
      h("span", label),
      h("span.track", h(`span.${tone}`, { style: { width: `${(100 * hits) / all}%` } })),
      h("span.number", `${Math.round((100 * hits) / all)}%`),
    );
  };
  return all > 0 && card("What Googlebot's requests were spent on", uses.map(bar));
}

function pageLink(crawl, where, text) {
  return h("a", { href: crawl.href("/tabs/logs", { where }) }, text);
}

function pages(crawl, title, heading, groups, name) {
  const cells = (row) => [
    name(row),
    pageLink(crawl, row.where, number(row.pages)),
    pageLink(crawl, `${row.where} AND googlebot_hits = 0`, number(row.pages - row.fetched)),
    number(row.googlebot_hits),
    number(row.ai_bot_hits),
  ];
  const headings = [heading, "#Pages", "#Never fetched", "#Googlebot", "#AI bots"];
  return groups.length > 0 && card(title, table(headings, groups.map(cells)));
}

function overlap(crawl, found) {
  const sets = Object.keys(SETS).filter((name) => found.sets.includes(name));
  const cells = (row) => [
    ...sets.map((name) =>
      row[name] ? SETS[name] : h("span.quiet", `Not ${uncapitalised(SETS[name])}`),
    ),
    pageLink(crawl, row.where, number(row.pages)),
  ];
  const unknown = Object.keys(SETS).filter((name) => !sets.includes(name));
  const fetch = () =>
    withCredentials(crawl.state, "Crawl them", async (given) => {
      await crawl.post("/logs/fetch-unlinked", given);
      dispatchEvent(new Event("changed"));
    });
  return card(
    "Indexable pages: linked, listed, fetched and clicked",
    table([...sets.map((name) => SETS[name]), "#Pages"], found.overlap.map(cells)),
    unknown.length > 0 &&
      h("p.quiet.small", `Not measured: ${unknown.map((name) => SETS[name]).join(", ")}.`),
    found.not_crawled > 0 &&
      h(
        "div.row",
        h(
          "a",
          { href: crawl.href("/tabs/logs", { filter: "unlinked" }) },
          `Bots fetched ${count(found.not_crawled, "more page")} that the crawl did not find`,
        ),
        action("Crawl them", fetch),
      ),
  );
}

async function rows(crawl, found, { bot, day, answer, use, ...given }, signal) {
  const which = { bot, day, answer, use };
  const offset = Math.max(Number.parseInt(given.offset, 10) || 0, 0);
  const hits = await crawl.get("/logs/rows", { ...which, offset, limit: A_PAGE + 1 }, signal);
  const turn = (text, to) => h("a.button", { href: here({ offset: to }), id: text }, text);
  const label = [
    bot,
    day,
    ANSWERS.find(([key]) => key === answer)?.[1],
    found.googlebot_spent.find((each) => each.use === use)?.label,
  ];
  const tools = h(
    "div.row",
    offset > 0 && turn("Previous", Math.max(offset - A_PAGE, 0)),
    hits.length > A_PAGE && turn("Next", offset + A_PAGE),
    formats(crawl, "Export", (format) => download(`${crawl.path}/logs/rows`, { ...which, format })),
  );
  const cells = (row) => [
    row.in_crawl ? crawl.urlLink(row.address) : crawl.short(row.address),
    String(row.status),
    number(row.hits),
  ];
  return card(
    null,
    h("div.heading", chip(label.filter(Boolean).join(" · "), here(NO_ROWS)), tools),
    hits.length
      ? table(["URL", "Status", "#Hits"], hits.slice(0, A_PAGE).map(cells))
      : state("None"),
  );
}
