// The form that starts a crawl.

import { get, post } from "../api.js";
import { nameOf } from "../crawl.js";
import { h, put } from "../dom.js";
import { count, moment } from "../format.js";
import { go } from "../history.js";
import { card, matches, page } from "../parts.js";

const MODES = {
  site: ["Site", "Follow links and sitemaps", "Start URL", "example.com"],
  page: ["Single page", "Audit one URL", "Page URL", "https://example.com/pricing"],
  list: [
    "List",
    "Exactly the URLs you give",
    "URLs, one a line",
    "https://example.com/a\nhttps://example.com/b",
  ],
  sitemap: ["Sitemap", "The URLs of a sitemap", "Sitemap URL", "https://example.com/sitemap.xml"],
};
const COMMON = ["project_name", "max_urls", "store_html", "no_external"];
const LAST_GROUPS = ["Shortcuts", "Output", "Export"];
const MAX_UPLOAD = 200 * 1024 * 1024;

export async function newCrawl(signal) {
  const [settings, { crawls }] = await Promise.all([
    get("/settings", {}, signal),
    get("/crawls", {}, signal),
  ]);
  const earlier = crawls
    .filter(({ status }) => status === "finished")
    .map((run) => [run.id, `${moment(run.started_at)}, ${nameOf(run)}`]);
  const baselines = [["", "None"], ["last", "The last crawl of this site"], ...earlier];
  const fields = settings.map((setting) => field(setting, baselines));
  const target = targetPart();
  const problem = h("p.problem", { role: "alert" });
  const start = h("button.primary.large", "Start");
  const onsubmit = async (event) => {
    event.preventDefault();
    if (start.ariaBusy) return;
    start.ariaBusy = "true";
    put(problem);
    try {
      const { id } = await post("/crawls", await request(target, fields));
      go(`/crawls/${id}`);
    } catch (error) {
      put(problem, error.message);
      const named = error.message.match(/--[\w-]+/)?.[0];
      reveal(fields.find(({ flag }) => flag === named)?.input);
    } finally {
      start.ariaBusy = null;
    }
  };
  const common = COMMON.map((name) => fields.find((each) => each.name === name));
  const form = h(
    "form",
    { onsubmit, novalidate: true },
    card(
      null,
      target.node,
      h(
        "div.fields",
        common.map(({ node }) => node),
      ),
    ),
    settingsPart(fields.filter((each) => !common.includes(each))),
    h("div.submit", start, problem),
  );
  const about =
    "It obeys robots.txt and sends at most 10 requests a second, unless a setting says otherwise.";
  const node = h("div.narrow", page("New crawl", { about }, form));
  return { title: "New crawl", node, shown: () => target.url.focus() };
}

function targetPart() {
  const url = h("input.large", {
    type: "text",
    inputmode: "url",
    spellcheck: "false",
    name: "target",
  });
  const pasted = h("textarea", { rows: 6, spellcheck: "false" });
  const file = h("input", { type: "file" });
  const inputs = h("div");
  const part = { url, pasted, file };
  const choose = (mode) => {
    const [, , label, placeholder] = MODES[mode];
    part.mode = mode;
    url.placeholder = pasted.placeholder = placeholder;
    const upload = h("label.field", "Or a file: text, CSV or XLSX", file);
    put(inputs, h("label.field", label, mode === "list" ? pasted : url), mode === "list" && upload);
  };
  const modes = Object.entries(MODES).map(([mode, [label, about]]) => {
    const radio = h("input", {
      type: "radio",
      name: "mode",
      checked: mode === "site",
      onchange: () => choose(mode),
    });
    return h("label", radio, h("span", h("strong", label), h("span.quiet.small", about)));
  });
  choose("site");
  part.node = [
    h("div.modes", { role: "radiogroup", "aria-label": "What to crawl" }, modes),
    inputs,
  ];
  return part;
}

