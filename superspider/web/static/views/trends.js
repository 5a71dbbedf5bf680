// A site's figures over its runs. Each bar leads to its crawl.

import { h } from "../dom.js";
import { moment, number } from "../format.js";

const RUNS_SHOWN = 40;
const FIGURES = [
  ["Health", "good", (run) => run.health],
  ["Errors", "bad", (run) => run.findings?.error],
  ["Warnings", "poor", (run) => run.findings?.warning],
  ["URLs", "plain", (run) => run.figures.crawled],
];

export function trends(newestFirst, ownId) {
  const runs = newestFirst.slice(0, RUNS_SHOWN).toReversed();
  if (runs.length < 2) return null;
  const own = newestFirst.find(({ id }) => id === ownId);
  const charts = FIGURES.map(([label, tone, read], place) => {
    // A crawl that saw only part of the site has fewer findings, which is no improvement.
    const measured = (run) =>
      run.status === "finished" && !run.incomplete ? (read(run) ?? null) : null;
    const most = label === "Health" ? 100 : Math.max(...runs.map(measured), 1);
    const bars = runs.map((run) => {
      const value = measured(run);
      const title = `${moment(run.started_at)}: ${value === null ? `not comparable, as ${run.incomplete ?? "it has not ended"}` : `${label} ${number(value)}`}`;
      const attributes = {
        href: `/crawls/${run.id}/compare`,
        title,
        "aria-label": title,
        tabindex: place > 0 && -1,
      };
      const bar = h(`span.${value === null ? "unknown" : tone}`, {
        style: { height: `${(100 * value) / most}%` },
      });
      return h("a", { ...attributes, "aria-current": run.id === ownId && "true" }, bar);
    });
    const now = own && measured(own);
    return h(
      "section.card",
      h(
        "div.heading",
        h("h2", label),
        h("b", now === null || now === undefined ? "–" : number(now)),
      ),
      h("div.runs", bars),
    );
  });
  return h("div.trends", charts);
}
