// What the treemap and the link graph share.

import { h } from "../dom.js";
import { choices } from "../parts.js";

export function colourChoice(colour) {
  return choices(
    "Colour by",
    "colour",
    [
      ["indexability", "Indexability"],
      ["findings", "Findings"],
    ],
    colour,
  );
}

export function legend({ legend: entries }) {
  const items = [...Map.groupBy(entries, ({ tone }) => tone)].map(([tone, alike]) =>
    h("li", h(`span.dot.${tone}`), alike.map(({ label }) => label).join(", ")),
  );
  return h("ul.legend", items);
}

export function siteWide({ site_wide: titles }) {
  const note = `Not coloured, as most pages have it: ${titles.join("; ")}.`;
  return titles.length > 0 && h("p.quiet.small", note);
}
