// All about one URL.

import { changeRule, fetchAgain, mute } from "../actions.js";
import { h } from "../dom.js";
import {
  count,
  isWebAddress,
  notMeasured,
  number,
  readable,
  severityBadge,
  shown,
  statusBadge,
} from "../format.js";
import { action, card, pairs, state } from "../parts.js";
import { hasSnippet, snippetEditor } from "./snippet.js";
import { content, duplicates, headers, links, measurements, structuredData } from "./url_panels.js";
import { rendering } from "./url_rendering.js";
import { source, text } from "./url_source.js";

const PANELS = new Map([
  ["summary", ["Summary", summary]],
  ["measurements", ["Measurements", measurements]],
  ["inlinks", ["Inlinks", (url) => links(url, "in")]],
  ["outlinks", ["Outlinks", (url) => links(url, "out", "links")]],
  ["resources", ["Resources", (url) => links(url, "out", "resources")]],
  ["headers", ["Headers", headers]],
  ["content", ["Content", content]],
  ["structured_data", ["Structured data", structuredData]],
  ["rendering", ["Rendering", rendering]],
  ["duplicates", ["Duplicates", duplicates]],
  ["text", ["Text", text]],
  ["source", ["Source", source]],
]);
const KEY_FACTS =
  "indexability indexability_reason canonical h1 word_count crawl_depth unique_inlinks link_score in_sitemap content_type size_bytes first_byte_ms";
const EVIDENCE_SHOWN = 5;

export async function url(crawl, given, signal) {
  const data = await crawl.get("/url", { url: given.url ?? "" }, signal);
  const { address, status_code, status, skip_reason } = data.row;
  const chosen = PANELS.has(given.panel) ? given.panel : "summary";
  const context = urlContext(crawl, data, given, signal);
  const { href } = context;
  const panel = await PANELS.get(chosen)[1](context);
  const tabs = [...PANELS].map(([name, [label]]) =>
    h(
      "a",
      { href: href(name), id: `panel-${name}`, "aria-current": name === chosen && "true" },
      label,
    ),
  );
  const live =
    isWebAddress(address) &&
    h("a.button", { href: address, target: "_blank", rel: "noopener noreferrer" }, "Visit ↗");
  const again =
    !crawl.isGoing && action("Fetch again", () => fetchAgain(crawl, { urls: [address] }));
  const answer = status_code
    ? [statusBadge(status_code), status]
    : (status ??
      `Not fetched: ${skip_reason?.replace(/^\w+: /, "") ?? "it is a file that the crawler read for itself"}`);
  const node = h(
    "div.page",
    h(
      "div.heading",
      h("div", h("h1.url", crawl.whole(address)), h("p.row.quiet", answer)),
      h("div.row", again, live),
    ),
    h("nav.panels", { "aria-label": "About this URL" }, tabs),
    panel,
  );
  const shownMark = () =>
    history.state?.scroll === undefined &&
    (node.querySelector(".marked mark") ?? node.querySelector(".marked"))?.scrollIntoView({
      block: "center",
    });
  return { title: crawl.short(address), node, shown: shownMark };
}

/** What each panel is given. */
export function urlContext(crawl, data, given, signal) {
  const { address } = data.row;
  const href = (panel, more) =>
    crawl.href("/url", { url: address, panel: panel === "summary" ? null : panel, ...more });
  const value = (key) => {
    const stored = data.row[key];
    if (stored === null)
      return data.unmeasured.includes(key) ? notMeasured() : h("span.quiet", "–");
    const isLink = isWebAddress(stored) && stored !== address;
    return isLink
      ? crawl.urlLink(stored)
      : shown(key, stored) || h("span.quiet", Array.isArray(stored) ? "none" : "empty");
  };
  const lineLink = (line, label = `line ${line}`) => {
    if (!Number.isInteger(line) || line < 1) return null;
    return data.has_source
      ? h("a.whole", { href: href("source", { line }) }, label)
      : h("span.whole", label);
  };
  return { crawl, given, signal, href, value, lineLink, ...data };
}

export function findingsOf(url) {
  if (url.findings.length) return url.findings.map((each) => finding(url, each));
  const waiting = url.crawl.isGoing && "Rules that compare URLs run when the crawl ends.";
  const [gap] = url.row.not_measured ?? [];
  return state("No finding", gap ? `Not measured: ${gap}.` : waiting);
}

