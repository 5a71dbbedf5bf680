// One tab: its toolbar, its rows, and beside them its filters.

import { h, put, redraw } from "../dom.js";
import { count, notMeasured, number, shown } from "../format.js";
import { Grid } from "../grid.js";
import { go, here, parameters, remember } from "../history.js";
import { chip, isNarrowed, part, partBar, partForApi, WHOLE } from "../part.js";
import { action, state, toast } from "../parts.js";
import { pickColumns } from "./column_picker.js";
import { editCondition } from "./conditions.js";
import { filterPanel } from "./filter_panel.js";
import { Pane } from "./pane.js";
import { actionsMenu, exportMenu, viewsMenu } from "./tab_menus.js";

const SELECTING = ["filter", "search", "search_in", "slice", "item", "gap", "sort", "descending"];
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
      onFilter: (key) => editCondition(crawl, { key }),
      onOpen: (row) => go(this.urlHref(row)),
      onSelect: (row) => this.pane.show(row.address),
      onError: (error) => toast(error.message),
    });
    this.pane = new Pane(crawl, () => {
      this.grid.unselect();
      this.grid.table.focus();
    });
    this.heading = h("div.title");
    this.part = h("div");
    this.message = h("div.message");
    this.panel = h("aside.panel", { "aria-label": "Filters" });
    this.rows = h("div.rows", this.grid.node, this.message);
    this.node = h(
      "div.tab",
      h("div.work", this.heading, this.toolbar(), this.part, this.rows, this.pane.node),
      this.panel,
    );
    this.keepPlace = () =>
      this.node.isConnected &&
      remember({
        first: this.grid.first,
        active: this.grid.active,
        isSelecting: this.grid.isSelecting,
      });
    addEventListener("leaving", this.keepPlace);
  }

  close() {
    removeEventListener("leaving", this.keepPlace);
    clearTimeout(this.typing);
    this.loading.abort();
    this.grid.close();
    this.pane.hide();
  }

  get keys() {
    const known = (this.given.columns ?? history.state.columns)
      .split(",")
      .filter((key) => this.crawl.columns.has(key));
    return known.length ? known : this.about.columns;
  }

  get query() {
    const selecting = SELECTING.map((name) => [name, this.given[name]]);
    const columns = this.keys.join(",");
    return { tab: this.about.id, ...Object.fromEntries(selecting), ...partForApi(), columns };
  }

  get filter() {
    return this.filters?.find(({ filter }) => filter === (this.given.filter ?? "all"));
  }

  toolbar() {
    const { has_source } = this.crawl.layout;
    const select = (name, label, options) => {
      const onchange = ({ target }) => go(here({ [name]: target.value }));
      return h(
        "select",
        { "aria-label": label, onchange },
        options.map(([value, text]) => h("option", { value }, text)),
      );
    };
    const search = () => this.enterSearch();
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
    const columns = () => pickColumns(this.crawl, this.keys, (keys) => this.setColumns(keys));
    return h(
      "div.toolbar",
      h("div.joined.grow", this.search, this.searchIn),
      h("button", { type: "button", onclick: columns }, "Columns"),
      viewsMenu(this),
      actionsMenu(this),
      exportMenu(this),
    );
  }

  /** What has been typed counts from now on, whether or not Enter was pressed. */
  enterSearch() {
    clearTimeout(this.typing);
    const search = this.search.value.trim();
    if (search === (this.given.search ?? "")) return;
    this.entered = search;
    go(here({ search }), { replace: Boolean(this.given.search) });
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

  async update(given) {
    this.given = given;
    // With the entry of the history, so that Back brings the columns that were there.
    remember({ columns: history.state?.columns ?? localStorage[`columns ${this.about.id}`] ?? "" });
    // The user may have typed on since entering a search.
    if (this.entered !== (given.search ?? "")) {
      clearTimeout(this.typing);
      this.search.value = given.search ?? "";
    }
    this.entered = null;
    this.search.placeholder = given.search_in ? "Search, then Enter" : "Search";
    this.searchIn.value = given.search_in ?? "";
    this.loaded = null;
    this.rows.ariaBusy = "true";
    this.drawAround();
    if (history.state.isSelecting) this.grid.isSelecting = true;
    await this.loadRows({ first: 0, active: 0, ...history.state });
    if (!this.loaded?.total) this.pane.hide();
    if (this.countedIn !== JSON.stringify(part())) this.loadFilters();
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
    const wanted = JSON.stringify(part());
    this.countedIn = wanted;
    this.panel.ariaBusy = "true";
    try {
      const filters = await this.crawl.getPart(`/tabs/${this.about.id}`);
      if (wanted !== this.countedIn) return;
      this.filters = filters;
      this.panel.ariaBusy = null;
      this.drawAround();
    } catch (error) {
      put(this.panel, state(error.message));
    }
  }

  columns({ labels }) {
    const { sort, descending } = this.given;
    const read = new Set((this.given.where ?? "").replace(/'[^']*'/g, "").match(/\w+/g));
    return Object.entries(labels).map(([key, label]) => {
      const column = this.crawl.columns.get(key);
      const isNumber = ["int", "float"].includes(column?.type) && !key.endsWith("status_code");
      const fitted = Math.max(
        Math.round(label.length * 6.8) + 52,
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
      return {
        key,
        label,
        help: column?.help,
        isNumber,
        width,
        sorted,
        sortable: Boolean(column),
        isFiltered: read.has(key),
      };
    });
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
    if (key === "detail") return this.crawl.sentence(row.detail ?? "");
    return isUnmeasured ? notMeasured() : shown(key, row[key], origin);
  }

  drawAround() {
    const { given, loaded, filter } = this;
    const narrowed = {
      slice: loaded?.slice,
      item: given.item && "Of one ticket",
      gap: given.gap && "Not measured by one rule",
    };
    const chips = Object.entries(narrowed)
      .filter(([, text]) => text)
      .map(([name, text]) => chip(text, here({ [name]: null })));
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
    const leftOut =
      loaded?.left_out > 0 &&
      h(
        "span.quiet.small",
        `${number(loaded.left_out)} left out, as a condition's column was not measured on them`,
      );
    put(this.heading, h("h1", title), h("span.quiet.whole", { id: "total" }, total), leftOut);
    redraw(this.part, partBar(this.crawl, chips));
    if (this.filters) redraw(this.panel, filterPanel(this.crawl, this.about, this.filters, filter));
    if (loaded) put(this.message, loaded.total === 0 && this.empty());
  }

  empty() {
    const { filter, given } = this;
    if (filter?.urls === null)
      return state("Not measured", `This rule reached no verdict: ${filter.reason}.`);
    if (isNarrowed() || ["search", "slice", "item", "gap"].some((name) => given[name])) {
      const href = here({ ...WHOLE, search: null, slice: null, item: null, gap: null });
      return state(
        "No URL matches",
        null,
        h("a.button", { href }, "Clear the search and conditions"),
      );
    }
    if (this.crawl.isGoing) return state("None so far", "The crawl has not ended.");
    if (!filter?.code) return state("No such URL in this crawl");
    if (!filter.passed && filter.reason?.startsWith("muted"))
      return state("Muted", "Settings lists the mutes, and lifts them.");
    if (!filter.passed)
      return state("Nothing to check", "This crawl has no URL that the rule applies to.");
    const gap = filter.not_measured + filter.error;
    return state(
      `Passed on ${count(filter.passed, "URL")}`,
      gap > 0 && `It could not be measured on ${count(gap, "other")}.`,
    );
  }
}
