// One tab: its toolbar, its rows, and beside them its filters.

import { download } from "../api.js";
import { h, put, redraw } from "../dom.js";
import { count, notMeasured, shown } from "../format.js";
import { Grid } from "../grid.js";
import { go, here, parameters, remember } from "../history.js";
import { action, state, toast } from "../parts.js";
import { pickColumns } from "./column_picker.js";
import { filterPanel } from "./filter_panel.js";

const SELECTING = [
  "filter",
  "search",
  "search_in",
  "segment",
  "folder",
  "slice",
  "item",
  "sort",
  "descending",
];
const WIDE =
  /title$|description$|^h[12]$|url$|canonical$|match$|found_on|reason$|issues|not_measured|_image$/;

export async function tab(crawl, given, signal, id) {
  const about = crawl.layout.tabs.find((each) => each.id === id);
  if (!about) throw new Error("There is no such tab.");
  const view = new TabView(crawl, about);
  await view.update(given);
  if (signal.aborted) view.close();
  return {
    title: about.label,
    node: view.node,
    update: (next) => view.update(next),
    refresh: () => Promise.all([view.loadRows(view.grid), view.loadFilters()]),
    close: () => view.close(),
    shown: () =>
      history.state?.active !== undefined &&
      !document.activeElement.id.startsWith("s") &&
      view.grid.table.focus(),
  };
}

class TabView {
  constructor(crawl, about) {
    Object.assign(this, { crawl, about, loading: new AbortController(), given: {} });
    this.grid = new Grid({
      label: `URLs of ${about.label}`,
      cell: (row, key, isUnmeasured) => this.cell(row, key, isUnmeasured),
      onSort: (key) => this.sortBy(key),
      onOpen: (row) => go(this.urlHref(row)),
      onError: (error) => toast(error.message),
    });
    this.heading = h("div.title");
    this.message = h("div.message");
    this.panel = h("aside.panel", { "aria-label": "Filters" });
    this.rows = h("div.rows", this.grid.node, this.message);
    this.node = h("div.tab", h("div.work", this.heading, this.toolbar(), this.rows), this.panel);
    this.keepPlace = () =>
      this.node.isConnected && remember({ first: this.grid.first, active: this.grid.active });
    addEventListener("leaving", this.keepPlace);
    this.loadFilters();
  }

  close() {
    removeEventListener("leaving", this.keepPlace);
    clearTimeout(this.typing);
    this.loading.abort();
    this.grid.close();
  }

  get keys() {
    const chosen = this.given.columns ?? localStorage[`columns ${this.about.id}`];
    const known = chosen?.split(",").filter((key) => this.crawl.columns.has(key));
    return known?.length ? known : this.about.columns;
  }

  get query() {
    const selecting = SELECTING.map((name) => [name, this.given[name]]);
    return { tab: this.about.id, ...Object.fromEntries(selecting), columns: this.keys.join(",") };
  }

  get filter() {
    return this.filters?.find(({ filter }) => filter === (this.given.filter ?? "all"));
  }

  toolbar() {
    const { segments, templates, has_source } = this.crawl.layout;
    const select = (name, label, options) => {
      const onchange = ({ target }) => go(here({ [name]: target.value }));
      return h(
        "select",
        { "aria-label": label, onchange },
        options.map(([value, text]) => h("option", { value }, text)),
      );
    };
    const search = () => {
      clearTimeout(this.typing);
      go(here({ search: this.search.value.trim() }), { replace: Boolean(this.given.search) });
    };
    const oninput = () => {
      clearTimeout(this.typing);
      // Reading every page takes too long to do for each letter.
      if (!this.given.search_in || !this.search.value) this.typing = setTimeout(search, 300);
    };
    const onkeydown = ({ key }) => key === "Enter" && search();
    this.search = h("input", {
      type: "search",
      id: "search",
      "aria-label": "Search",
      oninput,
      onkeydown,
    });
    const places = [
      ["", "in address and headings"],
      ["text", "in page text"],
      has_source && ["source", "in HTML source"],
    ];
    this.searchIn = select("search_in", "Where to search", places.filter(Boolean));
    this.segment = select("segment", "Segment", [
      ["", "All segments"],
      ...segments.map((name) => [name, name]),
      ...templates.map((name) => [name, name.replace("template:", "Template ")]),
    ]);
    const columns = () => pickColumns(this.crawl, this.keys, (keys) => this.setColumns(keys));
    const exports = ["csv", "xlsx", "json"].map((format) => {
      const work = () =>
        download(`${this.crawl.path}/export`, { ...this.query, as_of: this.loaded?.as_of, format });
      return action(format.toUpperCase(), work, {
        "aria-label": `Export this view as ${format.toUpperCase()}`,
        title: "Export this view",
      });
    });
    return h(
      "div.toolbar",
      h("div.joined.grow", this.search, this.searchIn),
      segments.length + templates.length > 0 && this.segment,
      h("button", { type: "button", onclick: columns }, "Columns"),
      h("div.joined", exports),
    );
  }

  /** Null brings back the tab's own. */
  setColumns(keys) {
    if (keys) localStorage[`columns ${this.about.id}`] = keys.join(",");
    else delete localStorage[`columns ${this.about.id}`];
    go(here({ columns: keys?.join(",") }));
  }

