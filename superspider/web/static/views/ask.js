// What the crawl says of the site as a whole, and the passages that fit a question.

import { download } from "../api.js";
import { h } from "../dom.js";
import { go, here } from "../history.js";
import { action, card, page, pairs, state } from "../parts.js";

const FORMATS = { jsonl: "JSON lines", cypher: "Cypher", graphml: "GraphML" };

export async function ask(crawl, { question }, signal) {
  const title = "Ask";
  if (crawl.isGoing)
    return {
      title,
      node: page(title, {}, card(null, state("You can ask once the crawl has ended"))),
    };
  const input = h("input.wide", {
    type: "search",
    id: "search",
    "aria-label": "Question",
    value: question,
    required: true,
    maxlength: 2000,
    placeholder: "What do you want to know about this site?",
  });
  const onsubmit = (event) => {
    event.preventDefault();
    go(here({ question: input.value }));
  };
  const found = question && (await crawl.get("/ask", { question }, signal));
  const passages = (found?.passages ?? []).map(({ url, heading, text }) =>
    card(heading, h("p", crawl.urlLink(url)), h("p.passage", text)),
  );
  const files = Object.entries(FORMATS).map(([format, label]) =>
    action(label, () => download(`${crawl.path}/site-graph`, { format })),
  );
  const tools = h("div.row", h("span.quiet", "Site graph"), h("div.joined", files));
  const form = h("form.row", { onsubmit }, input, h("button.primary", "Ask"));
  const about = "The site's own words, found by full-text search and its links.";
  return {
    title,
    node: page(
      title,
      { about, tools },
      card(null, form),
      found?.message && card(null, state(found.message, "Try the words that the site would use.")),
      passages,
    ),
  };
}

export async function analysis(crawl, _, signal) {
  const title = "Site analysis";
  const { lines, root } = await crawl.get("/analysis", {}, signal);
  const tools =
    root &&
    h(
      "a.button",
      { href: `/site?${new URLSearchParams({ url: root })}` },
      "Score it for AI agents",
    );
  return {
    title,
    follows: true,
    node: page(
      title,
      { about: "From the start page, robots.txt and the sitemaps.", tools },
      card(null, pairs(lines)),
    ),
  };
}
