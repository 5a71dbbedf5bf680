// A list of segments, extractors, searches or assertions, each a row of inputs with a preview.

import { h, put } from "../dom.js";
import { capitalised, count, readable } from "../format.js";
import { debounced } from "../parts.js";

const NOUNS = {
  segments: "segment",
  custom_extractors: "extractor",
  custom_searches: "search",
  custom_assertions: "assertion",
};
const LABELS = {
  match_type: "Test",
  extract: "Take",
  scope: "Look in",
  mode: "Raise where it",
  segment: "Only in segment",
  required: "Raise if empty",
};
const CHOICES = {
  starts: "Address starts with",
  regex: "Regular expression",
  where: "Condition on columns",
  css: "CSS selector",
  xpath: "XPath",
  source: "The HTML",
  text: "The main text",
  contains: "Contains",
  does_not_contain: "Does not contain",
};
const HINTS = {
  segments: { name: "Blog", pattern: "/blog/" },
  custom_extractors: { name: "Price", expression: ".price", extract: "text, html or an attribute" },
  custom_searches: { name: "Sold out", pattern: "(?i)sold out" },
  custom_assertions: { name: "Has a price", column: "Price" },
};
const VALUES_SHOWN = 3;

export class Records {
  /** `preview(settings, signal)` gives what the API's preview does. */
  constructor(setting, preview) {
    Object.assign(this, { setting, preview, rows: [] });
    const onclick = () => this.append({}).querySelector("input").focus();
    this.add = h("button.small", { type: "button", onclick }, `Add ${NOUNS[setting.name]}`);
    this.list = h("div");
    this.node = h("div.records", this.list, this.add);
  }

  /** A row in which nothing was typed is left out. */
  get value() {
    return this.rows
      .map((row) => row.read())
      .filter((record) => record.name || record.pattern || record.expression);
  }

  set value(records) {
    this.rows = [];
    put(this.list);
    for (const record of records) this.append(record);
  }

  append(record) {
    const { name: kind, parts } = this.setting;
    const inputs = parts.map((part) => input(part, record[part.name], HINTS[kind][part.name]));
    const read = () => {
      const typed = inputs.map((each) => [
        each.name,
        each.type === "checkbox" ? each.checked : each.value,
      ]);
      return Object.fromEntries(typed.filter(([, value]) => value !== ""));
    };
    const result = h("div.preview.small", { role: "status" });
    const tryOut = debounced((signal) => this.tryOut(read(), result, signal), 250);
    const row = { read };
    const remove = () => {
      this.rows = this.rows.filter((each) => each !== row);
      node.remove();
      this.add.focus();
    };
    const labelled = inputs.map((each) => {
      const label = LABELS[each.name] ?? capitalised(each.name);
      const isWide = ["pattern", "expression"].includes(each.name);
      return each.type === "checkbox"
        ? h("label.switch", each, label)
        : h(isWide ? "label.wide" : "label", label, each);
    });
    const node = h(
      "div.record",
      { role: "group", "aria-label": capitalised(NOUNS[kind]), oninput: tryOut },
      h("div.inputs", labelled, h("button.small", { type: "button", onclick: remove }, "Remove")),
      result,
    );
    this.rows.push(row);
    this.list.append(node);
    return node;
  }

  async tryOut({ segment, ...record }, result, signal) {
    const kind = this.setting.name;
    if (kind === "custom_assertions" || !(record.pattern ?? record.expression)) return put(result);
    put(result, h("span.quiet", "Trying it…"));
    try {
      const { segments, pages, note } = await this.preview(
        { [kind]: [{ name: "Preview", ...record }] },
        signal,
      );
      put(result, note && h("p.quiet", note), segments.map(sized), pages.map(valuesOn));
    } catch (error) {
      if (!signal.aborted)
        put(result, h("span.problem", error.message.replace(/^Entry 1(, \w+)?: /, "")));
    }
  }
}

function input({ name, choices, default: usual }, value, placeholder) {
  if (typeof usual === "boolean") return h("input", { type: "checkbox", name, checked: value });
  if (!choices) return h("input", { type: "text", name, value, placeholder, spellcheck: "false" });
  const option = (each) => h("option", { value: each, selected: each === value }, CHOICES[each]);
  return h("select", { name }, choices.map(option));
}

function path(address) {
  return readable(address.replace(/^\w+:\/\/[^/]+/, ""));
}

function sized({ urls, examples }) {
  return h(
    "p",
    h("strong", count(urls, "URL")),
    urls > 0 &&
      h("span.quiet", `: ${examples.map(path).join(", ")}${urls > examples.length ? ", …" : ""}`),
  );
}

function valuesOn({ address, values: [{ value, error }] }) {
  const first =
    Array.isArray(value) &&
    value.slice(0, VALUES_SHOWN).map((each) => h("code", each.slice(0, 120)));
  const more = value?.length > VALUES_SHOWN && ` and ${value.length - VALUES_SHOWN} more`;
  const found =
    error ??
    (first ? (first.length ? [first, more] : "nothing") : count(value, "match", "matches"));
  return h("p", h("span.quiet", `${path(address)} `), found);
}
