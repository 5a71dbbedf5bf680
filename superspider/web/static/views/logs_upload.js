// Add server logs to a crawl.

import { postForm } from "../api.js";
import { h } from "../dom.js";
import { count, number } from "../format.js";
import { dialog, formDialog } from "../parts.js";

const MOST_BYTES = 300 * 1024 * 1024;

export function askForLogs(crawl) {
  const field = (label, name, attributes) =>
    h("label.field", label, h("input", { name, ...attributes }));
  const work = async (element) => {
    const form = new FormData(element);
    if (!form.get("bot_ranges").name) form.delete("bot_ranges");
    if (form.getAll("files").reduce((sum, file) => sum + file.size, 0) > MOST_BYTES)
      throw new Error(
        "That is over 300 MB. Compress them, add fewer at once, or use superspider logs.",
      );
    tell(await postForm(`${crawl.path}/logs`, form));
    dispatchEvent(new Event("changed"));
  };
  formDialog(
    "Add server logs",
    "Add these logs",
    work,
    h("p.quiet", "Only sums of the bots' hits are kept. The files, and your visitors, are not."),
    field("Log files: plain, gzip or zstd", "files", {
      type: "file",
      multiple: true,
      required: true,
    }),
    h(
      "label.row",
      h("input", { type: "checkbox", name: "verify_bots" }),
      "Fetch the bots' address ranges from their operators, to tell impostors apart",
    ),
    h(
      "details",
      h("summary", "More options"),
      field("Address ranges from files", "bot_ranges", { type: "file", multiple: true }),
      field("Log format, if it is not recognised", "log_format", {
        placeholder: "LogFormat or log_format",
      }),
      field("Log host, for lines that name none", "log_host", {}),
      field("Map host", "map_host", { placeholder: "logged=crawled" }),
    ),
  );
}

function tell(done) {
  const lines = [
    done.hits_known > 0 && `${count(done.hits_known, "hit")} had been counted already.`,
    done.hits_of_other_hosts > 0 &&
      `${count(done.hits_of_other_hosts, "hit")} on other sites were left out.`,
    ...done.notes,
    done.unreadable > 0 && `${count(done.unreadable, "line")} could not be read. The first:`,
  ];
  const element = dialog(
    `Added ${count(done.hits_added, "hit")} by bots, from ${number(done.lines)} lines`,
    lines.map((line) => line && h("p", line)),
    done.examples.map((line) => h("p.small", h("code", line))),
    h("button.primary", { type: "button", onclick: () => element.close() }, "Close"),
  );
}
