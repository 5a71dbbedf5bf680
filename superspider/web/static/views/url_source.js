// A page's stored HTML and its main text, as numbered lines of text.

import { h } from "../dom.js";
import { number } from "../format.js";
import { card, state } from "../parts.js";

const LINES_A_PAGE = 2000;
const MARKS_A_LINE = 200;

export async function source(url) {
  const stored = await url.crawl.get("/source", { url: url.row.address }, url.signal);
  // A rendered page's findings count the lines of its DOM. A search looks in what the server sent.
  const version = url.given.version ?? (url.given.mark ? "raw" : "rendered");
  const versions = [
    ["rendered", "After scripts"],
    ["raw", "As sent"],
  ].map(([name, label]) =>
    h(
      "a",
      {
        href: url.href("source", { version: name, line: url.given.line }),
        "aria-current": name === version && "true",
      },
      label,
    ),
  );
  if (stored.rendered_source !== null) {
    const chooser = h("div.heading", h("nav.choices", { "aria-label": "Version" }, versions));
    return [chooser, listing(url, version === "raw" ? stored.source : stored.rendered_source)];
  }
  if (stored.source !== null) return listing(url, stored.source);
  const advice = url.crawl.layout.has_source
    ? "Only the site's own HTML pages are kept."
    : "Switch on Store HTML (--store-html) for the next crawl.";
  return card(null, state("No source is stored", advice));
}

export async function text(url) {
  const { text: main } = await url.crawl.get("/source", { url: url.row.address }, url.signal);
  const about =
    "This is what was kept as the page's own content. If it is wrong, crawl with a content selector.";
  if (main) return [h("p.quiet", about), listing(url, main)];
  return card(
    null,
    main === null
      ? state("No main text was measured", url.row.not_measured?.[0])
      : state("The page has no main text"),
  );
}

function listing({ given, href }, whole) {
  const lines = whole.split(/\r\n?|\n/);
  const words = given.mark
    ?.trim()
    .split(/\s+/)
    .map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const pattern = words && new RegExp(`(${words.join("\\s+")})`, "i");
  const found = pattern ? whole.search(pattern) : -1;
  const marked =
    Number.parseInt(given.line, 10) ||
    (found < 0 ? 0 : whole.slice(0, found).split(/\r\n?|\n/).length);
  const wanted = Math.min(Math.max(Number.parseInt(given.from, 10) || marked, 1), lines.length);
  const start = wanted - 1 - ((wanted - 1) % LINES_A_PAGE);
  const end = Math.min(start + LINES_A_PAGE, lines.length);
  const items = lines.slice(start, end).map((line, place) => {
    const pieces = pattern ? line.split(pattern) : [line];
    const shown = pieces
      .slice(0, MARKS_A_LINE)
      .map((piece, at) => (at % 2 ? h("mark", piece) : piece));
    const attributes = { "data-line": start + place + 1 };
    return h(
      start + place + 1 === marked ? "div.marked" : "div",
      attributes,
      h("span", shown, pieces.slice(MARKS_A_LINE).join("")),
    );
  });
  const turn = (label, from) =>
    h(
      "a.button",
      { href: href(given.panel, { mark: given.mark, version: given.version, from }), id: label },
      label,
    );
  const pages =
    lines.length > LINES_A_PAGE &&
    h(
      "div.heading",
      h("p.quiet", `Lines ${number(start + 1)}–${number(end)} of ${number(lines.length)}`),
      h(
        "div.row",
        start > 0 && turn("Earlier", start),
        end < lines.length && turn("Later", end + 1),
      ),
    );
  return card(null, pages, h("div.listing", items));
}
