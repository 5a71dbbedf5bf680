// A table of any length. Only the rows on screen exist, and they are fetched by windows.

import { h, put, redraw, svg } from "./dom.js";

const ROW = 30;
const HEADER = 34;
const WINDOW = 100;
const KEPT_WINDOWS = 30;
// Browsers cap an element's height, so past this the scrollbar is scaled.
const TALLEST = 8_000_000;
const widths = JSON.parse(localStorage.widths ?? "{}");

export class Grid {
  /** `cell(row, key, isUnmeasured)` draws a value. `onSort(key)`, `onFilter(key)`, `onOpen(row)` and
   * `onSelect(row)` act. */
  constructor(options) {
    Object.assign(this, options, {
      total: 0,
      first: 0,
      active: 0,
      columns: [],
      windows: new Map(),
    });
    this.head = h("tr", { "aria-rowindex": 1 });
    this.body = h("tbody", {
      onclick: (event) => this.clicked(event),
      ondblclick: () => this.open(),
    });
    const attributes = { role: "grid", id: "rows", tabindex: 0, "aria-label": this.label };
    this.table = h(
      "table",
      { ...attributes, onkeydown: (event) => this.pressed(event) },
      h("thead", this.head),
      this.body,
    );
    this.sizer = h("div", this.table);
    this.node = h("div.grid", { onscroll: () => this.scrolled() }, this.sizer);
    this.observer = new ResizeObserver(() =>
      this.moveTo(Math.max(this.first, this.active - this.fits + 1)),
    );
    this.observer.observe(this.node);
  }

  close() {
    this.observer.disconnect();
  }

  get fits() {
    return Math.max(Math.floor((this.node.clientHeight - HEADER) / ROW), 1);
  }

  get lastFirst() {
    return Math.max(this.total - this.fits, 0);
  }

  get range() {
    return Math.min(this.lastFirst * ROW, TALLEST);
  }

  static windowAt(row) {
    return { offset: row - (row % WINDOW), limit: WINDOW };
  }

  /** `loaded` is the window that holds row `first`, and `fetchWindow` gets any other. */
  show({ columns, loaded, fetchWindow, first, active }) {
    Object.assign(this, { columns, fetchWindow, total: loaded.total });
    this.active = Math.max(Math.min(active, this.total - 1), 0);
    this.windows = new Map([[Math.floor(first / WINDOW), loaded]]);
    this.table.ariaRowCount = this.total + 1;
    if (!this.resizing) this.drawHead();
    this.moveTo(first);
  }

  drawHead() {
    redraw(
      this.head,
      this.columns.map((column) => this.heading(column)),
    );
    this.fitWidths();
  }

  heading(column) {
    const onkeydown = (event) => {
      const step = event.shiftKey && { ArrowLeft: -20, ArrowRight: 20 }[event.key];
      if (step) {
        event.preventDefault();
        this.resize(column, this.widthOf(column) + step);
      }
    };
    const title = `${column.label}. ${column.help ?? ""}`;
    const onclick = () => column.sortable && this.onSort(column.key);
    const button = h(
      "button",
      { type: "button", id: `sort-${column.key}`, title, onclick, onkeydown },
      column.label,
    );
    const about = { "aria-label": `Filter by ${column.label}`, title: `Filter by ${column.label}` };
    const filter = h(
      column.isFiltered ? "button.funnel.on" : "button.funnel",
      { type: "button", ...about, onclick: () => this.onFilter(column.key) },
      svg(
        "svg",
        { viewBox: "0 0 12 12", "aria-hidden": "true" },
        svg("path", { d: "M1 1h10L7 6v5L5 9.5V6z" }),
      ),
    );
    const handle = h("span.handle", { onpointerdown: (event) => this.drag(event, column) });
    return h(
      column.isNumber ? "th.number" : "th",
      { scope: "col", "aria-sort": column.sorted },
      button,
      column.sortable && filter,
      handle,
    );
  }

  drag(start, column) {
    const handle = start.target;
    const width = handle.parentElement.offsetWidth;
    start.preventDefault();
    handle.setPointerCapture(start.pointerId);
    this.resizing = true;
    handle.onpointermove = (event) => this.resize(column, width + event.clientX - start.clientX);
    handle.onlostpointercapture = () => {
      handle.onpointermove = null;
      this.resizing = false;
    };
  }

  widthOf(column) {
    return Object.hasOwn(widths, column.key) ? widths[column.key] : column.width;
  }

  resize(column, width) {
    widths[column.key] = Math.round(Math.min(Math.max(width, 56), 1200));
    localStorage.widths = JSON.stringify(widths);
    this.fitWidths();
  }

