// The list of a crawl's views and tabs.

import { byId, h, redraw } from "./dom.js";
import { count } from "./format.js";

const VIEWS = [
  ["", "Overview"],
  ["/plan", "Action plan"],
  ["/findings", "Findings"],
  ["/compare", "Changes"],
  ["/migration", "Migration"],
  ["/logs", "Logs"],
  ["/coverage", "Coverage"],
  ["/templates", "Templates"],
  ["/folders", "Folders"],
  ["/graph", "Link graph"],
  ["/link-suggestions", "Link suggestions"],
  ["/analysis", "Site analysis"],
  ["/ask", "Ask"],
  ["/sql", "SQL"],
  ["/client-report", "Client report"],
  ["/reports", "Reports"],
  ["/settings", "Settings"],
];

export function drawSide(crawl) {
  const side = byId("side");
  side.hidden = !crawl;
  if (!crawl) return;
  const link = (path, ...content) => {
    const href = crawl.href(path);
    const isHere = location.pathname === crawl.path + path;
    return h("a", { href, id: `side${path}`, "aria-current": isHere && "page" }, content);
  };
  redraw(
    side,
    VIEWS.map(([path, label]) => link(path, label)),
    h("p", "Tabs"),
    crawl.layout.tabs.map((tab) => link(`/tabs/${tab.id}`, tab.label, marks(tab))),
  );
}

function marks({ measured, rules_fired: fired }) {
  if (!measured)
    return h(
      "span.marks.unmeasured",
      { role: "img", "aria-label": "not measured", title: "Not measured" },
      "–",
    );
  const badges = ["error", "warning"]
    .filter((severity) => fired[severity])
    .map((severity) => {
      const title = `${count(fired[severity], "kind")} of ${severity}`;
      return h(
        `span.badge.${severity}`,
        { title, role: "img", "aria-label": title },
        String(fired[severity]),
      );
    });
  return h("span.marks", badges);
}
