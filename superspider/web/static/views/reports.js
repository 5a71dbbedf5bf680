// The client report and the named reports, to download.

import { download } from "../api.js";
import { h } from "../dom.js";
import { card, formats, page, sieve, state, table } from "../parts.js";

export function reports(crawl) {
  if (crawl.isGoing) {
    const advice = "Wait for the crawl to end, or stop it. Any tab can be exported meanwhile.";
    return {
      title: "Reports",
      node: page("Reports", {}, card(null, state("Reports need the analysis", advice))),
    };
  }
  const rows = crawl.layout.reports.map(({ name, help }) => {
    const work = (format) => download(`${crawl.path}/reports/${name}`, { format });
    const buttons = formats(crawl, name, work);
    return [h("code.whole", name), help, h("div.row.end", buttons)];
  });
  const list = table(["Report", "Holds", "#Download"], rows);
  const none = state("No report matches");
  const search = sieve("Filter reports", [...list.tBodies[0].rows], none);
  const node = page(
    "Reports",
    { about: `The crawl's files are in ${crawl.state.folder}` },
    card(null, h("div.heading", h("h2", "Data"), search), list, none),
  );
  return { title: "Reports", node };
}
