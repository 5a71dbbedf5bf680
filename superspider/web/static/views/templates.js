// What the site is made of: its templates, its recurring components and its URL variants.

import { h } from "../dom.js";
import { count, number } from "../format.js";
import { card, page, state, table } from "../parts.js";

const figure = (value) => (value === null ? "–" : number(value));

export async function templates(crawl, _, signal) {
  const found = await crawl.get("/templates", {}, signal);
  const about = "Pages with one skeleton share a template, so one edit fixes them all.";
  const lacking = crawl.isGoing ? "They are found when the crawl ends" : "No template was measured";
  const node = page(
    "Templates",
    { about },
    card(null, found.templates.length ? pages(crawl, found.templates) : state(lacking)),
    found.components.length > 0 && card("Menus and other components", parts(found.components)),
    found.url_variants.length > 0 && card("URLs that cannot rank", variants(found.url_variants)),
  );
  return { title: "Templates", node };
}

function pages(crawl, rows) {
  return table(
    ["Template", "#Pages", "#Indexable", "#Depth", "#Words", "#Errors", "On most of its pages"],
    rows.map((row) => [
      h(
        "a",
        { href: crawl.href("/tabs/internal", { segment: `template:${row.template}` }) },
        row.template,
      ),
      [
        number(row.pages),
        row.variants > 0 && h("div.quiet.small", `+ ${count(row.variants, "variant")}`),
      ],
      ...[row.indexable, row.mean_crawl_depth, row.mean_word_count, row.error_count].map(figure),
      h("span.quiet.small", row.usual_faults.join(" · ")),
    ]),
  );
}

function parts(rows) {
  return table(
    ["Component", "Selector", "#Pages", "#Links", "#Broken", "#Redirected"],
    rows.map((row) => [
      row.component,
      h("code", row.selector),
      ...[row.pages, row.links, row.broken_links, row.redirected_links].map(figure),
    ]),
  );
}

function variants(rows) {
  return table(
    ["Family", "#URLs", "#Fetched", "What to do"],
    rows.map((row) => [row.family, number(row.urls), number(row.fetched), row.what_to_do]),
  );
}
