// Links that the site's content pages could have.

import { download } from "../api.js";
import { h } from "../dom.js";
import { number } from "../format.js";
import { card, formats, page, sieve, state, table } from "../parts.js";

export async function linkSuggestions(crawl, _, signal) {
  const title = "Link suggestions";
  if (crawl.isGoing)
    return { title, node: page(title, {}, card(null, state("They are made when the crawl ends"))) };
  const cells = ({ source, target, words, sentence, target_inlinks }) => {
    const at = sentence?.indexOf(words);
    return [
      crawl.urlLink(target),
      number(target_inlinks),
      crawl.urlLink(source),
      sentence
        ? [sentence.slice(0, at), h("mark", words), sentence.slice(at + words.length)]
        : "The pages are alike in meaning, but no sentence names the subject.",
    ];
  };
  const found = await crawl.get("/link-suggestions", {}, signal);
  const list = table(
    ["Link to", "#Its inlinks", "From", "With the marked words"],
    found.map(cells),
  );
  list.classList.add("suggestions");
  const none = state(
    "No suggestion",
    "No content page names the subject of another without linking to it.",
  );
  const work = (format) => download(`${crawl.path}/reports/link_suggestions`, { format });
  const tools = h(
    "div.row.wraps",
    sieve("Filter suggestions", [...list.tBodies[0].rows], none),
    formats(crawl, "Export", work),
  );
  const about =
    "Inferred: one page names the subject of another, and does not link to it. The least linked come first.";
  return { title, node: page(title, { about, tools }, card(null, list, none)) };
}
