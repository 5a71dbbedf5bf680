// The action plan: the causes in order, beside the chosen one's ticket.

import { changeRule, fetchAgain, mute } from "../actions.js";
import { download } from "../api.js";
import { h } from "../dom.js";
import { capitalised, count, number, severityBadge } from "../format.js";
import { here } from "../history.js";
import { partBar, partForApi } from "../part.js";
import { action, card, choices, page, state, toast } from "../parts.js";

const URGENCIES = { now: "error", next: "warning", later: "info" };
const FILES = { plan_md: "Markdown", plan_csv: "CSV", plan_json: "JSON" };

export async function plan(crawl, given, signal) {
  const title = "Action plan";
  if (crawl.isGoing)
    return {
      title,
      node: page(title, {}, card(null, state("The plan is made when the crawl ends"))),
    };
  const { items, formula } = await crawl.getPart("/plan", { order: given.order }, signal);
  const downloads = Object.entries(FILES).map(([name, label]) =>
    action(label, () => download(`${crawl.path}/reports/${name}`)),
  );
  const tools = h(
    "div.row",
    choices(
      "Order",
      "order",
      [
        ["priority", "By priority"],
        ["quick_wins", "Quick wins"],
      ],
      given.order,
    ),
    h("div.joined", downloads),
  );
  const about = `${count(items.length, "cause")}. Findings are measured; their grouping and order are inferred.`;
  if (!items.length)
    return {
      title,
      node: page(
        title,
        { tools, part: partBar(crawl) },
        card(null, state(given.order ? "No quick win" : "Nothing to fix in what was measured")),
      ),
    };
  const chosen = items.find(({ id }) => id === given.item) ?? items[0];
  const links = items.map((item) =>
    h(
      "a",
      {
        href: here({ item: item.id }),
        id: `item-${item.id}`,
        "aria-current": item === chosen && "true",
      },
      h(
        `b.score.${URGENCIES[item.urgency]}`,
        { title: `Priority ${item.score}, ${item.urgency}` },
        String(item.score),
      ),
      h("span", h("strong", item.title), h("span.quiet.small", item.where)),
    ),
  );
  const detail = ticket(crawl, await crawl.getPart(`/plan/${chosen.id}`, {}, signal), formula);
  const node = page(
    title,
    { about, tools, part: partBar(crawl) },
    h("div.plan", h("nav.card.causes", { "aria-label": "Causes" }, links), detail),
  );
  return {
    title,
    node,
    shown: () => links[items.indexOf(chosen)].scrollIntoView({ block: "nearest" }),
  };
}

function ticket(crawl, item, formula) {
  const { severity, critical_multiplier: multiplier, reach, importance } = item.factors;
  const short = (text) => crawl.sentence(text);
  const rule = { code: item.code, title: item.rule_title };
  const selection = { ...partForApi(), tab: item.tab, item: item.id };
  const these = item.url_count > 1 ? `its ${count(item.url_count, "URL")}` : "its URL";
  // The pages that only link to the fault may have a finding of that rule of their own.
  const carriers =
    item.findings === 1
      ? { address: item.examples[0].address }
      : {
          selection: { ...selection, filter: item.filter },
          label: `On its ${count(item.findings, "URL")}`,
        };
  const act = h(
    "div.row.wraps",
    action("Fetch again", () => fetchAgain(crawl, { selection }), {
      title: `Fetch ${these} again`,
    }),
    action("Mute…", () => mute(crawl, rule, carriers)),
    action("Change severity or threshold…", () => changeRule(crawl, rule)),
  );
  const all = h(
    "a",
    { href: crawl.href(`/tabs/${item.tab}`, { item: item.id }) },
    item.url_count > 1 ? `List all ${number(item.url_count)} URLs` : "Show it in its tab",
  );
  return h(
    "article.card.ticket",
    { tabindex: 0 },
    h("h2", item.title),
    h(
      "p.row",
      h(`span.badge.${URGENCIES[item.urgency]}`, capitalised(item.urgency)),
      severityBadge(item.severity),
      h("span.quiet", `Priority ${item.score} · Effort ${item.effort} of 5`),
    ),
    h("p", item.why),
    act,
    h("h3", "Where"),
    h("p", item.where),
    h(
      "ul.evidence",
      item.examples.map(({ address, detail }) =>
        h("li", crawl.urlLink(address), " ", h("span.quiet", short(detail))),
      ),
    ),
    item.also_affected.length > 0 &&
      h(
        "p.small",
        "Linked from ",
        item.also_affected.map((address, place) => [
          place > 0 && ", ",
          crawl.urlLink(address, { class: "underlined" }),
        ]),
      ),
    h("p", all),
    item.folded.length > 0 && [
      h("h3", "It also accounts for"),
      h(
        "ul",
        item.folded.map(({ title, findings }) => h("li", `${title} (${number(findings)})`)),
      ),
    ],
    h("h3", "The fix"),
    h("p", item.fix),
    item.remedies.map(({ where, text }) => [h("p.quiet.small", short(where)), snippet(text)]),
    h("h3", "To confirm the repair"),
    snippet(item.verify),
    h(
      "p.quiet.small",
      `Priority is ${formula}. Here: severity ${severity}, multiplier ${multiplier}, reach ${reach}, importance ${importance}.`,
    ),
  );
}

function snippet(text) {
  const copy = () => navigator.clipboard.writeText(text).then(() => toast("Copied."));
  const pieces = text
    .split(/(FILL_IN)/)
    .map((piece, place) => (place % 2 ? h("mark", piece) : piece));
  return h(
    "div.snippet",
    h("pre", pieces),
    navigator.clipboard && action("Copy", copy, { class: "small" }),
  );
}
