// Build a condition on a column, or write one in SQL.

import { h, put } from "../dom.js";
import { conditions, joined, setConditions } from "../part.js";
import { formDialog } from "../parts.js";

const text = (value) => `'${value.replaceAll("'", "''")}'`;
export const literally = (value) => value.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** LIKE reads best, but knows letter case only in ASCII, and has wildcards of its own. */
function contains(column, value, not = "") {
  const subject = not ? `coalesce(${column}, '')` : column;
  return /^[ -$&-^`-~]*$/.test(value)
    ? `${subject} ${not}LIKE ${text(`%${value}%`)}`
    : `${subject} ${not}REGEXP ${text(`(?i)${literally(value)}`)}`;
}

function amount(value) {
  const plain = value.replace(/,(?=\d{3}\b)|\s/g, "").replace(",", ".");
  if (!plain || Number.isNaN(Number(plain))) throw new Error("Type a number.");
  return Number(plain);
}

// A test that takes no value has one parameter.
const EMPTY = {
  "is empty": (column) => `${column} IS NULL`,
  "is not empty": (column) => `${column} IS NOT NULL`,
};
const CONTAINS = {
  contains: (column, value) => contains(column, value),
  "does not contain": (column, value) => contains(column, value, "NOT "),
};
const NUMBERS = {
  ...Object.fromEntries(
    Object.entries({
      "is under": "<",
      "is over": ">",
      is: "=",
      "is not": "<>",
      "is at most": "<=",
      "is at least": ">=",
    }).map(([name, sign]) => [name, (column, value) => `${column} ${sign} ${amount(value)}`]),
  ),
  ...EMPTY,
};
const TESTS = {
  int: NUMBERS,
  float: NUMBERS,
  bool: { "is yes": (column) => `${column} = true`, "is no": (column) => `${column} = false` },
  str: {
    ...CONTAINS,
    is: (column, value) => `${column} = ${text(value)}`,
    "is not": (column, value) => `${column} IS NOT ${text(value)}`,
    "matches the regex": (column, value) => `${column} REGEXP ${text(value)}`,
    "does not match the regex": (column, value) =>
      `coalesce(${column}, '') NOT REGEXP ${text(value)}`,
    ...EMPTY,
  },
  list: {
    ...CONTAINS,
    "has the item": (column, value) => `has(${column}, ${text(value)})`,
    "is empty": (column) => `${column} = '[]'`,
    "is not empty": (column) => `${column} <> '[]'`,
  },
};
const CHOICES = {
  indexability: ["indexable", "non_indexable"],
  indexability_reason:
    "noindex canonicalised redirect meta_refresh robots_blocked client_error server_error no_response".split(
      " ",
    ),
};
const ADDRESSES = /^address$|url$|^canonical$|^found_on$/;

/** `key` is the column to start with. `place` is that of a condition to change. */
export function editCondition(crawl, { key = "address", place } = {}) {
  const lines = conditions();
  const sql = h("textarea.code", { rows: 2, spellcheck: "false" }, lines[place] ?? "");
  const joint = h(
    "select",
    h("option", { value: "AND" }, "As well as the other conditions"),
    h("option", { value: "OR" }, "Or instead of the last condition"),
  );
  const isNew = place === undefined;
  const built = isNew && builder(crawl, key, sql);
  const apply = async () => {
    const line = sql.value
      .replace(/'[^']*'|\s+/g, (piece) => (piece[0] === "'" ? piece : " "))
      .trim();
    if (!line) throw new Error(built?.problem ?? "Give a value.");
    const next = !isNew
      ? lines.with(place, line)
      : joint.value === "OR"
        ? lines.with(-1, `${lines.at(-1)} OR ${line}`)
        : [...lines, line];
    await crawl.get("/condition", { where: joined(next) });
    setConditions(next);
  };
  formDialog(
    isNew ? "Add a condition" : "Change the condition",
    "Apply",
    apply,
    built.node,
    isNew && lines.length > 0 && h("label.field", "Combine", joint),
    h("label.field", "As SQL", sql),
    h(
      "p.quiet.small",
      "Join tests with AND, OR and NOT. A URL on which one of the columns was not measured does not match.",
    ),
  );
  (built ? built.value : sql).focus();
}

function builder(crawl, first, sql) {
  const groups = [...Map.groupBy(crawl.layout.columns, ({ group }) => group)].map(
    ([label, columns]) =>
      h(
        "optgroup",
        { label },
        columns.map(({ key, label }) =>
          h("option", { value: key, selected: key === first }, label),
        ),
      ),
  );
  const built = {};
  const write = () => {
    const key = column.value;
    const make = TESTS[crawl.columns.get(key).type][test.value];
    const typed = value.value.trim();
    const name =
      /^[a-z_]\w*$/.test(key) && crawl.columns.get(key).group !== "Custom"
        ? key
        : `"${key.replaceAll('"', '""')}"`;
    // Addresses are stored as a browser requests them.
    const stored = ADDRESSES.test(key) ? typed.replace(/[^\0-\x7f]+/g, encodeURIComponent) : typed;
    value.disabled = make.length < 2;
    built.problem = null;
    try {
      sql.value = value.disabled || typed ? make(name, stored) : "";
    } catch (error) {
      sql.value = "";
      built.problem = error.message;
    }
  };
  const choose = () => {
    const choices = CHOICES[column.value] ?? [];
    const names = Object.keys(TESTS[crawl.columns.get(column.value).type]);
    // "non_indexable" contains "indexable".
    const options = names.map((name) =>
      h("option", { selected: choices.length > 0 && name === "is" }, name),
    );
    put(test, options);
    put(
      suggestions,
      choices.map((each) => h("option", { value: each })),
    );
    write();
  };
  const column = h("select", { onchange: choose }, groups);
  const test = h("select", { onchange: write });
  const value = h("input", { type: "text", list: "values", spellcheck: "false", oninput: write });
  const suggestions = h("datalist", { id: "values" });
  choose();
  const node = h(
    "div.fields.three",
    h("label.field", "Column", column),
    h("label.field", "Test", test),
    h("label.field", "Value", value),
    suggestions,
  );
  return Object.assign(built, { node, value });
}
