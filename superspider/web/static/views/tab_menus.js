// What can be done with the rows in view: keep the view, act on them, export them.

import { changeRule, fetchAgain, mute } from "../actions.js";
import { download, get, post, withQuery } from "../api.js";
import { h, put } from "../dom.js";
import { count } from "../format.js";
import { parameters } from "../history.js";
import { action, formats, formDialog, menu, toast } from "../parts.js";

/** A menu whose items are made each time that it opens. */
function freshMenu(label, id, items) {
  const [button, list] = menu(label, id);
  list.addEventListener("beforetoggle", async ({ newState }) => {
    if (newState === "open") put(list, await items().catch((error) => h("p", error.message)));
  });
  return [button, list];
}

export function viewsMenu(view) {
  const save = () => {
    view.enterSearch();
    const name = h("input", { type: "text", required: true, maxlength: 200 });
    // A ticket belongs to one crawl.
    const { item, ...kept } = { ...parameters(), columns: view.keys.join(",") };
    const work = async () => {
      await post("/saved/views", { name: name.value, tab: view.about.id, parameters: kept });
      toast("Saved. It is under Views, in every crawl.");
    };
    formDialog("Save this view", "Save", work, h("label.field", "Name", name));
  };
  const row = ({ name, tab, parameters: given }) =>
    h(
      "div.row",
      h("a.grow", { href: withQuery(`${view.crawl.path}/tabs/${tab}`, given) }, name),
      action("×", () => post("/saved/views/remove", { name }), {
        "aria-label": `Remove the view ${name}`,
        class: "small",
      }),
    );
  return freshMenu("Views", "views", async () => [
    (await get("/saved/views")).map(row),
    action("Save this view…", save),
  ]);
}

export function actionsMenu(view) {
  return freshMenu("Act", "act", async () => {
    const { crawl, loaded, query: selection } = view;
    if (crawl.isGoing) return h("p.quiet", "Wait for the crawl to end.");
    if (!loaded?.total) return h("p.quiet", "There is no row to act on.");
    const these = loaded.total > 1 ? `these ${count(loaded.total, "URL")}` : "this URL";
    const rule = view.filters?.find(({ code }) => code && code === loaded.rule);
    return [
      action(`Fetch ${these} again`, () => fetchAgain(crawl, { selection })),
      rule && [
        action("Mute…", () => mute(crawl, rule, { selection, label: `On ${these}` })),
        action("Change its severity or threshold…", () => changeRule(crawl, rule)),
      ],
    ];
  });
}

export function exportMenu(view) {
  const row = (label, what, links) => {
    const work = (format) => {
      view.enterSearch();
      const { crawl, query, loaded } = view;
      return download(`${crawl.path}/export`, { ...query, as_of: loaded?.as_of, format, links });
    };
    return h("div.row", h("span.grow", label), formats(view.crawl, what, work));
  };
  return menu(
    "Export",
    "export",
    row("This view", "Export this view"),
    row("Its inlinks", "Export its inlinks", "in"),
    row("Its outlinks", "Export its outlinks", "out"),
  );
}
