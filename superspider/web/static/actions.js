// What can be done about a finding: fetch again, mute, judge otherwise, crawl again.

import { get, withQuery } from "./api.js";
import { h } from "./dom.js";
import { count, number, SEVERITIES, severityBadge } from "./format.js";
import { go } from "./history.js";
import { dialog, formDialog, table, toast } from "./parts.js";
import { literally } from "./views/conditions.js";

const SECRETS = {
  auth: "Login (user:password)",
  cookie: "Cookies",
  header: "Headers",
  proxy: "Proxy",
};
const LISTED = 200;

/** The stored crawl has changed, so whatever is on screen is drawn again. */
export function changed(message) {
  toast(message);
  dispatchEvent(new Event("changed"));
}

/** Calls `work` with the crawl's credentials, which are asked for if it had any. */
export function withCredentials({ secrets }, verb, work) {
  if (!secrets.length) return work({});
  const inputs = secrets.map((name) =>
    h("textarea", { name, rows: 2, required: true, spellcheck: "false" }),
  );
  const read = ({ name, value }) => [
    name,
    ["cookie", "header"].includes(name) ? value.trim().split("\n") : value.trim(),
  ];
  formDialog(
    "Give the credentials again",
    verb,
    () => work(Object.fromEntries(inputs.map(read))),
    h("p.quiet", "They are never stored with a crawl."),
    inputs.map((input) => h("label.field", SECRETS[input.name], input)),
  );
}

export function crawlAgain(crawl) {
  return withCredentials(crawl.state, "Start", async (credentials) => {
    const { id } = await crawl.post("/again", credentials);
    go(`/crawls/${id}`);
  });
}

/** Either these `urls`, or the rows of a `selection`. */
export function fetchAgain(crawl, { urls, selection }) {
  return withCredentials(crawl.state, "Fetch", async (credentials) => {
    toast("Fetching…");
    const found = await crawl.post(withQuery("/recheck", selection), { urls, credentials });
    const figures = { gone: "gone", remain: "still there", new: "new", undecided: "not decided" };
    const told = Object.entries(figures)
      .filter(([kind]) => found[kind].length || kind === "gone")
      .map(([kind, words]) => `${number(found[kind].length)} ${words}`);
    const summary = `Fetched ${count(found.urls, "URL")} again. Findings: ${told.join(", ")}.`;
    changed([
      summary,
      " ",
      h(
        "button.small",
        { type: "button", onclick: () => showRecheck(crawl, found, figures) },
        "Details",
      ),
    ]);
  });
}

function showRecheck(crawl, found, figures) {
  const rows = ["gone", "new", "undecided", "remain"].flatMap((kind) =>
    found[kind].map((row) => [
      h("span.whole", figures[kind]),
      severityBadge(row.severity),
      crawl.short(row.address),
      [row.title, h("div.quiet.small", crawl.sentence(row.reason ?? row.detail ?? ""))],
    ]),
  );
  const element = dialog(
    "After fetching again",
    h(
      "div.scrolls",
      { tabindex: 0 },
      table(["Now", "Severity", "URL", "Finding"], rows.slice(0, LISTED)),
    ),
    h("button", { type: "button", onclick: () => element.close() }, "Close"),
  );
}

/** `where` is one `address`, the rows of a `selection`, or neither. */
export function mute(crawl, rule, { address, selection, label } = {}) {
  const exactly = (addresses) => `^(?:${addresses.map(literally).join("|")})$`;
  const ofTheRows = async () => {
    const { rows, total } = await crawl.get("/rows", {
      ...selection,
      columns: "address",
      limit: 1000,
    });
    if (total > rows.length) throw new Error("That is over 1,000 URLs. Mute it by a pattern.");
    return exactly(rows.map((row) => row.address));
  };
  const pattern = h("input", {
    type: "text",
    "aria-label": "Regular expression",
    placeholder: "/tag/",
    spellcheck: "false",
  });
  const places = [
    address && [`On ${crawl.short(address)}`, () => exactly([address])],
    selection && [label, ofTheRows],
    ["Everywhere", () => "."],
    [
      "Where the address matches",
      () => pattern.value.trim() || Promise.reject(new Error("Give a pattern.")),
    ],
  ].filter(Boolean);
  const radios = places.map((_, place) =>
    h("input", { type: "radio", name: "place", checked: !place }),
  );
  pattern.addEventListener("input", () => radios.at(-1).click());
  const reason = h("input", {
    type: "text",
    required: true,
    placeholder: "Why this is as it should be",
  });
  const work = async () => {
    const chosen = await places[radios.findIndex(({ checked }) => checked)][1]();
    const added = { code: rule.code, pattern: chosen, reason: reason.value.trim() };
    await crawl.post("/audit", { settings: { mute: [added] } });
    changed("Muted. Settings lists the mutes, and lifts them.");
  };
  formDialog(
    `Mute “${rule.title}”`,
    "Mute",
    work,
    h(
      "div.options",
      places.map(([text], place) => h("label.switch", radios[place], text)),
      pattern,
    ),
    h("label.field", "Reason", reason),
    h("p.quiet.small", "It carries over when you crawl again, and to a watch."),
  );
  reason.focus();
}

/** Its severity, and the thresholds that it is judged by. */
export async function changeRule(crawl, { code, title }) {
  const [own, all, rules] = await Promise.all([
    crawl.get("/settings"),
    get("/settings"),
    crawl.get("/rules"),
  ]);
  const before = rules.find((rule) => rule.code === code).severity;
  const severity = h(
    "select",
    Object.entries(SEVERITIES).map(([value, [label]]) =>
      h("option", { value, selected: value === before }, label),
    ),
  );
  const limits = (own.thresholds[code] ?? []).map((name) => {
    const setting = all.find((each) => each.name === name);
    const value = own.settings[name] ?? setting.default;
    const input = h("input", {
      type: "text",
      inputmode: "decimal",
      name,
      value,
      placeholder: setting.default,
    });
    const help = h("span.quiet.small", `${setting.help} By default ${setting.default}.`);
    return { input, node: h("div.field", h("label", setting.label, input), help) };
  });
  const work = async () => {
    const settings = Object.fromEntries(
      limits.map(({ input }) => [input.name, input.value.trim() || null]),
    );
    if (severity.value !== before) {
      const others = (own.settings.severity ?? []).filter((each) => !each.startsWith(`${code}=`));
      settings.severity = [...others, `${code}=${severity.value}`];
    }
    await crawl.post("/audit", { settings });
    changed("The crawl has been judged again.");
  };
  formDialog(
    `Change “${title}”`,
    "Judge again",
    work,
    h("label.field", "Severity", severity),
    limits.map(({ node }) => node),
  );
}