  fitWidths() {
    const each = this.columns.map((column) => this.widthOf(column));
    const spare = this.node.clientWidth - each.reduce((sum, width) => sum + width, 0);
    if (spare > 0 && each.length) each[each.length - 1] += spare;
    for (const [place, width] of each.entries())
      this.head.children[place]?.style.setProperty("width", `${width}px`);
    this.sizer.style.width = `${each.reduce((sum, width) => sum + width, 0)}px`;
  }

  moveTo(first) {
    if (!this.node.isConnected) {
      this.first = first;
      return;
    }
    this.fitWidths();
    this.first = Math.max(Math.min(first, this.lastFirst), 0);
    this.sizer.style.height = `calc(100% + ${this.range}px)`;
    this.node.scrollTop = this.lastFirst && (this.first / this.lastFirst) * this.range;
    this.scrollTop = this.node.scrollTop;
    this.drawRows();
  }

  scrolled() {
    if (this.node.scrollTop === this.scrollTop) return;
    this.scrollTop = this.node.scrollTop;
    this.first =
      this.range &&
      Math.min(Math.round((this.scrollTop / this.range) * this.lastFirst), this.lastFirst);
    // A row that the user has selected stays so while it is scrolled out of sight.
    if (!this.isSelecting)
      this.active = Math.min(Math.max(this.active, this.first), this.first + this.fits - 1);
    this.drawRows();
  }

  rowAt(index) {
    const loaded = this.windows.get(Math.floor(index / WINDOW));
    return [loaded?.rows[index % WINDOW], loaded?.unmeasured[index % WINDOW]];
  }

  drawRows() {
    const length = Math.min(this.fits, this.total - this.first);
    const rows = Array.from({ length }, (_, place) => this.drawRow(this.first + place));
    put(this.body, rows);
    const active = rows[this.active - this.first]?.firstChild;
    if (active) {
      active.id = `row-${this.active}`;
      this.table.setAttribute("aria-activedescendant", active.id);
    } else this.table.removeAttribute("aria-activedescendant");
    if (this.isSelecting) this.select();
    this.fetchMissing();
  }

  drawRow(index) {
    const [row, unmeasured] = this.rowAt(index);
    const cells = this.columns.map(({ key, isNumber }) => {
      const cell = h(
        isNumber ? "td.number" : "td",
        row ? [this.cell(row, key, unmeasured.includes(key))] : h("span.waiting"),
      );
      if (cell.textContent.length > 15) cell.title = cell.textContent.slice(0, 1000);
      return cell;
    });
    return h(index === this.active ? "tr.active" : "tr", { "aria-rowindex": index + 2 }, cells);
  }

  /** One request at a time, so that dragging the scrollbar asks only for where it comes to rest. */
  async fetchMissing() {
    const { windows } = this;
    const near = [this.first, this.first + this.fits, this.first + this.fits + 30, this.first - 30];
    const row = near.find(
      (at) => at >= 0 && at < this.total && !windows.has(Math.floor(at / WINDOW)),
    );
    if (row === undefined || this.fetching === windows) return;
    this.fetching = windows;
    try {
      windows.set(Math.floor(row / WINDOW), await this.fetchWindow(Grid.windowAt(row)));
    } catch (error) {
      if (error.name !== "AbortError") this.onError(error);
      return;
    } finally {
      if (this.fetching === windows) this.fetching = null;
    }
    if (windows.size > KEPT_WINDOWS) windows.delete(windows.keys().next().value);
    const isOnScreen = near.slice(0, 2).includes(row) || near[0] !== this.first;
    if (windows === this.windows) isOnScreen ? this.drawRows() : this.fetchMissing();
  }

  clicked(event) {
    const element = event.target.closest("tr");
    if (!element || String(getSelection())) return;
    this.active = Number(element.ariaRowIndex) - 2;
    if (event.target.closest("a")) return;
    // In place, since a second click on a row that was drawn anew would be no double click.
    for (const row of this.body.rows) row.classList.toggle("active", row === element);
    this.select();
  }

  /** From now on, `onSelect` is told of each row that becomes the active one. */
  select() {
    this.isSelecting = true;
    this.table.classList.add("selecting");
    const [row] = this.rowAt(this.active);
    if (row) this.onSelect(row);
  }

  unselect() {
    this.isSelecting = false;
    this.table.classList.remove("selecting");
  }

  open() {
    const [row] = this.rowAt(this.active);
    if (row) this.onOpen(row);
  }

  pressed(event) {
    if (event.target !== this.table || event.altKey || event.metaKey) return;
    if (event.key === "Enter") return this.open();
    const { fits, total } = this;
    const steps = {
      ArrowDown: 1,
      ArrowUp: -1,
      PageDown: fits,
      PageUp: -fits,
      End: total,
      Home: -total,
    };
    if (!(event.key in steps)) return;
    event.preventDefault();
    this.isSelecting = true;
    this.active = Math.max(Math.min(this.active + steps[event.key], total - 1), 0);
    this.moveTo(Math.max(Math.min(this.first, this.active), this.active - fits + 1));
  }
}
