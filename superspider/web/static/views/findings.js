// The rules as two lists: those that fired, and all of them with their outcomes.

import { h } from "../dom.js";
import { notMeasured, number, SEVERITIES, severityBadge } from "../format.js";
import { card, choices, page, sieve, state, table } from "../parts.js";

const ORDER = Object.keys(SEVERITIES);

export async function findings(crawl, { severity }, signal) {
  const fired = (await crawl.get("/rules", {}, signal))
    .filter((rule) => rule.urls && (!severity || rule.severity === severity))
    .sort((a, b) => ORDER.indexOf(a.severity) - ORDER.indexOf(b.severity) || b.urls - a.urls);
  const rows = fired.map((rule) => [
    severityBadge(rule.severity),
    [
      h("a.strong", { href: crawl.ruleHref(rule) }, rule.title),
      h("div.quiet.small", `${rule.why} ${rule.fix}`),
    ],
    h("span.whole", tabLabel(crawl, rule)),
    number(rule.urls),
  ]);
  const options = [["all", "All"], ...ORDER.map((each) => [each, SEVERITIES[each][1]])];
  const about = crawl.isGoing
    ? "So far. Rules that compare URLs run when the crawl ends."
    : "The most severe first, and among equals the most widespread.";
  const none = state(
    "No such finding in what was measured",
    null,
    h("a.button", { href: crawl.href("/coverage") }, "See the coverage"),
  );
  const list = table(["Severity", "Finding", "Tab", "#URLs"], rows);
  return listPage(
    "Findings",
    about,
    choices("Severity", "severity", options, severity),
    list,
    none,
  );
}

export async function coverage(crawl, { show }, signal) {
  const isWhole = (rule) => rule.urls !== null && !rule.not_measured && !rule.error;
  const rules = (await crawl.get("/rules", {}, signal)).filter(
    (rule) => show === "all" || !isWhole(rule),
  );
  if (show !== "all")
    rules.sort((a, b) => (b.urls === null) - (a.urls === null) || b.not_measured - a.not_measured);
  const figure = (value) => (value ? number(value) : "");
  const rows = rules.map((rule) => [
    [
      h("a", { href: crawl.ruleHref(rule) }, rule.title),
      h("div.quiet.small", `${tabLabel(crawl, rule)} · ${rule.code}`),
    ],
    ...[rule.passed, rule.urls, rule.not_applicable].map(figure),
    figure(rule.not_measured + rule.error) || (rule.urls === null && notMeasured()),
    h("span.small", rule.reason),
  ]);
  const options = [
    ["gaps", "With gaps"],
    ["all", "All rules"],
  ];
  const about = crawl.isGoing
    ? "Outcomes are counted when the crawl ends."
    : "How many URLs had each outcome. A rule that could not look has not passed.";
  const list = table(
    ["Rule", "#Passed", "#Failed", "#Not applicable", "#Not measured", "Why"],
    rows,
  );
  return listPage(
    "Coverage",
    about,
    choices("Rules", "show", options, show),
    list,
    state("No such rule"),
  );
}

function tabLabel(crawl, rule) {
  return crawl.layout.tabs.find((tab) => tab.id === rule.tab).label;
}

function listPage(title, about, chooser, list, none) {
  const tools = h("div.row", sieve("Filter rules", [...list.tBodies[0].rows], none), chooser);
  return { title, node: page(title, { about, tools }, card(null, list, none)) };
}