function settingsPart(fields) {
  const ordered = fields.toSorted(
    (a, b) => LAST_GROUPS.includes(a.group) - LAST_GROUPS.includes(b.group),
  );
  const groups = [...Map.groupBy(ordered, ({ group }) => group)].map(([name, members]) => {
    const summary = h("summary", name, h("span.quiet.small", count(members.length, "setting")));
    return [
      h(
        "details",
        summary,
        h(
          "div.fields",
          members.map(({ node }) => node),
        ),
      ),
      members,
    ];
  });
  const oninput = ({ target: { value } }) => {
    for (const { node, name } of fields)
      node.hidden = !matches(`${node.textContent} ${name}`, value);
    for (const [details, members] of groups) {
      details.hidden = members.every(({ node }) => node.hidden);
      details.open = Boolean(value);
    }
  };
  const onkeydown = (event) => event.key === "Enter" && event.preventDefault();
  const label = "Find a setting";
  const search = h("input", {
    type: "search",
    id: "search",
    "aria-label": label,
    placeholder: label,
    oninput,
    onkeydown,
  });
  return h(
    "section.card",
    h("div.heading", h("h2", "Settings"), search),
    groups.map(([details]) => details),
  );
}

function field(setting, baselines) {
  const { kind, name, form, secret } = setting;
  const usual = String(setting.default ?? "");
  const attributes = {
    name,
    "aria-describedby": `help-${name}`,
    spellcheck: "false",
    autocomplete: "off",
  };
  const placeholder = usual || (/[:=]/.test(form) ? form : "");
  const input = {
    switch: () => h("input", { ...attributes, type: "checkbox", checked: setting.default }),
    file: () => h("input", { ...attributes, type: "file", multiple: name === "word_list" }),
    choice: () =>
      h(
        "select",
        attributes,
        setting.choices.map((choice) => h("option", choice)),
      ),
    crawl: () =>
      h(
        "select",
        attributes,
        baselines.map(([value, text]) => h("option", { value }, text)),
      ),
    lines: () =>
      h("textarea", {
        ...attributes,
        rows: 2,
        placeholder: usual || `${form.replaceAll("'", "")}, one a line`,
      }),
    json: () => h("textarea", { ...attributes, rows: 2, placeholder: '[{"name": …}]' }),
    number: () => h("input", { ...attributes, type: "text", inputmode: "decimal", placeholder }),
    text: () => h("input", { ...attributes, type: secret ? "password" : "text", placeholder }),
  }[kind]();
  const label =
    kind === "switch" ? h("label.switch", input, setting.label) : h("label", setting.label, input);
  const node = h("div.field", label, h("span.quiet.small", { id: `help-${name}` }, setting.help));
  return { ...setting, input, node };
}

/** Undefined for a setting that was left alone. */
function typedValue({ kind, input, default: usual }) {
  if (kind === "switch") return input.checked === usual ? undefined : input.checked;
  const text = input.type === "password" ? input.value : input.value.trim();
  if (!text || kind === "file") return undefined;
  return kind === "lines" ? text.split("\n").filter((line) => line.trim()) : text;
}

async function request({ mode, url, pasted, file }, fields) {
  const uploads = fields
    .filter(({ kind }) => kind === "file")
    .map(({ name, input }) => [name, input]);
  const files = {};
  for (const [name, input] of mode === "list" ? [...uploads, ["list", file]] : uploads) {
    files[name] = await Promise.all([...input.files].map(encoded));
  }
  const settings = Object.fromEntries(fields.map((each) => [each.name, typedValue(each)]));
  return { mode, target: (mode === "list" ? pasted : url).value, settings, files };
}

function encoded(file) {
  if (file.size > MAX_UPLOAD) throw new Error(`${file.name} is over the limit of 200 MB.`);
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () =>
      resolve({ name: file.name, content: reader.result.split(";base64,")[1] ?? "" });
    reader.onerror = () => reject(new Error(`${file.name} cannot be read. Choose it again.`));
    reader.readAsDataURL(file);
  });
}

function reveal(input) {
  input?.closest("details")?.setAttribute("open", "");
  input?.focus();
}
