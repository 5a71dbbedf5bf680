// Pieces that several views share.

import { get } from "./api.js";
import { byId, h, put } from "./dom.js";
import { here } from "./history.js";

let toastTimer;

export function toast(message) {
  put(byId("toast"), message);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => put(byId("toast")), 8000);
}

/** A button that shows that it is busy, and reports what goes wrong. */
export function action(label, work, attributes = {}) {
  const onclick = async () => {
    if (button.ariaBusy) return;
    button.ariaBusy = "true";
    try {
      await work();
    } catch (error) {
      toast(error.message);
    } finally {
      button.ariaBusy = null;
    }
  };
  const button = h("button", { type: "button", onclick, ...attributes }, label);
  return button;
}

/** A button that unfolds a list of others. */
export function menu(label, id, ...items) {
  const list = h("div.menu", { popover: "auto", id: `menu-${id}` }, items);
  const button = h("button", { type: "button", id, popovertarget: list.id }, `${label} ▾`);
  list.addEventListener("beforetoggle", () => {
    const { right, bottom } = button.getBoundingClientRect();
    list.style.inset = `${bottom + 4}px ${Math.max(Math.min(innerWidth - right, innerWidth - 330), 8)}px auto auto`;
  });
  list.addEventListener("click", ({ target }) => {
    if (target.closest("a, button") && list.matches(":popover-open")) list.hidePopover();
  });
  return [button, list];
}

/** A button for each format. `work` is given the format. */
export function formats(crawl, what, work) {
  const buttons = crawl.layout.formats.map((format) => {
    const label = format === "parquet" ? "Parquet" : format.toUpperCase();
    return action(label, () => work(format), {
      "aria-label": `${what} as ${label}`,
      class: "small",
    });
  });
  return h("div.joined", buttons);
}

/** A dialog that closes once `work` has succeeded, and otherwise says why it did not. */
export function formDialog(title, verb, work, ...content) {
  const problem = h("p.problem", { role: "alert" });
  const submit = h("button.primary", verb);
  const onsubmit = async (event) => {
    event.preventDefault();
    if (submit.ariaBusy) return;
    submit.ariaBusy = "true";
    put(problem);
    try {
      await work(event.target);
      element.close();
    } catch (error) {
      put(problem, error.message);
    } finally {
      submit.ariaBusy = null;
    }
  };
  const cancel = h("button", { type: "button", onclick: () => element.close() }, "Cancel");
  const element = dialog(
    title,
    h("form", { onsubmit }, content, problem, h("div.row", submit, cancel)),
  );
  return element;
}

/** Asks a route again and again, and draws each answer that differs. Returns what stops it. */
export async function keptCurrent(path, isBusy, draw, signal) {
  let timer;
  let drawn;
  const load = async () => {
    clearTimeout(timer);
    const found = await get(path, {}, signal);
    if (drawn !== JSON.stringify(found)) draw(found, load);
    drawn = JSON.stringify(found);
    const again = () => load().catch((error) => signal.aborted || toast(error.message));
    clearTimeout(timer);
    timer = setTimeout(again, isBusy(found) ? 1000 : 3000);
  };
  await load();
  return () => clearTimeout(timer);
}

/** Calls `work` with a signal, a moment after the last call. An earlier call's work is aborted. */
export function debounced(work, milliseconds) {
  let timer;
  let running = new AbortController();
  return () => {
    clearTimeout(timer);
    running.abort();
    running = new AbortController();
    const { signal } = running;
    const run = () => work(signal).catch((error) => signal.aborted || toast(error.message));
    timer = setTimeout(run, milliseconds);
  };
}

export function page(title, { about, tools, part } = {}, ...content) {
  const heading = h("div.heading", h("div", h("h1", title), about && h("p.quiet", about)), tools);
  return h("div.page", heading, part, content);
}

export function card(title, ...content) {
  return h("section.card", title && h("h2", title), content);
}

export function state(title, advice, ...actions) {
  return h("div.state", h("strong", title), advice && h("p", advice), actions);
}

/** A heading that starts with # is that of a column of numbers. */
export function table(headings, rows) {
  const kind = (place) => (headings[place].startsWith("#") ? ".number" : "");
  return h(
    "table.plain",
    h(
      "thead",
      h(
        "tr",
        headings.map((text, place) => h(`th${kind(place)}`, text.replace(/^#/, ""))),
      ),
    ),
    h(
      "tbody",
      rows.map((cells) =>
        h(
          "tr",
          cells.map((cell, place) =>
            h(`td${kind(place)}`, { "data-heading": headings[place].replace(/^#/, "") }, [cell]),
          ),
        ),
      ),
    ),
  );
}

export function diffView(lines) {
  const kinds = { "+": "ins.ok", "-": "del.error", "@": "div.quiet" };
  return h(
    "div.diff",
    lines.map((line) => h(kinds[line[0]] ?? "div", line.startsWith("@@ -") ? "⋯" : line)),
  );
}

export function pairs(entries) {
  return h(
    "dl.pairs",
    entries.map(([name, value]) => [h("dt", [name]), h("dd", [value])]),
  );
}

/** Links that set one parameter of the address. The first is the default. */
export function choices(label, name, options, chosen) {
  const links = options.map(([value, text], place) => {
    const isChosen = chosen ? value === chosen : place === 0;
    const href = here({ [name]: place ? value : null });
    return h("a", { href, id: `${name}-${value}`, "aria-current": isChosen && "true" }, text);
  });
  return h("nav.choices", { "aria-label": label }, links);
}

export function dialog(title, ...content) {
  const attributes = { "aria-label": title, onclose: () => element.remove() };
  const element = h("dialog", attributes, h("h2", title), content);
  document.body.append(element);
  element.showModal();
  return element;
}

export function matches(text, search) {
  return search
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.toLowerCase().includes(word));
}

/** A search box that hides the elements that do not match. It keeps its text in the address. */
export function sieve(label, elements, none) {
  const apply = () => {
    for (const element of elements) element.hidden = !matches(element.textContent, input.value);
    none.hidden = elements.some((element) => !element.hidden);
  };
  const oninput = () => {
    history.replaceState(history.state, "", here({ find: input.value }));
    apply();
  };
  const value = new URLSearchParams(location.search).get("find");
  const attributes = { type: "search", id: "search", "aria-label": label, placeholder: label };
  const input = h("input", { ...attributes, value, oninput });
  apply();
  return input;
}
