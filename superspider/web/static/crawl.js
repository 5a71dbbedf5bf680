// One open crawl: its state, its layout, and the addresses of its views.

import { get, post, withQuery } from "./api.js";
import { h } from "./dom.js";
import { isWebAddress, readable, shortened, withPaths } from "./format.js";
import { part, partForApi } from "./part.js";

export const GOING = new Set(["running", "paused", "stopping"]);

export function nameOf(state) {
  const target = state.target?.replace(/^https?:\/\/([^/]+)\/$/, "$1");
  return state.project_name || target || state.folder.split(/[\\/]/).slice(-2).join("/");
}

export class Crawl {
  constructor(id) {
    this.path = `/crawls/${encodeURIComponent(id)}`;
  }

  async load() {
    // In this order, because reading a killed crawl analyses it, which changes its state.
    this.layout = await this.get("/layout");
    this.state = await this.get("");
    this.columns = new Map(this.layout.columns.map((column) => [column.key, column]));
    return this;
  }

  get isGoing() {
    return GOING.has(this.state.status);
  }

  get(path, values, signal) {
    return get(this.path + path, values, signal);
  }

  post(path, body, signal) {
    return post(this.path + path, body, signal);
  }

  /** For a route that counts only the part of the site that is looked at. */
  getPart(path, values, signal) {
    return this.get(path, { ...partForApi(), ...values }, signal);
  }

  /** The part that is looked at goes along. */
  href(path, values) {
    return withQuery(this.path + path, { ...part(), ...values });
  }

  ruleHref(rule) {
    return this.href(`/tabs/${rule.tab}`, { filter: rule.filter });
  }

  short(address) {
    return shortened(address, this.layout.origin);
  }

  whole(address) {
    const { origin, readable_origin } = this.layout;
    return readable(origin ? address.replace(origin, readable_origin) : address);
  }

  sentence(text) {
    return withPaths(text, this.layout.origin);
  }

  /** A link to what we know about an address. Anything else stays text. */
  urlLink(address, attributes = {}) {
    if (!isWebAddress(address)) return address;
    const href = this.href("/url", { url: address });
    return h("a.address", { href, title: this.whole(address), ...attributes }, this.short(address));
  }
}
