// What the treemap and the link graph share.

import { h } from "../dom.js";
import { choices } from "../parts.js";

export function colourChoice(colour) {
  return choices("Colour by", "colour", [["indexability", "Indexability"], ["findings", "Findings"]], colour);
}

export function legend(entries) {
  return h("ul.legend", entries.map(({ tone, label }) => h("li", h(`span.dot.${tone}`), label)));
}
