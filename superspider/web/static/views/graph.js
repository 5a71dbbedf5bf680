// The link graph: pages on rings by their distance in links from the centre.

import { h, put, svg } from "../dom.js";
import { count, number } from "../format.js";
import { go, here } from "../history.js";
import { partBar } from "../part.js";
import { card, page, state } from "../parts.js";
import { colourChoice, legend, siteWide } from "./picture.js";

const RADIUS = 480;
const SPACING = 9;
const LISTED = 12;

export async function graph(crawl, { centre, colour }, signal) {
  const data = await crawl.getPart("/graph", { centre, colour }, signal);
  const { nodes } = data;
  const omitted = data.left_out
    ? `; ${count(data.left_out, "URL")} left out, being further away or not linked from here`
    : "";
  const loose = nodes.some(({ parent }, place) => place && parent === null)
    ? " No link leads to the outermost."
    : "";
  const about = `${count(nodes.length, "URL")}${omitted}. Each ring is one link further out, and larger dots have more inlinks.${loose}`;
  const tools = h(
    "div.row",
    centre && h("a.button", { href: here({ centre: null }) }, "Back to the start page"),
    colourChoice(colour),
  );
  if (!nodes.length)
    return {
      title: "Link graph",
      node: page(
        "Link graph",
        { part: partBar(crawl) },
        card(null, state("No page has been read")),
      ),
    };
  const states = new Map(data.legend.map((entry) => [entry.state, entry]));
  const rings = layOut(nodes);
  const chosen = h("div.chosen");
  const highlight = svg("g.highlight");
  const choose = (node) => {
    put(
      highlight,
      svg("path", { d: node.links.map((to) => line(node, nodes[to])).join("") }),
      svg("circle", { cx: node.x, cy: node.y, r: node.r + 5 }),
    );
    put(chosen, describe(crawl, node, states.get(node.state)));
  };
  const dots = nodes.map((node) => {
    const attributes = {
      cx: node.x,
      cy: node.y,
      r: node.r,
      onclick: () => choose(node),
      ondblclick: () => go(here({ centre: node.address })),
    };
    return svg(
      `circle.${states.get(node.state).tone}`,
      attributes,
      svg("title", crawl.short(node.address)),
    );
  });
  const tree = nodes
    .filter(({ parent }) => parent !== null)
    .map((node) => line(nodes[node.parent], node));
  const picture = svg(
    "svg",
    { role: "img", "aria-label": "The link graph. The list beside it has its most linked pages." },
    rings.map((r) => svg("circle.ring", { r })),
    svg("path.tree", { d: tree.join("") }),
    highlight,
    svg("g.dots", dots),
    labels(crawl, nodes),
  );
  const hubs = nodes
    .toSorted((a, b) => b.unique_inlinks - a.unique_inlinks)
    .slice(0, LISTED)
    .map((node) =>
      h(
        "button",
        { type: "button", onclick: () => choose(node) },
        h(`span.dot.${states.get(node.state).tone}`),
        h("span", crawl.short(node.address)),
        h("span.number", number(node.unique_inlinks ?? 0)),
      ),
    );
  choose(nodes[0]);
  put(highlight);
  const beside = h("div", card(null, chosen), card("Most linked", h("div.hubs", hubs)));
  const canvas = h("section.card.canvas", picture, zooming(picture), legend(data), siteWide(data));
  return {
    title: "Link graph",
    node: page(
      "Link graph",
      { about, tools, part: partBar(crawl) },
      h("div.graph", canvas, beside),
    ),
  };
}

function line(from, to) {
  return `M${from.x} ${from.y}L${to.x} ${to.y}`;
}

/** Names for the centre and the widest branches, or for all of a small site, where they fit. */
function labels(crawl, nodes) {
  const wanted =
    nodes.length > 40 ? nodes.filter(({ below }) => below >= nodes.length / 60) : nodes;
  const placed = [];
  for (const node of wanted.toSorted((a, b) => b.below - a.below)) {
    const address = crawl.short(node.address);
    const text = address.length > 24 ? `…${address.slice(-23)}` : address;
    const collides = (other) =>
      Math.abs(other.y - node.y) < 24 &&
      Math.abs(other.x - node.x) < 5 * (other.text.length + text.length);
    if (!placed.some(collides)) placed.push({ ...node, text });
  }
  return placed.map(({ x, y, r, text }) => svg("text", { x, y: y - r - 5 }, text));
}

