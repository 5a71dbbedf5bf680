// The input for one setting, and the value that it holds.

import { h, put } from "../dom.js";
import { Records } from "./records.js";

/** `preview` is what a list of records tries its entries out with. */
export function field(setting, { baselines, preview }) {
  const { kind, name, form, secret, suggestions } = setting;
  const usual = String(setting.default ?? "");
  const help = h("span.quiet.small", { id: `help-${name}` }, setting.help);
  const problem = h("p.problem.small", { id: `problem-${name}` });
  if (kind === "records") {
    const records = new Records(setting, preview);
    const node = h("div.field.spans", h("h3", setting.label), help, records.node, problem);
    return { ...setting, records, input: records.add, node, problem };
  }
  const attributes = {
    name,
    "aria-describedby": `problem-${name} help-${name}`,
    spellcheck: "false",
    autocomplete: "off",
  };
  const placeholder = usual || (/[:=]/.test(form) ? form : "");
  const options = (pairs) => pairs.map(([value, text]) => h("option", { value }, text));
  const input = {
    switch: () => h("input", { ...attributes, type: "checkbox", checked: setting.default }),
    file: () => h("input", { ...attributes, type: "file", multiple: name === "word_list" }),
    choice: () => h("select", attributes, options(setting.choices.map((each) => [each, each]))),
    crawl: () => h("select", attributes, options(baselines)),
    lines: () =>
      h("textarea", {
        ...attributes,
        rows: 2,
        placeholder: usual || `${form.replaceAll("'", "")}, one a line`,
      }),
    number: () => h("input", { ...attributes, type: "text", inputmode: "decimal", placeholder }),
    text: () =>
      h("input", {
        ...attributes,
        type: secret ? "password" : "text",
        placeholder,
        list: suggestions && `choices-${name}`,
      }),
  }[kind]();
  const label =
    kind === "switch" ? h("label.switch", input, setting.label) : h("label", setting.label, input);
  const list =
    suggestions &&
    h("datalist", { id: `choices-${name}` }, options(suggestions.map((each) => [each, each])));
  return { ...setting, input, problem, node: h("div.field", label, list, problem, help) };
}

/** Undefined for a setting that was left alone. */
export function typedValue({ kind, input, records, default: usual }) {
  if (kind === "records") return records.value.length ? records.value : undefined;
  if (kind === "switch") return input.checked === usual ? undefined : input.checked;
  const text = input.type === "password" ? input.value : input.value.trim();
  if (!text || kind === "file" || (kind === "choice" && text === usual)) return undefined;
  return kind === "lines" ? text.split("\n").filter((line) => line.trim()) : text;
}

/** Undefined brings back the default. */
export function setValue({ kind, input, records, default: usual }, value) {
  const line = (item) => (typeof item === "object" ? muteLine(item) : item);
  if (kind === "records") records.value = value ?? [];
  else if (kind === "switch") input.checked = value ?? usual;
  else if (kind === "choice") input.value = value ?? usual;
  else if (kind !== "file") input.value = [value ?? []].flat().map(line).join("\n");
}

function muteLine(mute) {
  const { code, pattern, reason } = mute;
  return /\s/.test(pattern) || reason.includes("\n")
    ? JSON.stringify(mute)
    : `${code} ${pattern} ${reason}`;
}

/** Put a message beside its field, and bring that into sight. No message clears it. */
export function mark({ input, node, problem }, message) {
  put(problem, message);
  problem.role = message ? "alert" : null;
  input.ariaInvalid = message && input.tagName !== "BUTTON" ? "true" : null;
  if (!message) return;
  node.hidden = false;
  const group = node.closest("details");
  if (group) Object.assign(group, { open: true, hidden: false });
  input.focus({ preventScroll: true });
  node.scrollIntoView({ block: "center" });
}
