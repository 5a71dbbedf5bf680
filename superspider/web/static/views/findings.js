// The rules as two lists: those that fired, and all of them with their outcomes.

import { h } from "../dom.js";
import { count, notMeasured, number, SEVERITIES, severityBadge } from "../format.js";
import { partBar } from "../part.js";
import { card, choices, page, sieve, state, table } from "../parts.js";

const ORDER = Object.keys(SEVERITIES);

export async function findings(crawl, { severity }, signal) {
  const [rules, totals] = await Promise.all(
    ["/rules", "/totals"].map((path) => crawl.getPart(path, {}, signal)),
  );
  const fired = rules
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
    : tally(fired, totals, severity);
  const none = state(
    "No such finding in what was measured",
    null,
    h("a.button", { href: `${crawl.path}/coverage` }, "See the coverage"),
  );
  const list = table(["Severity", "Finding", "Tab", "#URLs"], rows);
  return listPage(
    "Findings",
    about,
    choices("Severity", "severity", options, severity),
    list,
    none,
    partBar(crawl),
  );
}

/** One fault may raise several findings on a URL. The overview counts it once. */
function tally(fired, totals, severity) {
  const listed = fired.reduce((sum, { urls }) => sum + urls, 0);
  const faults = (severity ? [totals[severity]] : Object.values(totals)).reduce((a, b) => a + b);
  const repeats = ` The list has ${number(listed - faults)} more, which follow from another on the same URL.`;
  return `${count(faults, "finding")}, the most severe first.${listed > faults ? repeats : ""}`;
}

export async function coverage(crawl, { show }, signal) {
  const isWhole = (rule) => rule.urls !== null && !rule.not_measured && !rule.error;
  const rules = (await crawl.get("/rules", {}, signal)).filter(
    (rule) => show === "all" || (show === "off" ? rule.is_off : !isWhole(rule) && !rule.is_off),
  );
  if (show !== "all") rules.sort((a, b) => b.not_measured - a.not_measured);
  const figure = (value) => (value ? number(value) : "");
  const rows = rules.map((rule) => [
    [
      h("a", { href: crawl.ruleHref(rule) }, rule.title),
      h("div.quiet.small", `${tabLabel(crawl, rule)} · ${rule.code}`),
    ],
    ...[rule.passed, rule.urls, rule.not_applicable].map(figure),
    rule.not_measured + rule.error > 0
      ? h(
          "a.underlined",
          { href: crawl.href(`/tabs/${rule.tab}`, { gap: rule.code }), title: "List these URLs" },
          figure(rule.not_measured + rule.error),
        )
      : rule.urls === null && notMeasured(),
    h("span.small", rule.reason),
  ]);
  const options = [
    ["gaps", "With gaps"],
    ["off", "Need a setting"],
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
    state(
      show ? "No such rule" : "Every rule that is switched on was measured wherever it applies",
    ),
  );
}

function tabLabel(crawl, rule) {
  return crawl.layout.tabs.find((tab) => tab.id === rule.tab).label;
}

function listPage(title, about, chooser, list, none, part) {
  const tools = h("div.row", sieve("Filter rules", [...list.tBodies[0].rows], none), chooser);
  return { title, node: page(title, { about, tools, part }, card(null, list, none)) };
}