function describe(crawl, node, { label, tone }) {
  const inlinks =
    node.unique_inlinks === null ? "" : ` · linked from ${count(node.unique_inlinks, "page")}`;
  return [
    h("h2", node.title ?? "No title"),
    h("p", crawl.urlLink(node.address)),
    h("p.quiet", h(`span.dot.${tone}`), ` ${label}${inlinks}`),
    h("a.button", { href: here({ centre: node.address }) }, "Put it in the centre"),
  ];
}

/** Gives each node x, y and r, and returns the rings' radii. A parent comes before its children. */
function layOut(nodes) {
  const [root, ...rest] = nodes;
  const unlinked = { ring: 0, from: 0, span: 2 * Math.PI };
  const parentOf = (node) => nodes[node.parent] ?? unlinked;
  Object.assign(root, unlinked, { x: 0, y: 0 });
  for (const node of [unlinked, ...nodes]) Object.assign(node, { below: 0, used: 0 });
  for (const node of rest) node.ring = parentOf(node).ring + 1;
  const deepest = Math.max(...nodes.map(({ ring, parent }) => (parent === null ? 0 : ring)));
  for (const node of rest) if (node.parent === null) node.ring = deepest + 1;
  // A wide branch gets more room than a leaf, but not all of it: its own leaves stand in rows.
  for (const node of rest.toReversed())
    parentOf(node).below += node.weight = Math.max(node.below ** 0.8, 1);
  const gap = RADIUS / (Math.max(...nodes.map(({ ring }) => ring), 1) + 0.2);
  const mostLinked = Math.max(...nodes.map((node) => node.unique_inlinks), 1);
  const smallest = Math.min(Math.max(90 / Math.sqrt(nodes.length), 3.2), 11);
  rest.forEach((node, place) => {
    const parent = parentOf(node);
    node.span = (parent.span * node.weight) / parent.below;
    node.from = parent.from + parent.used;
    parent.used += node.span;
    const rows = Math.ceil(SPACING / (node.span * node.ring * gap));
    const step = Math.min(SPACING, (0.7 * gap) / rows);
    const distance = node.ring * gap + ((place % rows) - (rows - 1) * 0.7) * step;
    const angle = node.from + node.span / 2 - Math.PI / 2;
    node.x = Math.round(10 * distance * Math.cos(angle)) / 10;
    node.y = Math.round(10 * distance * Math.sin(angle)) / 10;
  });
  for (const node of nodes) node.r = smallest + 8 * Math.sqrt(node.unique_inlinks / mostLinked);
  root.r = Math.max(root.r, 10);
  return Array.from({ length: Math.min(deepest, 30) }, (_, ring) => (ring + 1) * gap);
}

/** Makes the picture answer to the wheel and to dragging, and returns its buttons. */
function zooming(picture) {
  const whole = { x: 0, y: 0, reach: RADIUS + 20 };
  let view;
  const show = (next) => {
    view = next;
    picture.setAttribute(
      "viewBox",
      `${view.x - view.reach} ${view.y - view.reach} ${2 * view.reach} ${2 * view.reach}`,
    );
  };
  const zoom = (factor, { x, y } = view) => {
    const reach = Math.min(Math.max(view.reach * factor, 15), 2 * RADIUS);
    const ratio = reach / view.reach;
    show({ reach, x: x + (view.x - x) * ratio, y: y + (view.y - y) * ratio });
  };
  const onWheel = (event) => {
    event.preventDefault();
    zoom(
      1.002 ** event.deltaY,
      new DOMPoint(event.clientX, event.clientY).matrixTransform(picture.getScreenCTM().inverse()),
    );
  };
  picture.addEventListener("wheel", onWheel, { passive: false });
  picture.addEventListener("pointermove", ({ buttons, movementX, movementY }) => {
    const scale = picture.getScreenCTM().a;
    if (buttons === 1)
      show({ ...view, x: view.x - movementX / scale, y: view.y - movementY / scale });
  });
  show(whole);
  const button = (text, label, onclick) =>
    h("button", { type: "button", "aria-label": label, onclick }, text);
  return h(
    "div.joined",
    button("+", "Zoom in", () => zoom(0.7)),
    button("−", "Zoom out", () => zoom(1 / 0.7)),
    button("Fit", "Fit the whole graph", () => show(whole)),
  );
}
