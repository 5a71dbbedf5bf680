// What became of each page of an earlier crawl.

import { encoded, post } from "../api.js";
import { h } from "../dom.js";
import { capitalised, number, withPaths } from "../format.js";
import { go, here } from "../history.js";
import { chip } from "../part.js";
import { action, card, formDialog, state, table } from "../parts.js";
import { beside } from "./beside.js";

const A_PAGE = 100;
const STALE = "stale_references";
const BADGES = { lost: "error", unrelated: "error", merged: "warning", changed: "warning" };
const WORDS = { unrelated: "Unrelated page", not_measured: "Not measured" };
const WAYS = {
  map: "By the map",
  redirect: "By its redirect",
  text: "Inferred from its text",
  address: "Inferred from its address",
};

export function migration(crawl, given, signal) {
  const upload = (path) => action("Pair by a map", () => askForMap(crawl.path + path));
  const draw = async ({ summary, ask, save, path }) => {
    const moves = summary.migration;
    const map = given.map ? chip("Uploaded map", here({ map: null })) : upload(path);
    if (!moves) {
      const advice = "No indexable page of the earlier crawl was seen to leave its address.";
      return card(null, state("Nothing moved", advice, map));
    }
    const kinds = [
      ["", "All pages", moves.pages],
      ...Object.entries(moves.verdicts).map(([name, each]) => [name, each.label, each.pages]),
      [STALE, "Still naming old addresses", moves[STALE]],
    ];
    const [chosen, label, total] = kinds.find(([name]) => name === given.verdict) ?? kinds[0];
    const links = kinds.map(([name, text, size]) =>
      h(
        "a",
        {
          href: here({ verdict: name || null, offset: null }),
          id: `verdict-${name}`,
          "aria-current": name === chosen && "true",
        },
        text,
        h("span.number", number(size)),
      ),
    );
    const which = chosen === STALE ? { name: STALE } : { verdict: chosen || null };
    const offset = Math.max(Number.parseInt(given.offset, 10) || 0, 0);
    const rows = await ask("/migration", { ...which, offset, limit: A_PAGE });
    const turn = (text, to) => h("a.button", { href: here({ offset: to }), id: text }, text);
    const tools = h(
      "div.row",
      offset > 0 && turn("Previous", Math.max(offset - A_PAGE, 0)),
      offset + A_PAGE < total && turn("Next", offset + A_PAGE),
      total > 0 &&
        action("CSV", () => save("/migration/export", which), { "aria-label": "Export as CSV" }),
    );
    const list = chosen === STALE ? references(crawl, rows) : pages(crawl, rows, moves);
    list.classList.add("moves");
    const draft = action("Draft a redirect map", () =>
      save("/migration/export", { name: "redirect_draft" }),
    );
    return [
      lead(moves),
      h(
        "div.changes",
        h("div", card(null, h("nav.filters", { "aria-label": "Verdicts" }, links)), map, draft),
        card(null, h("div.heading", h("h2", label), tools), total ? list : state("None")),
      ),
    ];
  };
  return beside(crawl, given, signal, { title: "Migration", draw, remedy: upload });
}

function lead({ verdicts, pages: all, weighed_by: weight }) {
  const others = Object.entries(verdicts)
    .filter(([name, each]) => name !== "intact" && each.pages)
    .map(([, { label, share }]) => `${label}: ${share}%.`);
  return card(
    `${verdicts.intact.share}% of the earlier ${weight} arrived intact`,
    h(
      "p.quiet",
      `${number(verdicts.intact.pages)} of ${number(all)} indexable pages. ${others.join(" ")}`,
    ),
  );
}

function pages(crawl, rows, { weighed_by: weight }) {
  const byClicks = weight === "clicks";
  const cells = (row) => [
    h(
      `span.badge.${BADGES[row.verdict] ?? "info"}`,
      WORDS[row.verdict] ?? capitalised(row.verdict),
    ),
    [
      h("div", crawl.short(row.old_url)),
      row.via && h("div", "→ ", crawl.urlLink(row.new_url)),
      row.via && h("div.quiet.small", WAYS[row.via], row.hops > 1 && `, in ${row.hops} hops`),
    ],
    withPaths(row.detail ?? "", crawl.layout.origin),
    number((byClicks ? row.clicks : row.link_score) ?? 0),
  ];
  return table(
    ["Verdict", "Page", "What it lost", byClicks ? "#Clicks" : "#Link score"],
    rows.map(cells),
  );
}

function references(crawl, rows) {
  const cells = (row) => [
    capitalised(row.kind),
    crawl.urlLink(row.source),
    crawl.short(row.old_url),
    crawl.short(row.new_url),
  ];
  return table(["Kind", "On", "Names", "Should name"], rows.map(cells));
}

function askForMap(path) {
  const file = h("input", { type: "file", required: true });
  const work = async () => {
    const { map } = await post(`${path}/map`, await encoded(file.files[0]));
    go(here({ map, offset: null }));
  };
  formDialog(
    "Pair pages by a redirect map",
    "Use this map",
    work,
    h("label.field", "CSV, XLSX, text or _redirects", file),
  );
}
