// A page before and after its scripts, and what the browser saw.

import { h } from "../dom.js";
import { number, statusBadge } from "../format.js";
import { card, diffView, pairs, state, table } from "../parts.js";

const COMPARED = { Title: "title", Description: "meta_description", H1: "h1", Words: "word_count" };
const TONES = { error: "error", warning: "warning", info: "info", browser: "opportunity" };

export async function rendering(url) {
  const { crawl, row, value, signal } = url;
  if (row.raw_word_count === null) {
    if (row.render_error)
      return card(null, state("Rendering failed", `In the browser, ${row.render_error}.`));
    if (row.render_ms !== null) return card(null, state("A script redirects this page"));
    const gap = row.not_measured?.find((line) => line.startsWith("rendering: "))?.slice(11);
    return card(
      null,
      state(
        "Not rendered",
        gap ?? "The site's pages are rendered in a crawl with Render (--render) on.",
      ),
    );
  }
  const { script_diff: diff } = await crawl.get("/source", { url: row.address }, signal);
  const values = Object.entries(COMPARED).map(([label, key]) => [
    h("span.quiet.whole", label),
    value(`raw_${key}`),
    value(`rendered_${key}`),
  ]);
  values.push([h("span.quiet.whole", "Canonical"), value("raw_canonical"), value("canonical")]);
  const pictures = url.screenshots.map((device) => {
    const src = `/api${crawl.href("/screenshot", { url: row.address, device })}`;
    return h(
      `a.${device}`,
      { href: location.origin + src, target: "_blank" },
      h("img", { src, alt: `The page on a ${device} screen` }),
    );
  });
  const vitals = crawl.layout.columns.filter(({ group }) => group === "Web Vitals");
  const messages = url.console.map(({ level, text, script, script_line: line }) => [
    h(`span.badge.${TONES[level]}`, level),
    text,
    script && `${crawl.short(script)}:${line}`,
  ]);
  const figure = (each) => (each === null ? "" : number(each));
  const loads = url.loads.map(({ address, type, status_code, problem, bytes, ms }) => [
    crawl.short(address),
    h("span.whole", type),
    status_code ? statusBadge(status_code) : h("span.quiet", problem),
    figure(bytes),
    figure(ms),
  ]);
  return [
    h(
      "div.columns",
      h(
        "div",
        card(null, table(["Field", "As sent", "After scripts"], values)),
        card(
          "Main text",
          diff?.length ? diffView(diff) : h("p.quiet", "Scripts do not change it."),
        ),
      ),
      h(
        "div",
        pictures.length > 0 && card("Screenshots", h("div.shots", pictures)),
        card("Web vitals, in the lab", pairs(vitals.map(({ key, label }) => [label, value(key)]))),
      ),
    ),
    messages.length > 0 && card("Console", table(["Level", "Message", "Script"], messages)),
    loads.length > 0 &&
      card("Requests", table(["Address", "Type", "Status", "#Bytes", "#ms"], loads)),
  ];
}
