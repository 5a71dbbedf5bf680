// The list of stored crawls.

import { GOING, nameOf } from "../crawl.js";
import { h, redraw } from "../dom.js";
import { moment, number } from "../format.js";
import { statusOf } from "../live.js";
import { card, keptCurrent, page, sieve, state, table } from "../parts.js";

export async function crawls(signal) {
  const node = h("div");
  const isBusy = (found) => found.crawls.some(({ status }) => GOING.has(status));
  const close = await keptCurrent(
    "/crawls",
    isBusy,
    (found) => redraw(node, listed(found.crawls)),
    signal,
  );
  return { title: "Crawls", node, close };
}

function listed(stored) {
  const start = h("a.button.primary", { href: "/new" }, "Start a crawl");
  if (!stored.length) {
    const advice = "Crawls are kept under reports/, in the folder where the dashboard was started.";
    return page("Crawls", {}, card(null, state("No crawl yet", advice, start)));
  }
  const list = table(
    ["Site", "Started", "Kind", "Status", "#URLs", "#Errors", "#Warnings", "#Health"],
    stored.map(cells),
  );
  const none = state("No crawl matches", "Try part of a host, a project's name or a status.");
  const tools = h("div.row", sieve("Filter crawls", [...list.tBodies[0].rows], none), start);
  return page("Crawls", { tools }, card(null, list, none));
}

function cells(crawl) {
  const name = nameOf(crawl);
  const note = crawl.problem ?? (crawl.project_name && crawl.target);
  const about = note && h("div.quiet.small", note);
  if (crawl.status === "unreadable")
    return [[name, about], "", "", statusOf(crawl), "", "", "", ""];
  const figure = (value) => (value === null || value === undefined ? "–" : number(value));
  return [
    [h("a.strong", { href: `/crawls/${crawl.id}`, title: crawl.folder }, name), about],
    h("span.whole", moment(crawl.started_at)),
    crawl.mode,
    statusOf(crawl),
    ...[crawl.figures.crawled, crawl.findings?.error, crawl.findings?.warning, crawl.health].map(
      figure,
    ),
  ];
}
