// A page's search result as it would look, with a draft of a better title and description.

import { download } from "../api.js";
import { h, put } from "../dom.js";
import { readable } from "../format.js";
import { action, debounced, state, toast } from "../parts.js";

export function hasSnippet(row) {
  return row.status_code === 200 && row.title_count !== null;
}

export function snippetEditor({ crawl, row, edit, preview }) {
  if (!hasSnippet(row)) return state("Only a page that answers 200 has a search result");
  const { host, pathname } = new URL(row.address);
  const own =
    row.address.startsWith(`${crawl.layout.origin}/`) &&
    crawl.layout.readable_origin.split("//")[1];
  const trail = readable([own || host, ...pathname.split("/").filter(Boolean)].join(" › "));
  const result = h("div.serp");
  const live = { title: row.title ?? "", description: row.meta_description ?? "" };
  const meters = { title: h("span.small"), description: h("span.small") };
  const draw = ({ title, description, sizes }) => {
    put(
      result,
      h("div.trail", trail),
      h("div.headline", { dir: "auto" }, title ?? h("i", "No title: a search engine makes one up")),
      h(
        "div.quiet",
        { dir: "auto" },
        description ?? h("i", "No description: a search engine picks from the text"),
      ),
    );
    for (const [name, size] of Object.entries(sizes)) {
      const isOver = size.pixels > size.max_pixels || size.characters > size.max_characters;
      meters[name].className = isOver ? "small problem" : "small quiet";
      put(
        meters[name],
        `${size.pixels} of ${size.max_pixels} pixels, ${size.characters} of ${size.max_characters} characters`,
      );
    }
  };
  const typed = () => ({ title: inputs.title.value, description: inputs.description.value });
  const measure = debounced(
    async (signal) => draw(await crawl.get("/snippet", typed(), signal)),
    30,
  );
  const note = h("span.quiet.small", { role: "status" }, edit && "This is your draft.");
  // At once, so that moving on to the next row loses nothing.
  const save = async () => {
    const saved = await crawl.post("/snippet", { url: row.address, ...typed() });
    put(note, saved.edit ? "Your draft is saved." : "As on the page.");
  };
  let saving = Promise.resolve();
  const onchange = () => {
    saving = saving.then(save).catch((error) => toast(error.message));
  };
  const attributes = { maxlength: 2000, dir: "auto", oninput: measure, onchange };
  const inputs = {
    title: h("input", { ...attributes, type: "text", value: edit?.title ?? live.title }),
    description: h("textarea", { ...attributes, rows: 2 }, edit?.description ?? live.description),
  };
  const discard = () => {
    for (const name of Object.keys(inputs)) inputs[name].value = live[name];
    measure();
    onchange();
  };
  const exported = () => saving.then(() => download(`${crawl.path}/reports/snippet_edits`));
  draw(preview);
  if (edit) measure();
  return h(
    "div.snippet-editor",
    h(
      "div",
      result,
      row.indexability === "non_indexable" &&
        h("p.notice.warning", "This page is not indexable, so it would not be shown."),
    ),
    !crawl.isGoing &&
      h(
        "div",
        h("div.field", h("label", "Title", inputs.title), meters.title),
        h("div.field", h("label", "Description", inputs.description), meters.description),
        h(
          "div.row.wraps",
          action("Export all drafts", exported, { class: "small" }),
          action("Discard this draft", discard, { class: "small" }),
          note,
        ),
      ),
  );
}