  sortBy(key) {
    const { sort, descending } = this.given;
    const next =
      sort !== key
        ? { sort: key, descending: null }
        : descending
          ? { sort: null, descending: null }
          : { descending: true };
    go(here(next));
  }

  update(given) {
    this.given = given;
    if (
      this.search.value.trim() !== (given.search ?? "") &&
      document.activeElement !== this.search
    ) {
      this.search.value = given.search ?? "";
    }
    this.search.placeholder = given.search_in ? "Search, then Enter" : "Search";
    this.searchIn.value = given.search_in ?? "";
    this.segment.value = given.segment ?? "";
    this.loaded = null;
    this.rows.ariaBusy = "true";
    this.drawAround();
    return this.loadRows({ first: 0, active: 0, ...history.state });
  }

  async loadRows({ first, active }) {
    this.loading.abort();
    this.loading = new AbortController();
    const { signal } = this.loading;
    const { query } = this;
    const isRefresh = Boolean(this.loaded);
    try {
      const loaded = await this.crawl.get("/rows", { ...query, ...Grid.windowAt(first) }, signal);
      const fetchWindow = (window) =>
        this.crawl.get("/rows", { ...query, ...window, as_of: loaded.as_of }, signal);
      const readOn = isRefresh && this.grid.first;
      this.loaded = loaded;
      this.grid.show({ columns: this.columns(loaded), loaded, fetchWindow, first, active });
      if (isRefresh) this.grid.moveTo(readOn);
      this.drawAround();
    } catch (error) {
      if (signal.aborted) return;
      const reset = h("a.button", { href: location.pathname }, "Show the whole tab");
      put(
        this.message,
        state(
          error.message,
          null,
          action("Try again", () => this.update(parameters())),
          reset,
        ),
      );
    }
    this.rows.ariaBusy = null;
  }

  async loadFilters() {
    try {
      this.filters = await this.crawl.get(`/tabs/${this.about.id}`);
      this.drawAround();
    } catch (error) {
      put(this.panel, state(error.message));
    }
  }

  columns({ labels }) {
    const { sort, descending } = this.given;
    const columns = Object.entries(labels).map(([key, label]) => {
      const column = this.crawl.columns.get(key);
      const isNumber = ["int", "float"].includes(column?.type) && !key.endsWith("status_code");
      const fitted = Math.max(
        Math.round(label.length * 6.8) + 34,
        column?.type === "str" ? 120 : 104,
      );
      const width =
        key === "address"
          ? 260
          : !column
            ? 380
            : WIDE.test(key) && key !== "indexability_reason"
              ? 280
              : fitted;
      const sorted = key === sort ? (descending ? "descending" : "ascending") : null;
      return { key, label, help: column?.help, isNumber, width, sorted, sortable: Boolean(column) };
    });
    // The evidence comes straight after the address.
    return [columns[0], ...columns.slice(1).sort((a, b) => a.sortable - b.sortable)];
  }

  urlHref({ address }) {
    const { search, search_in } = this.given;
    const inside = search && search_in ? { panel: search_in, mark: search } : {};
    return this.crawl.href("/url", { url: address, ...inside });
  }

  cell(row, key, isUnmeasured) {
    if (key === "address")
      return this.crawl.urlLink(row.address, { href: this.urlHref(row), tabindex: -1 });
    const { origin } = this.crawl.layout;
    if (key === "detail" && origin) return row.detail?.replaceAll(`${origin}/`, "/");
    return isUnmeasured ? notMeasured() : shown(key, row[key], origin);
  }

  drawAround() {
    const { given, loaded, filter } = this;
    const narrowed = {
      slice: loaded?.slice,
      item: given.item && "Of one item of the plan",
      folder: given.folder && `In ${this.crawl.short(given.folder)}`,
    };
    const chips = Object.entries(narrowed)
      .filter(([, text]) => text)
      .map(([name, text]) =>
        h("a.chip", { href: here({ [name]: null }), title: "Remove" }, text, " ×"),
      );
    const isUnmeasured = filter?.urls === null;
    const total = loaded
      ? isUnmeasured
        ? "not measured"
        : count(loaded.total, "URL")
      : "Loading…";
    const title = [
      this.about.label,
      given.filter && filter && h("span.quiet", ` / ${filter.title}`),
    ];
    put(this.heading, h("h1", title), h("span.quiet.whole", { id: "total" }, total), chips);
    if (this.filters) redraw(this.panel, filterPanel(this.crawl, this.about, this.filters, filter));
    if (loaded) put(this.message, loaded.total === 0 && this.empty());
  }

  empty() {
    const { filter, given } = this;
    if (filter?.urls === null)
      return state("Not measured", `This rule reached no verdict: ${filter.reason}.`);
    if (["search", "segment", "folder", "slice", "item"].some((name) => given[name])) {
      const href = here({ search: null, segment: null, folder: null, slice: null, item: null });
      return state("No URL matches", null, h("a.button", { href }, "Clear the search"));
    }
    if (this.crawl.isGoing) return state("None so far", "The crawl has not ended.");
    if (!filter?.code) return state("No such URL in this crawl");
    if (!filter.passed)
      return state("Nothing to check", "This crawl has no URL that the rule applies to.");
    const gap = filter.not_measured + filter.error;
    return state(
      `Passed on ${count(filter.passed, "URL")}`,
      gap > 0 && `It could not be measured on ${count(gap, "other")}.`,
    );
  }
}
