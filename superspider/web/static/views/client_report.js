// Set up the report for the client: its look, a summary, and the tickets in order.

import { download, encoded } from "../api.js";
import { h, put, redraw } from "../dom.js";
import { moment, severityBadge } from "../format.js";
import { action, card, page, state } from "../parts.js";

const USUAL = 10;

export async function clientReport(crawl, _, signal) {
  const title = "Client report";
  if (crawl.isGoing)
    return {
      title,
      node: page(title, {}, card(null, state("The report is made when the crawl ends"))),
    };
  const [{ client_report: look }, { items }] = await Promise.all([
    crawl.get("/settings", {}, signal),
    crawl.get("/plan", {}, signal),
  ]);
  const note = h("span.quiet", { role: "status" });
  const problem = h("p.problem", { role: "alert" });
  const logoNow = h("span.row");
  let saving = Promise.resolve();
  const save = (settings, file) => {
    const work = async () => {
      const logo = file && (await encoded(file));
      const saved = await crawl.post("/client-report", { settings, logo });
      showLogo(saved.client_report.report_logo);
      put(problem);
      put(note, `Saved ${moment(Date.now())}`);
    };
    saving = saving.then(work).catch((error) => put(problem, error.message));
  };
  const showLogo = (path) =>
    put(
      logoNow,
      path && [
        h("span.quiet.small", path.split(/[\\/]/).at(-1)),
        action("Remove", () => save({ report_logo: null }), { class: "small" }),
      ],
    );
  const setting = (name) => ({
    onchange: ({ target }) => save({ [name]: target.value.trim() || null }),
  });
  const logo = h("input", {
    type: "file",
    accept: "image/*",
    onchange: () => logo.files[0] && save({}, logo.files[0]),
  });
  showLogo(look.report_logo);
  const get = (name) => () => saving.then(() => download(`${crawl.path}/reports/${name}`));
  const tools = h(
    "div.row.wraps",
    note,
    action("Download HTML", get("audit_html"), { class: !crawl.layout.prints && "primary" }),
    crawl.layout.prints && action("Download PDF", get("audit_pdf"), { class: "primary" }),
  );
  const about = crawl.state.baseline_id
    ? "It also tells what changed since the baseline. Your changes here are saved with the crawl."
    : "Your changes here are saved with the crawl.";
  const node = page(
    title,
    { about, tools },
    problem,
    card(
      "Your look",
      h(
        "div.fields.three",
        h("div.field", h("label", "Logo", logo), logoNow),
        h(
          "label.field",
          "Colour",
          h("input", { type: "color", value: look.report_colour, ...setting("report_colour") }),
        ),
        h(
          "label.field",
          "Prepared by",
          h("input", { type: "text", value: look.report_author, ...setting("report_author") }),
        ),
      ),
      h(
        "label.field",
        "Your summary",
        h("textarea", { rows: 5, ...setting("report_summary") }, look.report_summary),
      ),
    ),
    card(
      "Tickets",
      tickets(items, look.report_tickets, (ids) => save({ report_tickets: ids })),
    ),
  );
  return { title, node: h("div.narrow", node) };
}

function tickets(items, stored, onChange) {
  if (!items.length) return state("Nothing to fix in what was measured");
  const byId = new Map(items.map((item) => [item.id, item]));
  let chosen = (stored ?? [...byId.keys()].slice(0, USUAL)).filter((id) => byId.has(id));
  const list = h("ol.tickets");
  const set = (ids) => {
    chosen = ids;
    draw();
    onChange(ids);
  };
  const row = ({ id, title, severity }) => {
    const place = chosen.indexOf(id);
    const onchange = () => set(place < 0 ? [...chosen, id] : chosen.toSpliced(place, 1));
    const move = (sign, words, to) => {
      const onclick = () => set(chosen.toSpliced(place, 1).toSpliced(to, 0, id));
      const attributes = { id: `${words}-${id}`, "aria-label": `Move ${words}: ${title}`, onclick };
      return h(
        "button.small",
        { type: "button", disabled: to < 0 || to >= chosen.length, ...attributes },
        sign,
      );
    };
    return h(
      "li",
      h(
        "label.switch.grow",
        h("input", { type: "checkbox", id: `show-${id}`, checked: place >= 0, onchange }),
        severityBadge(severity),
        title,
      ),
      place >= 0 && [move("↑", "up", place - 1), move("↓", "down", place + 1)],
    );
  };
  const draw = () =>
    redraw(
      list,
      [...chosen.map((id) => byId.get(id)), ...items.filter(({ id }) => !chosen.includes(id))].map(
        row,
      ),
    );
  draw();
  return list;
}
