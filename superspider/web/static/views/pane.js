// The pane under a table, which follows the selected row.

import { fetchAgain } from "../actions.js";
import { h, put, redraw } from "../dom.js";
import { action, state } from "../parts.js";
import { snippetEditor } from "./snippet.js";
import { findingsOf, urlContext } from "./url.js";
import { links } from "./url_panels.js";

const PANELS = {
  findings: ["Findings", findingsOf],
  inlinks: ["Inlinks", (url) => links(url, "in")],
  outlinks: ["Outlinks", (url) => links(url, "out", "links")],
  resources: ["Resources", (url) => links(url, "out", "resources")],
  snippet: ["Snippet", snippetEditor],
};

export class Pane {
  constructor(crawl, onClose) {
    Object.assign(this, { crawl, onClose, loading: new AbortController() });
    this.bar = h("div.pane-bar");
    this.body = h("div.pane-body", { tabindex: 0, role: "group", "aria-label": "Details" });
    const grip = h("div.grip", { onpointerdown: (event) => this.drag(event) });
    const attributes = { id: "pane", hidden: true, "aria-label": "The selected URL" };
    this.node = h("section.pane", attributes, grip, this.bar, this.body);
    if (localStorage.paneHeight) this.node.style.height = localStorage.paneHeight;
  }

  get panel() {
    return Object.hasOwn(PANELS, localStorage.pane) ? localStorage.pane : "findings";
  }

  hide() {
    this.loading.abort();
    this.address = null;
    this.node.hidden = true;
  }

  show(address) {
    if (address === this.address) return;
    this.address = address;
    this.node.hidden = false;
    this.drawBar();
    // While an arrow key is held, only the row at which it comes to rest is asked for next.
    if (!this.isLoading) this.load();
  }

  async load() {
    this.loading.abort();
    this.loading = new AbortController();
    const { crawl, address, panel, loading } = this;
    const { signal } = loading;
    this.isLoading = true;
    this.body.ariaBusy = "true";
    let content;
    try {
      const data = await crawl.get("/url", { url: address }, signal);
      content = await PANELS[panel][1](urlContext(crawl, data, { panel }, signal));
    } catch (error) {
      content = state(error.message);
    }
    if (loading !== this.loading) return;
    this.isLoading = false;
    if (!this.address) return;
    if (address !== this.address) return this.load();
    put(this.body, content).scrollTop = 0;
    this.body.ariaBusy = null;
    this.body.dataset.address = address;
  }

  drawBar() {
    const { crawl, address } = this;
    const tabs = Object.entries(PANELS).map(([name, [label]]) => {
      const onclick = () => {
        localStorage.pane = name;
        this.drawBar();
        this.load();
      };
      const isOpen = String(name === this.panel);
      return h(
        "button",
        { type: "button", id: `pane-${name}`, "aria-pressed": isOpen, onclick },
        label,
      );
    });
    const close = () => {
      this.hide();
      this.onClose();
    };
    redraw(
      this.bar,
      h("div.pane-tabs", tabs),
      h("span.grow.clipped", crawl.urlLink(address)),
      !crawl.isGoing &&
        action("Fetch again", () => fetchAgain(crawl, { urls: [address] }), { class: "small" }),
      h("button.small", { type: "button", "aria-label": "Close the pane", onclick: close }, "×"),
    );
  }

  drag(start) {
    const [grip, height] = [start.target, this.node.offsetHeight];
    start.preventDefault();
    grip.setPointerCapture(start.pointerId);
    grip.onpointermove = ({ clientY }) => {
      localStorage.paneHeight = `${Math.max(height + start.clientY - clientY, 90)}px`;
      this.node.style.height = localStorage.paneHeight;
    };
    grip.onlostpointercapture = () => {
      grip.onpointermove = null;
    };
  }
}