function hop(crawl, { address, status_code, skip_reason }) {
  const answer = skip_reason ? "not requested" : "no answer";
  return h(
    "li",
    status_code ? statusBadge(status_code) : h("span.badge.info", answer),
    " ",
    crawl.urlLink(address),
    skip_reason && h("div.quiet.small", `Because ${skip_reason}.`),
  );
}

function summary(url) {
  const { crawl, row, findings, value, path, redirects } = url;
  const facts = KEY_FACTS.split(" ").filter(
    (key) => row[key] !== null || url.unmeasured.includes(key),
  );
  const hops = redirects.map((each) => hop(crawl, each));
  const onward = redirects.at(-1)?.redirect_url;
  return h(
    "div.columns",
    h(
      "div",
      row.not_measured?.length > 0 &&
        card(
          "Not measured",
          h(
            "ul",
            row.not_measured.map((line) => h("li", line)),
          ),
        ),
      card(findings.length ? count(findings.length, "finding") : "Findings", findingsOf(url)),
    ),
    h(
      "div",
      hops.length > 0 &&
        card(
          "Redirect chain",
          h(
            "ol.steps",
            hops,
            onward &&
              h("li", row.redirect_loop ? "and back to " : "and on to ", crawl.urlLink(onward)),
          ),
        ),
      hasSnippet(row) && card("Search result, estimated", snippetEditor(url)),
      card("Key facts", pairs(facts.map((key) => [crawl.columns.get(key).label, value(key)]))),
      card(
        "Path from the start page",
        path.length
          ? h(
              "ol.steps",
              path.map((step) => h("li", crawl.urlLink(step))),
            )
          : h("p.quiet", noPath(crawl)),
      ),
    ),
  );
}

function noPath({ isGoing, state: { mode } }) {
  if (mode !== "site") return "Only a site crawl has a start page.";
  return isGoing
    ? "Paths are found when the crawl ends."
    : "No chain of links from the start page is known.";
}

function finding(url, { evidence, occurrences, ...rule }) {
  const items = evidence.map((hit) => h("li", linked(url, hit)));
  const rest = items.slice(EVIDENCE_SHOWN);
  const unkept = occurrences - evidence.length;
  return h(
    "article.finding",
    h(
      "h3",
      severityBadge(rule.severity),
      h("a", { href: url.crawl.ruleHref(rule), title: "All URLs with this finding" }, rule.title),
      !url.crawl.isGoing &&
        h(
          "span.row.tools",
          action("Mute…", () => mute(url.crawl, rule, { address: url.row.address }), {
            class: "small",
            "aria-label": `Mute ${rule.title}`,
          }),
          action("Change…", () => changeRule(url.crawl, rule), {
            class: "small",
            "aria-label": `Change ${rule.title}`,
          }),
        ),
    ),
    h("ul.evidence", items.slice(0, EVIDENCE_SHOWN)),
    rest.length > 0 &&
      h(
        "details",
        h("summary", `${number(occurrences - EVIDENCE_SHOWN)} more`),
        h(
          "ul.evidence",
          rest,
          unkept > 0 && h("li", `and ${number(unkept)} that were only counted`),
        ),
      ),
    h("p.quiet.small", `${rule.why} ${rule.fix}`),
  );
}

/** The sentence, with the addresses and the line that are its evidence as links. */
function linked({ crawl, lineLink }, hit) {
  const addresses = new Set(Object.values(hit).flat().filter(isWebAddress));
  const pieces = hit.says.split(/(https?:\/\/\S+|\b[Ll]ine \d+)/);
  const isTheLine = (piece) => piece.toLowerCase() === `line ${hit.line}`;
  const parts = pieces.map((piece) => {
    if (isTheLine(piece)) return lineLink(hit.line, piece);
    const address = [piece, piece.slice(0, -1), piece.slice(0, -2)].find((text) =>
      addresses.has(text),
    );
    return address ? [crawl.urlLink(address), piece.slice(address.length)] : readable(piece);
  });
  return pieces.some(isTheLine) ? parts : [parts, " ", lineLink(hit.line ?? hit.lines?.at(-1))];
}
