// The form that starts a crawl.

import { encoded, get, post } from "../api.js";
import { nameOf } from "../crawl.js";
import { h, put } from "../dom.js";
import { count, moment } from "../format.js";
import { go, parameters } from "../history.js";
import { card, matches, page } from "../parts.js";
import { field, mark, setValue, typedValue } from "./fields.js";
import { profilesBar } from "./profiles.js";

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
  map: [
    "Redirect map",
    "Test old and new URLs",
    "An old and a new URL a line",
    "https://example.com/old https://example.com/new",
  ],
};
const takesFile = (mode) => mode === "list" || mode === "map";
const COMMON = ["project_name", "max_urls", "store_html", "no_external"];
const LAST_GROUPS = ["Shortcuts", "Output", "Export", "Client report"];

export async function newCrawl(signal) {
  const { from } = parameters();
  const [settings, { crawls }, own] = await Promise.all([
    get("/settings", {}, signal),
    get("/crawls", {}, signal),
    from && get(`/crawls/${encodeURIComponent(from)}/settings`, {}, signal),
  ]);
  const finished = crawls.filter(({ status }) => status === "finished");
  const earlier = finished.map((run) => [run.id, `${moment(run.started_at)}, ${nameOf(run)}`]);
  const baselines = [["", "None"], ["last", "The last crawl of this site"], ...earlier];
  const model = crawls.find(({ id }) => id === from);
  const target = targetPart(model);
  const preview = previewer(finished, () => request(target, fields, from));
  const fields = settings.map((setting) => field(setting, { baselines, preview }));
  const fill = (values) => {
    for (const each of fields)
      if (!each.secret || each.name in values) setValue(each, values[each.name]);
    for (const { name, node } of fields)
      if (name in values) node.closest("details")?.setAttribute("open", "");
  };
  const problem = h("p.problem", { role: "alert" });
  const start = h("button.primary.large", "Start");
  const onsubmit = async (event) => {
    event.preventDefault();
    if (start.ariaBusy) return;
    start.ariaBusy = "true";
    put(problem);
    for (const each of [...fields, target]) mark(each);
    try {
      const { id } = await post("/crawls", await request(target, fields, from));
      go(`/crawls/${id}`);
    } catch (error) {
      const isOfTarget = /URL|list/.test(error.message) && target;
      const wrong = fields.find(({ name }) => name === error.field) ?? isOfTarget;
      if (wrong) mark(wrong, error.message);
      else put(problem, error.message);
    } finally {
      start.ariaBusy = null;
    }
  };
  const labelOf = (name) => fields.find((each) => each.name === name)?.label ?? name;
  const profiles = await profilesBar({ read: () => typedSettings(fields), fill, labelOf }, signal);
  const common = COMMON.map((name) => fields.find((each) => each.name === name));
  const form = h(
    "form",
    { onsubmit, novalidate: true },
    card(
      null,
      target.modes,
      target.node,
      h(
        "div.fields",
        common.map(({ node }) => node),
      ),
    ),
    settingsPart(
      fields.filter((each) => !common.includes(each)),
      profiles,
    ),
    h("div.submit", start, problem),
  );
  if (own) fill({ ...own.settings, baseline: from });
  const about = model
    ? `With the settings and files of the crawl of ${moment(model.started_at)}.`
    : "It obeys robots.txt and sends at most 10 requests a second, unless a setting says otherwise.";
  const node = h("div.narrow", page("New crawl", { about }, form));
  return { title: "New crawl", node, shown: () => target.input.focus() };
}

/** Tries records on the site's last crawl, or else on its start page, which is fetched once. */
function previewer(finished, wanted) {
  const samples = new Map();
  return async (settings, signal) => {
    const body = await wanted();
    const start = body.target.trim().split(/\s/)[0];
    const host = start.replace(/^\w+:\/\/|\/.*/g, "");
    const last = finished.find((run) => run.id === body.based_on || run.hosts.includes(host));
    const ask = (id) => post(`/crawls/${id}/preview`, { settings }, signal);
    if (last && (settings.segments || last.has_source))
      return { ...(await ask(last.id)), note: `In the crawl of ${moment(last.started_at)}:` };
    if (!start) throw new Error("Give the start URL for a preview.");
    if (!samples.has(start)) {
      const sample = post("/samples", {
        ...body,
        target: start,
        files: { ...body.files, list: [] },
      });
      samples.set(start, sample);
      sample.catch(() => samples.delete(start));
    }
    return { ...(await ask((await samples.get(start)).id)), note: "On the start page alone:" };
  };
}

function targetPart(model) {
  const url = h("input.large", {
    type: "text",
    inputmode: "url",
    spellcheck: "false",
    name: "target",
  });
  const pasted = h("textarea", { rows: 6, spellcheck: "false" });
  const file = h("input", { type: "file" });
  const inputs = h("div");
  const problem = h("p.problem.small");
  const part = { url, pasted, file, problem, node: h("div", inputs, problem) };
  const first = model?.mode ?? "site";
  if (model && first !== "list" && !model.is_hosted) url.value = model.target;
  const choose = (mode) => {
    const [, , label, placeholder] = MODES[mode];
    part.mode = mode;
    part.input = takesFile(mode) ? pasted : url;
    part.input.placeholder = model && mode === first ? `As before: ${model.target}` : placeholder;
    const upload = h("label.field", "Or a file: text, CSV or XLSX", file);
    put(inputs, h("label.field", label, part.input), takesFile(mode) && upload);
  };
  const modes = Object.entries(MODES).map(([mode, [label, about]]) => {
    const radio = h("input", {
      type: "radio",
      name: "mode",
      checked: mode === first,
      onchange: () => choose(mode),
    });
    return h("label", radio, h("span", h("strong", label), h("span.quiet.small", about)));
  });
  choose(first);
  part.modes = h("div.modes", { role: "radiogroup", "aria-label": "What to crawl" }, modes);
  return part;
}

function settingsPart(fields, profiles) {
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
    h("div.heading", profiles),
    groups.map(([details]) => details),
  );
}

function typedSettings(fields) {
  return Object.fromEntries(fields.map((each) => [each.name, typedValue(each)]));
}

async function request({ mode, input: typed, file }, fields, from) {
  const uploads = fields
    .filter(({ kind }) => kind === "file")
    .map(({ name, input }) => [name, input]);
  const files = {};
  for (const [name, input] of takesFile(mode) ? [...uploads, ["list", file]] : uploads) {
    files[name] = await Promise.all([...input.files].map(encoded));
  }
  return { mode, target: typed.value, settings: typedSettings(fields), files, based_on: from };
}
