// Analyse any site, or score it for AI agents.

import { get, post, save } from "../api.js";
import { h, put } from "../dom.js";
import { capitalised, moment, notMeasured, number, shortened } from "../format.js";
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

// It outlives the view, so that a report goes on while the user looks elsewhere.
let reading = null;

export async function site(signal) {
  const title = "Site report";
  const kept = await get("/saved/site-reports", {}, signal);
  const { url: given, host } = parameters();
  const url = h("input.wide", {
    "aria-label": "Site",
    placeholder: "example.com",
    required: true,
    value: reading?.url ?? given ?? host,
  });
  const alone = h("input", { type: "checkbox" });
  const result = h("div.stack", { "aria-live": "polite" });
  const follow = async () => {
    const { answer, wait, show } = reading;
    put(result, card(null, state("Reading the site…", wait)));
    put(result, await answer.then(show, (error) => card(null, state(error.message))));
  };
  const read = (path, body, wait, show) => {
    if (!url.reportValidity() || reading) return;
    const answer = post(path, { url: url.value, no_external: alone.checked, ...body }).finally(
      () => {
        reading = null;
      },
    );
    reading = { url: url.value, answer, wait, show };
    return follow();
  };
  const onsubmit = (event) => {
    event.preventDefault();
    const wait =
      "At one request a second, this takes about a minute. You may leave this page: the report is kept.";
    read("/site/report", { with_html: true, keep: true }, wait, report);
  };
  const analyse = action("Analyse only", () =>
    read("/site/analysis", {}, null, ({ lines }) => card("Analysis", pairs(lines))),
  );
  const form = h(
    "form.row.wraps",
    { onsubmit },
    url,
    h("label.row.whole", alone, "Contact no other host"),
    analyse,
    h("button.primary", "Score it"),
  );
  const newest = kept.toSorted((a, b) => b.saved_at.localeCompare(a.saved_at));
  const shown = newest.find(({ name }) => name === host) ?? (!given && newest[0]);
  const earlier = newest.map((each) =>
    h(
      "a",
      { href: `/site?${new URLSearchParams({ host: each.name })}` },
      `${each.name}, ${moment(each.saved_at)}`,
    ),
  );
  if (reading) follow();
  else if (shown) put(result, report(shown.report));
  const about = "What a site shows machines, from its root and five more pages.";
  const others = earlier.length > 0 && h("p.row.wraps.small", h("span.quiet", "Kept:"), earlier);
  return { title, node: page(title, { about }, card(null, form, others), result) };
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
