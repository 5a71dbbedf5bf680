// Choose a table's columns from all the groups.

import { h } from "../dom.js";
import { dialog, matches } from "../parts.js";

export function pickColumns(crawl, keys, choose) {
  const chosen = new Set(keys);
  const groups = [...Map.groupBy(crawl.layout.columns, ({ group }) => group)].map(
    ([name, columns]) => {
      const labels = columns.map(({ key, label, help }) => {
        const onchange = ({ target }) => chosen[target.checked ? "add" : "delete"](key);
        const box = h("input", {
          type: "checkbox",
          checked: chosen.has(key),
          disabled: key === "address",
          onchange,
        });
        return h("label.switch", { title: help }, box, label);
      });
      return { name, labels, node: h("fieldset", h("legend", name), labels) };
    },
  );
  const oninput = ({ target }) => {
    for (const { name, labels, node } of groups) {
      for (const label of labels)
        label.hidden = !matches(`${name} ${label.textContent}`, target.value);
      node.hidden = labels.every((label) => label.hidden);
    }
  };
  const button = (name, label, act) => {
    const onclick = () => {
      element.close();
      act?.();
    };
    return h(name, { type: "button", onclick }, label);
  };
  const element = dialog(
    "Columns",
    h("input", {
      type: "search",
      "aria-label": "Find a column",
      placeholder: "Find a column",
      oninput,
    }),
    h(
      "div.picker",
      h(
        "div",
        groups.map(({ node }) => node),
      ),
    ),
    h(
      "div.row",
      button("button.primary", "Apply", () => choose([...chosen])),
      button("button", "Use the tab's own", () => choose(null)),
      button("button", "Cancel"),
    ),
  );
}
