// The site's folders as a treemap.

import { h } from "../dom.js";
import { count, number, readable } from "../format.js";
import { here } from "../history.js";
import { conditions, partBar } from "../part.js";
import { card, page, state } from "../parts.js";
import { colourChoice, legend, siteWide } from "./picture.js";

const ASPECT = 1.9;

export async function folders(crawl, { colour, offset }, signal) {
  const data = await crawl.getPart("/folders", { colour, offset }, signal);
  const about =
    "Area is the number of URLs, without images, scripts and styles. Choose a folder to go into it.";
  const total = data.tiles.reduce((sum, { urls }) => sum + urls, 0);
  const rows = h(
    "a",
    { href: crawl.href("/tabs/internal", { folder: data.folder, slice: "pictured" }) },
    "List this folder",
  );
  const boxes = squarify(data.tiles.map(({ urls }) => (ASPECT * urls) / total));
  const map = h(
    "div.treemap",
    data.tiles.map((each, place) => tile(crawl, data, each, boxes[place])),
  );
  const top = h(
    "div.heading",
    h("div.row", trail(data.folder), h("span.quiet", count(total, "URL")), !offset && rows),
    legend(data),
  );
  const empty = state(
    "No URL here",
    null,
    h("a.button", { href: `${crawl.path}/folders` }, "Go to the top"),
  );
  return {
    title: "Folders",
    node: page(
      "Folders",
      { about, tools: colourChoice(colour), part: partBar(crawl) },
      card(null, total ? [top, map, siteWide(data)] : empty),
    ),
  };
}

function trail(folder) {
  const steps = folder.match(/^\w+:\/\/[^/]+\/|[^/]*\//g) ?? [];
  const links = steps.map((step, place) =>
    h(
      "a.strong",
      { href: here({ folder: steps.slice(0, place + 1).join(""), offset: null }) },
      readable(step),
    ),
  );
  return h(
    "nav.trail",
    { "aria-label": "Folder" },
    h("a", { href: here({ folder: null, offset: null }) }, "Site"),
    " › ",
    links,
  );
}

function tile(crawl, data, { kind, address, urls, states, ...more }, { x, y, width, height }) {
  const name = readable(address.slice(data.folder.length));
  const where = [...conditions(), ...(more.where ?? [])].join("\n");
  const rows = crawl.href("/tabs/internal", { folder: address, slice: more.slice, where });
  const [label, href] = {
    folder: [name, here({ folder: address, offset: null })],
    page: [name || "/", crawl.href("/url", { url: address })],
    pages: [readable(more.label ?? ""), rows],
    more_folders: ["Smaller folders", here({ offset: more.offset })],
  }[kind];
  const parts = data.legend.filter(({ state: key }) => states[key]);
  const title = `${label}: ${parts.map((part) => `${number(states[part.state])} ${part.label.toLowerCase()}`).join(", ")}`;
  const style = {
    left: `${(100 * x) / ASPECT}%`,
    top: `${100 * y}%`,
    width: `${(100 * width) / ASPECT}%`,
    height: `${100 * height}%`,
  };
  return h(
    width > height ? "a" : "a.tall",
    { href, title, "aria-label": title, style },
    parts.map((part) => h(`span.${part.tone}`, { style: { flexGrow: states[part.state] } })),
    width > 0.09 &&
      height > 0.06 &&
      h("b", h("span", label), kind !== "page" && h("small", number(urls))),
  );
}

/** Boxes for falling areas that fill ASPECT × 1, laid in strips that keep them near to squares. */
function squarify(areas) {
  const free = { x: 0, y: 0, width: ASPECT, height: 1 };
  const boxes = [];
  while (boxes.length < areas.length) {
    const side = Math.min(free.width, free.height);
    const start = boxes.length;
    const worst = (sum, end) =>
      Math.max((side ** 2 * areas[start]) / sum ** 2, sum ** 2 / (side ** 2 * areas[end - 1]));
    let end = start + 1;
    let sum = areas[start];
    while (end < areas.length && worst(sum + areas[end], end + 1) <= worst(sum, end))
      sum += areas[end++];
    const [along, across, length, thickness] =
      free.width > free.height ? ["y", "x", "height", "width"] : ["x", "y", "width", "height"];
    const depth = sum / side;
    let at = free[along];
    for (const area of areas.slice(start, end)) {
      boxes.push({
        [along]: at,
        [across]: free[across],
        [length]: area / depth,
        [thickness]: depth,
      });
      at += area / depth;
    }
    free[across] += depth;
    free[thickness] -= depth;
  }
  return boxes;
}
