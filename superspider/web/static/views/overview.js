// A crawl's first page.

import { h, svg } from "../dom.js";
import { count, moment, number, SEVERITIES, severityBadge } from "../format.js";
import { isNarrowed, partBar } from "../part.js";
import { card, page, state } from "../parts.js";

export async function overview(crawl, _, signal) {
  const data = await crawl.getPart("/overview", {}, signal);
  const { started_at, problem, status } = crawl.state;
  const about = [
    `${count(data.fetched, "URL")} fetched`,
    `${count(data.pages, "page")}, ${number(data.indexable_pages)} indexable`,
    `started ${moment(started_at)}`,
  ].join(" · ");
  const report = h(
    "a.button.primary",
    { href: `${crawl.path}/client-report` },
    "Make the client report",
  );
  const isPartial = ["interrupted", "stopped"].includes(status);
  const node = page(
    "Overview",
    { about, tools: data.analysed && report, part: partBar(crawl) },
    problem && h("p.notice.error", problem),
    !data.analysed &&
      h("p.notice.opportunity", "The crawl has not ended. These are the results so far."),
    isPartial &&
      h(
        "p.notice.warning",
        "The crawl was stopped early, so this covers part of the site. Resume goes on with it.",
      ),
    data.limits.length > 0 &&
      h(
        "div.notice.warning",
        h("strong", "Limits were hit, so this covers part of the site."),
        list(data.limits),
      ),
    data.input.length > 0 &&
      h("div.notice.warning", h("strong", "About your list"), list(data.input)),
    data.things_to_fix > 0 &&
      h(
        "h2",
        h("a", { href: crawl.href("/plan") }, `${count(data.things_to_fix, "thing")} to fix`),
        h("span.quiet", `, on ${count(data.affected, "URL")}`),
      ),
    h(
      "div.tiles",
      health(crawl, data),
      data.severities.map((each) => severityTile(crawl, each)),
    ),
    h(
      "div.columns",
      h("div", fixFirst(crawl, data), notMeasured(crawl, data)),
      h(
        "div",
        Object.values(data.charts)
          .filter(({ bars }) => bars.length)
          .map((chart) => card(chart.label, bars(crawl, chart.bars))),
      ),
    ),
  );
  return { title: "Overview", node, follows: true };
}

function list(lines) {
  return h(
    "ul",
    lines.map((line) => h("li", line)),
  );
}

function health(crawl, { health: { score, measured, formula, bars: parts }, analysed }) {
  const ring = { cx: 50, cy: 50, r: 43, pathLength: 100, transform: "rotate(-90 50 50)" };
  const tone = score >= 90 ? "good" : score >= 50 ? "poor" : "bad";
  const dial = svg(
    "svg",
    {
      viewBox: "0 0 100 100",
      role: "img",
      "aria-label": score === null ? "No score" : `${score} out of 100`,
    },
    svg("circle", ring),
    score > 0 && svg(`circle.${tone}`, { ...ring, "stroke-dasharray": `${score} 100` }),
    svg("text", { x: 50, y: 61 }, String(score ?? "–")),
  );
  const legend = parts.map(({ slice, label, tone, urls }) => {
    const href = crawl.href("/tabs/internal", { slice });
    return h(
      "a",
      { href },
      h(`span.dot.${tone}`),
      h("span", label),
      h("span.number", number(urls)),
    );
  });
  const lacking = analysed ? "No page could be measured." : "Scored when the crawl ends.";
  return h(
    "section.card.health",
    dial,
    h(
      "div",
      h("h2", score === null ? "Health" : `Health of ${count(measured, "measured URL")}`),
      score === null ? h("p.quiet", lacking) : legend,
    ),
    h("p.quiet.small", `Health is ${formula}`),
  );
}

function severityTile(crawl, { severity, findings, rules }) {
  const meaning = {
    error: "Broken",
    warning: "Probably harmful",
    opportunity: "Could be better",
    info: "Good to know",
  };
  return h(
    "a.card.tile",
    { href: crawl.href("/findings", { severity }), id: `tile-${severity}` },
    h(`span.badge.${severity}`, SEVERITIES[severity][1]),
    h("b", number(findings)),
    h("span.quiet.small", meaning[severity], h("br"), `from ${count(rules, "rule")}`),
  );
}

/** The plan's first causes. Until the crawl ends, the rules that have fired stand in for them. */
function fixFirst(crawl, { fix_first: causes, other_causes: others, faults, analysed, pages }) {
  if (!faults.length) {
    return card(
      "Fix first",
      pages ? state("Nothing to fix in what was measured") : state("No page has been read"),
    );
  }
  const row = (href, { severity, title }, note, figure) =>
    h(
      "li",
      h(
        "a",
        { href, id: `fault-${href}` },
        severityBadge(severity),
        h("span", h("strong", title), h("span.quiet.small", note)),
        h("span.number", figure),
      ),
    );
  const rows = analysed
    ? causes.map((cause) =>
        row(crawl.href("/plan", { item: cause.id }), cause, cause.where, [
          h("span.quiet.small", "priority "),
          h("b", String(cause.score)),
        ]),
      )
    : faults
        .slice(0, 10)
        .map((fault) => row(crawl.ruleHref(fault), fault, fault.fix, count(fault.urls, "URL")));
  const rest = h(
    "a",
    { href: crawl.href("/plan") },
    `The action plan, with ${count(others, "more cause")}`,
  );
  return card("Fix first", h("ol.faults", rows), others > 0 && h("p", rest));
}

function notMeasured(crawl, data) {
  const more = h("a", { href: `${crawl.path}/coverage` }, "Coverage, rule by rule");
  return card(
    isNarrowed() ? "Not measured, in the whole crawl" : "Not measured",
    h("p.quiet", "What is listed here may still hold faults."),
    list(data.not_measured),
    h("p", more),
  );
}

function bars(crawl, rows) {
  const most = Math.max(...rows.map(({ urls }) => urls));
  return rows.map(({ slice, label, tone, urls }) =>
    h(
      "a.bar",
      { href: crawl.href("/tabs/internal", { slice }), id: `bar-${slice}` },
      h("span", label),
      h("span.track", h(`span.${tone}`, { style: { width: `${(100 * urls) / most}%` } })),
      h("span.number", number(urls)),
    ),
  );
}
