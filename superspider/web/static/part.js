// The part of the site that is looked at: a segment, a folder and conditions, kept in the address.

import { h } from "./dom.js";
import { readable } from "./format.js";
import { go, here, parameters } from "./history.js";
import { editCondition } from "./views/conditions.js";

// The views whose counts are those of the part, and the one that is reached from them.
const NARROWS = /^\/crawls\/[^/]+(?:\/?$|\/(?:plan|findings|folders|graph|tabs|url)\b)/;
export const WHOLE = { segment: null, folder: null, where: null };

export function part() {
  const { segment, folder, where } = NARROWS.test(location.pathname) ? parameters() : {};
  return { segment, folder, where };
}

export function isNarrowed() {
  return Object.values(part()).some(Boolean);
}

/** In the address, each condition has a line. All must hold. */
export function conditions() {
  return part().where?.split("\n").filter(Boolean) ?? [];
}

export function joined(lines) {
  return lines.length > 1 ? lines.map((line) => `(${line})`).join(" AND ") : lines[0];
}

export function partForApi() {
  return { ...part(), where: joined(conditions()) };
}

export function setConditions(lines) {
  go(here({ where: lines.join("\n"), offset: null }));
}

export function chip(text, without, edit) {
  const label = edit
    ? h("button", { type: "button", title: `Edit: ${text}`, onclick: edit }, text)
    : h("span", { title: text }, text);
  return h("span.chip", label, h("a", { href: without, "aria-label": `Remove ${text}` }, "×"));
}

/** The controls that narrow a view, and a chip for each thing that does. */
export function partBar(crawl, ...moreChips) {
  const { segment, folder } = part();
  const { segments, templates } = crawl.layout;
  const option = (value, text) => h("option", { value, selected: value === segment }, text);
  const onchange = ({ target }) => go(here({ segment: target.value, offset: null }));
  const select = h(
    "select",
    { id: "segment", "aria-label": "Segment", onchange },
    option("", "Whole site"),
    segments.map((name) => option(name, name)),
    templates.map((name) => option(name, readable(name.replace("template:", "Template ")))),
  );
  const lines = conditions();
  const chips = lines.map((line, place) => {
    const without = here({ where: lines.toSpliced(place, 1).join("\n") });
    return chip(inWords(crawl, line), without, () => editCondition(crawl, { place }));
  });
  return h(
    "div.part",
    segments.length + templates.length > 0 && select,
    h(
      "button",
      { type: "button", id: "condition", onclick: () => editCondition(crawl) },
      "+ Condition",
    ),
    folder && chip(`In ${crawl.short(folder)}`, here({ folder: null, offset: null })),
    chips,
    moreChips,
  );
}

/** With the columns' headings in place of their keys. */
function inWords(crawl, condition) {
  const labelled = condition.replace(
    /'[^']*'|\w+/g,
    (word) => crawl.columns.get(word)?.label ?? word,
  );
  return readable(labelled.replace(/coalesce\(([^,]+), ''\)/g, "$1"));
}
