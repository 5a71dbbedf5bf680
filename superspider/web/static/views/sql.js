// One SELECT on the crawl's views, and its rows.

import { download } from "../api.js";
import { h } from "../dom.js";
import { count, isWebAddress } from "../format.js";
import { go, here } from "../history.js";
import { card, formats, page, state, table } from "../parts.js";

const EXAMPLES = {
  "Thin pages by template": `SELECT template, count(*) AS pages, round(avg(word_count)) AS words
FROM urls
WHERE indexability = 'indexable' AND word_count < 300
GROUP BY template ORDER BY pages DESC`,
  "Broken targets by links": `SELECT target, target_status_code, count(DISTINCT source) AS pages
FROM links
WHERE target_status_code >= 400
GROUP BY target ORDER BY pages DESC`,
  "Errors on the strongest pages": `SELECT address, link_score, code, detail
FROM findings JOIN urls USING (address)
WHERE severity = 'error'
ORDER BY link_score DESC`,
};
const SHOWN = 200;

export async function sql(crawl, { statement }, signal) {
  const [views, answer] = await Promise.all([
    crawl.get("/sql/views", {}, signal),
    statement &&
      crawl.get("/sql", { statement, limit: SHOWN }, signal).catch((error) => ({ error })),
  ]);
  const run = (event) => {
    event.preventDefault();
    go(here({ statement: input.value.trim() }));
  };
  const onkeydown = (event) =>
    event.key === "Enter" && (event.ctrlKey || event.metaKey) && run(event);
  const attributes = { id: "statement", rows: 6, spellcheck: "false", required: true, onkeydown };
  const input = h("textarea.code", attributes, statement ?? Object.values(EXAMPLES)[0]);
  const examples = Object.entries(EXAMPLES).map(([name, text]) =>
    h("a.small", { href: here({ statement: text }) }, name),
  );
  const form = h(
    "form",
    { onsubmit: run },
    h("label.field", "Statement", input),
    h(
      "div.row.wraps",
      h("button.primary", { title: "Ctrl+Enter" }, "Run"),
      h("span.quiet.small", "Examples:"),
      examples,
    ),
    answer?.error && h("p.problem", { role: "alert" }, answer.error.message),
  );
  const columns = Object.entries(views).map(([view, keys]) =>
    h(
      "details",
      { id: `view-${view}` },
      h("summary", h("code", view), h("span.quiet.small", ` ${count(keys.length, "column")}`)),
      h("p.small", h("code", keys.join(", "))),
    ),
  );
  const about = "SQLite, read-only. A list is JSON, so test it with has(issues, 'title_missing').";
  const node = page(
    "SQL",
    { about },
    card(null, form),
    answer?.rows && rows(crawl, statement, answer),
    card("Views", columns),
  );
  return { title: "SQL", node };
}

function rows(crawl, statement, { keys, rows: found, has_more }) {
  if (!found.length) return card(null, state("No row"));
  const cell = (value) =>
    value === null
      ? h("span.unmeasured", "null")
      : isWebAddress(value)
        ? crawl.urlLink(value)
        : String(value).slice(0, 500);
  const headings = keys.map((key) =>
    found.some((row) => typeof row[key] === "number") ? `#${key}` : ` ${key}`,
  );
  const work = (format) => download(`${crawl.path}/sql/export`, { statement, format });
  return card(
    null,
    h(
      "div.heading",
      h(
        "p.quiet",
        { id: "total" },
        has_more ? `The first ${SHOWN} rows. An export has them all.` : count(found.length, "row"),
      ),
      formats(crawl, "Export the rows", work),
    ),
    h(
      "div.scrolls",
      { tabindex: 0, role: "group", "aria-label": "Rows" },
      table(
        headings,
        found.map((row) => keys.map((key) => cell(row[key]))),
      ),
    ),
  );
}
