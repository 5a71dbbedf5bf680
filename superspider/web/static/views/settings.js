// A crawl's settings, its mutes, and its segments, extractors and searches.

import { changed, crawlAgain, withCredentials } from "../actions.js";
import { get, post, save } from "../api.js";
import { h, put } from "../dom.js";
import { number, readable } from "../format.js";
import { go } from "../history.js";
import { action, card, page, pairs, state, table } from "../parts.js";
import { field, mark, setValue, typedValue } from "./fields.js";

export async function settings(crawl, _, signal) {
  const [own, all] = await Promise.all([
    crawl.get("/settings", {}, signal),
    get("/settings", {}, signal),
  ]);
  const plain = all.filter(
    ({ name, kind }) => name in own.settings && kind !== "records" && name !== "mute",
  );
  const value = (each) =>
    each === true ? "On" : each === false ? "Off" : [each].flat().join(", ");
  const tools = h(
    "div.row.wraps",
    action("Download as TOML", () => save(new Blob([own.toml]), "superspider.toml")),
    !crawl.isGoing && [
      h("a.button", { href: `/new?from=${crawl.state.id}` }, "Change, and crawl again…"),
      action("Crawl again", () => crawlAgain(crawl), { class: "primary" }),
    ],
  );
  const node = page(
    "Settings",
    { about: `Of this crawl of ${readable(crawl.state.target)}`, tools },
    card(
      "What differs from the defaults",
      plain.length
        ? pairs(plain.map(({ name, label }) => [label, value(own.settings[name])]))
        : h("p.quiet", "Nothing."),
    ),
    card("Mutes", mutes(crawl, own.mutes)),
    !crawl.isGoing &&
      custom(
        crawl,
        own.settings,
        all.filter(({ kind }) => kind === "records"),
      ),
  );
  return { title: "Settings", node: h("div.narrow", node) };
}

function mutes(crawl, rows) {
  if (!rows.length) return state("Nothing is muted", "Mute a finding from its row or its ticket.");
  const cells = ({ code, title, pattern, reason, findings }) => {
    const lift = async () => {
      await crawl.post("/audit", { unmute: [`${code} ${pattern}`] });
      changed("The mute is lifted.");
    };
    return [
      title,
      placeOf(crawl, pattern),
      reason,
      number(findings),
      !crawl.isGoing &&
        action("Lift", lift, { class: "small", "aria-label": `Lift the mute of ${title}` }),
    ];
  };
  return table(["Finding", "Where", "Reason", "#Findings", "#Undo"], rows.map(cells));
}

/** A mute on chosen URLs is a pattern that spells them out. */
function placeOf(crawl, pattern) {
  const listed = pattern.match(/^\^\(\?:(http.*)\)\$$/)?.[1].split(/\|(?=http)/);
  if (!listed) return pattern === "." ? "Everywhere" : h("code", pattern);
  const first = crawl.short(listed[0].replace(/\\(.)/g, "$1"));
  return listed.length > 1 ? `${first} and ${number(listed.length - 1)} more` : first;
}

function custom(crawl, stored, settings) {
  const url = h("input", {
    type: "text",
    spellcheck: "false",
    placeholder: crawl.layout.has_source ? "A page of each template" : "/",
  });
  const samples = new Map();
  const preview = async (tried, signal) => {
    const page = url.value.trim() || undefined;
    if (crawl.layout.has_source || tried.segments || tried.custom_searches?.[0].scope === "text")
      return crawl.post("/preview", { settings: tried, url: page }, signal);
    const target = new URL(page ?? "/", crawl.layout.origin ?? crawl.state.target).href;
    if (!samples.has(target))
      samples.set(target, await post("/samples", { target, based_on: crawl.state.id }));
    const found = await post(
      `/crawls/${samples.get(target).id}/preview`,
      { settings: tried },
      signal,
    );
    return { ...found, note: "This crawl kept no HTML, so the page was fetched now:" };
  };
  const fields = settings.map((setting) => field(setting, { preview }));
  for (const each of fields) setValue(each, stored[each.name]);
  const typed = () => Object.fromEntries(fields.map((each) => [each.name, typedValue(each) ?? []]));
  const problem = h("p.problem", { role: "alert" });
  const attempt = (work) => async () => {
    put(problem);
    for (const each of fields) mark(each);
    try {
      await work();
    } catch (error) {
      const wrong = fields.find(({ name }) => name === error.field);
      if (wrong) mark(wrong, error.message);
      else put(problem, error.message);
    }
  };
  const apply = async () => {
    await crawl.post("/audit", { settings: typed() });
    changed("Applied. The Custom tab has the results.");
  };
  const again = () =>
    withCredentials(crawl.state, "Start", async (credentials) => {
      const { id } = await crawl.post("/again", { ...credentials, custom: typed() });
      go(`/crawls/${id}`);
    });
  return card(
    "Segments, extractors and searches",
    fields.map(({ node }) => node),
    h("label.field", "Preview on this page", url),
    problem,
    h(
      "div.row.wraps",
      action("Apply to this crawl", attempt(apply), { class: "primary" }),
      !crawl.layout.has_source && action("Crawl again with them", attempt(again)),
    ),
  );
}
