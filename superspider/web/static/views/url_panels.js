// The lists about one URL.

import { h } from "../dom.js";
import { count, number, statusBadge } from "../format.js";
import { card, pairs, sieve, state, table } from "../parts.js";

const LINKS_A_PAGE = 100;

/** An empty list says whether it is empty because nothing was read. */
function nothing(url, key, absent) {
  const isUnread = url.row[key] === null && url.unmeasured.includes(key);
  return card(null, isUnread ? state("Not measured", url.row.not_measured?.[0]) : state(absent));
}

export function measurements({ crawl, row, unmeasured, value }) {
  const known = crawl.layout.columns.filter(
    ({ key }) => row[key] !== null || unmeasured.includes(key),
  );
  const cards = [...Map.groupBy(known, ({ group }) => group)].map(([group, columns]) => {
    if (columns.every(({ key }) => row[key] === null))
      return card(group, h("p.unmeasured", "not measured"));
    return card(
      group,
      pairs(columns.map(({ key, label, help }) => [h("span", { title: help }, label), value(key)])),
    );
  });
  const none = state("No measurement matches");
  const about = h("p.quiet", "Values that are absent from this URL are left out.");
  return [
    h("div.heading", about, sieve("Filter groups", cards, none)),
    h("div.masonry", cards),
    none,
  ];
}

export async function links(url, direction, kinds) {
  const { crawl, given, row, href, signal } = url;
  const offset = Math.max(Number.parseInt(given.offset, 10) || 0, 0);
  const { total, rows } = await crawl.get(
    "/links",
    { url: row.address, direction, kinds, offset, limit: LINKS_A_PAGE },
    signal,
  );
  const isIn = direction === "in";
  if (!total)
    return isIn
      ? card(null, state("No fetched page points here"))
      : nothing(
          url,
          "outlinks",
          kinds === "resources" ? "It loads nothing" : "It links to nothing",
        );
  const line = ({ address, line: at }) => {
    if (!isIn || !at) return url.lineLink(at);
    const source = crawl.href("/url", { url: address, panel: "source", line: at });
    return h(
      crawl.layout.has_source ? "a.whole" : "span.quiet.whole",
      { href: crawl.layout.has_source && source },
      `line ${at}`,
    );
  };
  const cells = (link) => [
    link.known ? crawl.urlLink(link.address) : crawl.short(link.address),
    link.status_code ? statusBadge(link.status_code) : "",
    link.anchor,
    ...[link.kind.replace("_", " "), link.position, link.rel].map((word) => h("span.whole", word)),
    line(link),
  ];
  const turn = (label, to) =>
    h("a.button", { href: href(given.panel, { offset: to }), id: label }, label);
  const end = offset + rows.length;
  return card(
    null,
    h(
      "div.heading",
      h(
        "p.quiet",
        `${total > LINKS_A_PAGE ? `${number(offset + 1)}–${number(end)} of ` : ""}${count(total, kinds === "resources" ? "resource" : "link")}`,
      ),
      h(
        "div.row",
        offset > 0 && turn("Previous", Math.max(offset - LINKS_A_PAGE, 0)),
        end < total && turn("Next", end),
      ),
    ),
    table(
      [isIn ? "From" : "To", "Status", "Anchor", "Kind", "Position", "Rel", "#Source"],
      rows.map(cells),
    ),
  );
}

export function headers(url) {
  if (!url.headers.length) return nothing(url, "status", "No header was received");
  const rows = url.headers.map(([name, value]) => [h("code.whole", name), h("code", value)]);
  return card(
    null,
    table(["Header", "Value"], rows),
    h("p.quiet.small", "The values of cookies are not stored."),
  );
}

export function content(url) {
  const { crawl, headings, images, hreflang, lineLink } = url;
  const outline = headings.map(({ level, text, alt, line }) => [
    h(
      "span",
      { style: { paddingLeft: `${(level - 1) * 18}px` } },
      h("span.badge.info", `H${level}`),
      " ",
      text || alt,
    ),
    lineLink(line),
  ]);
  const pictures = images.map(({ src, alt, line }) => [
    src ? crawl.urlLink(src.slice(0, 2000)) : h("i.quiet", "no source"),
    alt || h("i.quiet", alt === null ? "no attribute" : "empty"),
    lineLink(line),
  ]);
  const versions = hreflang.map(({ code, address, source, line }) => [
    code,
    crawl.urlLink(address),
    source,
    lineLink(line),
  ]);
  const cards = [
    ["Headings", ["Heading", "#Source"], outline],
    ["Images", ["Image", "Alt text", "#Source"], pictures],
    ["Language versions", ["Code", "Address", "Declared in", "#Source"], versions],
  ].filter(([, , rows]) => rows.length);
  if (!cards.length) return nothing(url, "h1_count", "No heading, image or language version");
  return cards.map(([title, names, rows]) => card(title, table(names, rows)));
}

export function structuredData(url) {
  const { structured_data: blocks, structured_data_problems: problems, lineLink, value } = url;
  if (!blocks.length) return nothing(url, "structured_data_types", "No structured data");
  const faults = problems.map(({ kind, type, property, message, line }) => [
    kind.replaceAll("_", " "),
    type,
    property,
    message,
    lineLink(line),
  ]);
  const syntaxes = { json_ld: "JSON-LD", microdata: "Microdata", rdfa: "RDFa" };
  return [
    card(
      null,
      pairs([
        ["Types", value("structured_data_types")],
        ["Eligible for", value("rich_result_eligible")],
      ]),
    ),
    faults.length > 0 &&
      card("Problems", table(["Kind", "Type", "Property", "Problem", "#Source"], faults)),
    blocks.map(({ syntax, source, line }) =>
      card(
        null,
        h("div.heading", h("h2", syntaxes[syntax]), lineLink(line)),
        h("pre", indented(source)),
      ),
    ),
  ];
}

function indented(source) {
  try {
    return JSON.stringify(JSON.parse(source), null, 2);
  } catch {
    return source;
  }
}

export function duplicates(url) {
  const { crawl, row, value } = url;
  if (row.exact_duplicates === null) {
    return nothing(url, "exact_duplicates", "Only indexable pages are compared");
  }
  if (!url.duplicates.length)
    return card(null, state("No other page has the same or nearly the same text"));
  const facts = ["exact_duplicates", "near_duplicates", "closest_match", "closest_similarity"];
  const rows = url.duplicates.map(({ address, exact }) => [
    crawl.urlLink(address),
    exact ? "The same text" : "In its cluster",
  ]);
  const rest = row.exact_duplicates + row.near_duplicates - rows.length;
  return [
    card(null, pairs(facts.map((key) => [crawl.columns.get(key).label, value(key)]))),
    card(
      null,
      table(["Page", "Likeness"], rows),
      rest > 0 && h("p.quiet", `And ${number(rest)} more, in the duplicate_clusters report.`),
    ),
  ];
}
