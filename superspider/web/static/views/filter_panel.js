// A tab's filters with their counts, under the chosen rule's why and fix.

import { h } from "../dom.js";
import { number, SEVERITIES, severityBadge } from "../format.js";
import { here } from "../history.js";
import { isNarrowed } from "../part.js";

const ORDER = Object.keys(SEVERITIES);

export function filterPanel(crawl, tab, filters, chosen) {
  const rules = filters.filter(({ code }) => code);
  const fired = rules.filter(({ urls }) => urls);
  const unfired = rules.filter(({ urls }) => urls === 0);
  const partial = unfired.filter((rule) => rule.not_measured || rule.error);
  const clear = unfired.filter((rule) => !partial.includes(rule));
  const groups = {
    Findings: fired.sort(
      (a, b) => ORDER.indexOf(a.severity) - ORDER.indexOf(b.severity) || b.urls - a.urls,
    ),
    Lists: filters.slice(1).filter(({ code }) => !code),
    "Not measured": rules.filter(({ urls }) => urls === null),
    "Partly measured": partial,
    [crawl.isGoing ? "None so far" : "None found"]: clear.filter(({ passed }) => passed !== 0),
    "Nothing to check": clear.filter(({ passed }) => passed === 0),
  };
  const link = ({ filter, title, urls, severity }) =>
    h(
      "a",
      {
        href: here({ filter: filter === "all" ? null : filter }),
        id: `filter-${filter}`,
        "aria-current": filter === chosen?.filter && "true",
      },
      severity &&
        urls > 0 &&
        h(`span.dot.${severity}`, { role: "img", "aria-label": SEVERITIES[severity][0] }),
      h("span", title),
      h("span.number", urls === null ? "–" : number(urls)),
    );
  const lacking = "This crawl holds no measurement for this tab, so it may hide faults.";
  return [
    chosen?.code ? explanation(chosen) : !tab.measured && h("p.notice.warning", lacking),
    h(
      "div.filters",
      { id: "filters" },
      link(filters[0]),
      Object.entries(groups).map(
        ([name, members]) => members.length > 0 && [h("h2", name), members.map(link)],
      ),
    ),
  ];
}

function explanation(rule) {
  // Passes are counted for the whole site only.
  const outcomes = isNarrowed()
    ? { failed: rule.urls }
    : { passed: rule.passed, failed: rule.urls, "not measured": rule.not_measured + rule.error };
  const tally = Object.entries(outcomes)
    .filter(([, urls]) => urls)
    .map(([name, urls]) => `${number(urls)} ${name}`);
  return h(
    "section.rule",
    { tabindex: 0, "aria-label": "About this rule" },
    h("div.row", severityBadge(rule.severity), h("code.quiet.small", rule.code)),
    h("h2", "Why it matters"),
    h("p", rule.why),
    h("h2", "The fix"),
    h("p", rule.fix),
    h(
      "p.quiet.small",
      tally.join(" · "),
      rule.reason && !isNarrowed() && [tally.length > 0 && ": ", rule.reason],
    ),
  );
}
