// Analyse any site, or score it for AI agents.

import { post, save } from "../api.js";
import { h, put } from "../dom.js";
import { capitalised, notMeasured, number, shortened } from "../format.js";
import { parameters } from "../history.js";
import { action, card, page, pairs, state, table } from "../parts.js";

const TONES = {
  high: "error",
  medium: "warning",
  low: "opportunity",
  info: "info",
  blocked: "error",
  partly: "warning",
  allowed: "ok",
};
const badge = (text) => h(`span.badge.${TONES[text]}`, capitalised(text));

export function site() {
  const title = "Site report";
  const url = h("input.wide", {
    "aria-label": "Site",
    placeholder: "example.com",
    required: true,
    value: parameters().url,
  });
  const alone = h("input", { type: "checkbox" });
  const result = h("div.stack", { "aria-live": "polite" });
  const read = async (path, body, wait, show) => {
    if (!url.reportValidity() || result.ariaBusy) return;
    result.ariaBusy = "true";
    put(result, card(null, state("Reading the site…", wait)));
    const found = post(path, { url: url.value, no_external: alone.checked, ...body });
    put(result, await found.then(show, (error) => card(null, state(error.message))));
    result.ariaBusy = null;
  };
  const onsubmit = (event) => {
    event.preventDefault();
    read(
      "/site/report",
      { with_html: true },
      "At one request a second, this takes about a minute.",
      report,
    );
  };
  const analyse = action("Analyse only", () =>
    read("/site/analysis", {}, null, ({ lines }) => card("Analysis", pairs(lines))),
  );
  const form = h(
    "form.row",
    { onsubmit },
    url,
    h("label.row.whole", alone, "Contact no other host"),
    analyse,
    h("button.primary", "Score it"),
  );
  const about = "What a site shows machines, from its root and five more pages.";
  return { title, node: page(title, { about }, card(null, form), result) };
}

function report(found) {
  if (found.refusal) return card(null, state("No score", found.refusal));
  const { score, findings, pages, robots, signals } = found;
  const short = (address) => address && shortened(address, new URL(found.root).origin);
  const figure = (value) => (value === null ? notMeasured() : number(value));
  const keep = action("Download as HTML", () => save(new Blob([found.html]), "site-report.html"));
  const parts = score.subscores.map((part) => [
    h("span.whole", part.label),
    part.score === null ? "–" : h("span.whole", `${part.score} / ${part.measured_weight}`),
    [part.evidence, part.recommendation && h("div.quiet", part.recommendation)],
  ]);
  const heading = h(
    "div",
    h("h2", `${found.host}: ${score.total} of 100`),
    h("p.quiet", `Out of the ${score.measured_weight} points that could be measured.`),
  );
  const declared = Object.entries(signals).map(([group, list]) => [
    group === "ai" ? "AI" : capitalised(group),
    list.map(({ name }) => name).join(", ") || "Nothing found",
  ]);
  const files = ["robots", "llms", "security"].filter((name) => found[`suggested_${name}_txt`]);
  return [
    card(null, h("div.heading", heading, keep), table(["Part", "#Points", "Evidence"], parts)),
    findings.length > 0 &&
      card(
        "Findings",
        table(
          ["Severity", "Finding", "Page"],
          findings.map((each) => [
            badge(each.severity),
            [h("strong", `${each.title}. `), each.detail],
            short(each.page),
          ]),
        ),
      ),
    card(
      "Pages read",
      table(
        ["Page", "#Words, plain", "#Words, rendered", "#Hidden links", "Wall"],
        pages.map((each) => [
          short(each.url),
          figure(each.static_words),
          figure(each.rendered_words),
          figure(each.hidden_links),
          each.wall,
        ]),
      ),
    ),
    card(
      "What the site declares",
      pairs([
        ...declared,
        [
          "Built with",
          found.stack.map(({ name }) => name).join(", ") || "Nothing that we recognise",
        ],
      ]),
    ),
    card(
      "Bots in robots.txt",
      table(
        ["Bot", "Operator", "Purpose", "Access", "By the group"],
        robots.bots.map((bot) => [bot.name, bot.operator, bot.purpose, badge(bot.access), bot.via]),
      ),
    ),
    files.map((name) =>
      card(`Suggested ${name}.txt`, h("div.snippet", h("pre", found[`suggested_${name}_txt`]))),
    ),
    [...found.notes, found.measured.statement].map((note) => h("p.quiet.small", note)),
  ];
}
