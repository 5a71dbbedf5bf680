// The frame of a view that sets a crawl beside an earlier one.

import { crawlAgain } from "../actions.js";
import { download, get, withQuery } from "../api.js";
import { GOING, nameOf } from "../crawl.js";
import { h } from "../dom.js";
import { moment } from "../format.js";
import { go, here } from "../history.js";
import { chip } from "../part.js";
import { action, card, page, state } from "../parts.js";

/** `draw` gets the comparison's summary, and ways to ask for more. `above` gets the site's crawls. */
export async function beside(crawl, given, signal, { title, draw, above, remedy }) {
  const stored = (await get("/crawls", {}, signal)).crawls.filter(
    ({ status, figures }) => figures && !GOING.has(status),
  );
  const own = crawl.state;
  const runs = stored.filter((run) => isOfOneSite(run, own));
  const others = stored.filter(({ id }) => id !== own.id);
  const old =
    given.old ??
    own.baseline_id ??
    runs.find((run) => run.started_at < own.started_at && run.status === "finished")?.id;
  const tools = others.length > 0 && chooser(others, runs, old, given.map_host);
  const show = (...content) => ({
    title,
    node: page(title, { tools }, above?.(runs), content),
  });
  if (crawl.isGoing) return show(card(null, state("A crawl can be compared once it has ended")));
  if (!old) {
    const advice = "Crawl it again after a release, or choose another crawl above.";
    return show(
      card(
        null,
        state(
          "There is no earlier crawl of this site",
          advice,
          action("Crawl again", () => crawlAgain(crawl)),
        ),
      ),
    );
  }
  const other = stored.find(({ id }) => id === old);
  if (other?.started_at > own.started_at && !given.backwards) {
    const forwards = h(
      "a.button.primary",
      { href: withQuery(`/crawls/${old}/${location.pathname.split("/").pop()}`, { old: own.id }) },
      "Show what changed since this crawl",
    );
    const backwards = h("a.button", { href: here({ backwards: true }) }, "Compare backwards");
    const advice = `It is of ${moment(other.started_at)}, so a fix would read as a new fault.`;
    return show(card(null, state("That crawl is the later one", advice, forwards, backwards)));
  }
  const path = `/compare/${encodeURIComponent(old)}`;
  const pairing = { map_host: given.map_host, map: given.map };
  const ask = (more, values) => crawl.get(path + more, { ...pairing, ...values }, signal);
  const save = (more, values) => download(crawl.path + path + more, { ...pairing, ...values });
  try {
    return show(
      given.backwards &&
        h("p.notice.warning", "This runs backwards: from the later crawl to the earlier one."),
      await draw({ summary: await ask(""), ask, save, path, old }),
    );
  } catch (error) {
    signal.throwIfAborted();
    const hosts = error.forTerminal?.match(/--map-host (\S+=\S+)$/)?.[1];
    const asOne =
      hosts && h("a.button.primary", { href: here({ map_host: hosts }) }, "Take them for one site");
    return show(
      card(
        null,
        state(
          hosts ? error.message.split(" To compare")[0] : error.message,
          null,
          asOne,
          remedy?.(path),
        ),
      ),
    );
  }
}

/** Lists of two sites may have one name. */
function isOfOneSite(run, own) {
  const sharesHost = run.mode !== "list" || run.hosts.some((host) => own.hosts.includes(host));
  return run.target === own.target && run.mode === own.mode && sharesHost;
}

function chooser(others, runs, old, hosts) {
  const option = (run) =>
    h(
      "option",
      { value: run.id, selected: run.id === old },
      `${moment(run.started_at)}, ${nameOf(run)}`,
    );
  const groups = {
    "This site": others.filter((run) => runs.includes(run)),
    "Other sites": others.filter((run) => !runs.includes(run)),
  };
  const onchange = ({ target }) => go(`${location.pathname}?old=${target.value}`);
  const select = h(
    "select",
    { id: "old", onchange },
    !old && h("option", { value: "" }, "Choose a crawl"),
    Object.entries(groups).map(
      ([label, members]) => members.length > 0 && h("optgroup", { label }, members.map(option)),
    ),
  );
  return h(
    "div.row",
    hosts && chip(hosts, here({ map_host: null })),
    h("label.row.whole", "Compared with", select),
  );
}
