// The open crawl's name, figures and controls, kept current while it runs.

import { crawlAgain, withCredentials } from "./actions.js";
import { post } from "./api.js";
import { GOING, nameOf } from "./crawl.js";
import { byId, h, put, redraw } from "./dom.js";
import { duration, number } from "./format.js";
import { action, formDialog, toast } from "./parts.js";

const STATUSES = {
  running: ["Running", "opportunity"],
  paused: ["Paused", "warning"],
  stopping: ["Stopping", "warning"],
  finished: ["Finished", "ok"],
  interrupted: ["Stopped", "warning"],
  stopped: ["Stopped by a fault", "error"],
  killed: ["Cut off", "warning"],
  failed: ["Failed", "error"],
  unreadable: ["Unreadable", "error"],
};

export function statusOf(state) {
  const [label, tone] = STATUSES[state.status];
  return h(`span.badge.${tone}`, { title: state.activity }, state.activity ?? label);
}

async function changePace(crawl) {
  const { settings } = await crawl.get("/settings");
  const field = (label, name, placeholder) =>
    h("label.field", label, h("input", { name, placeholder, value: settings[name] ?? "" }));
  formDialog(
    "Change the pace",
    "Apply",
    (form) => {
      const filled = [...new FormData(form)].filter(([, value]) => value.trim());
      return crawl.post("/pace", Object.fromEntries(filled));
    },
    field("Requests a second", "rate", "A number, or auto"),
    h(
      "p.quiet.small",
      "With auto, it goes as fast as the server can without slowing down. 0 is no limit.",
    ),
    field("Connections", "max_workers", "5"),
  );
}

export class Live {
  /** `onChange` is told when the crawl starts or ends, and `onProgress` of new results. */
  constructor(listeners) {
    Object.assign(this, listeners);
    this.poll();
  }

  follow(crawl) {
    const isOther = crawl?.path !== this.crawl?.path;
    this.crawl = crawl;
    if (isOther) {
      this.controlsFor = null;
      this.refreshAt = 0;
      this.parts = crawl && [
        h("div.subject", h("strong.name"), h("span.quiet", { id: "outlook" })),
        h("span", { id: "status" }),
        h("dl.figures"),
        h("div.controls"),
      ];
      put(byId("crawl"), this.parts);
    }
    if (crawl) this.draw();
  }

  async poll() {
    const { crawl } = this;
    try {
      if (crawl && !document.hidden) await this.take(crawl, await crawl.get(""));
    } catch (error) {
      if (crawl.isGoing) toast(error.message);
    }
    setTimeout(() => this.poll(), this.crawl?.isGoing ? 700 : 2500);
  }

  async take(crawl, state) {
    if (crawl !== this.crawl || !state.figures) return;
    const changed = GOING.has(state.status) !== crawl.isGoing;
    const judgedAgain = !GOING.has(state.status) && state.analysed_at !== crawl.state.analysed_at;
    crawl.state = state;
    this.draw();
    if (changed || judgedAgain) return this.onChange();
    if (crawl.isGoing && state.figures.crawled !== this.shownAt && Date.now() > this.refreshAt) {
      this.refreshResults(state);
    }
  }

  /** A large crawl is read less often, so that watching it does not slow it. */
  async refreshResults(state) {
    const started = Date.now();
    this.refreshAt = Infinity;
    // Results are committed once a second, so one more look is due after the count stands still.
    this.shownAt = this.seen === state.figures.crawled ? this.seen : null;
    this.seen = state.figures.crawled;
    await this.onProgress().catch((error) => toast(error.message));
    this.refreshAt = Date.now() + Math.max(2000, 10 * (Date.now() - started));
  }

  draw() {
    const { state } = this.crawl;
    const [subject, status, figures, controls] = this.parts;
    const [name, outlook] = subject.children;
    const { crawled, queued, failed, rate, seconds } = state.figures;
    put(name, nameOf(state)).title = state.target;
    const { seconds_left: left, limited_by: limit } = state.figures;
    const said = [left && `${duration(left)} or more left`, limit && `limited by ${limit}`];
    put(outlook, said.filter(Boolean).join(", ")).title = outlook.textContent;
    put(status, statusOf(state));
    const values = {
      crawled: number(crawled),
      queued: number(queued),
      failed: number(failed),
      "per second": number(Math.round(rate * 10) / 10),
      elapsed: duration(seconds),
    };
    put(
      figures,
      Object.entries(values).map(([label, value]) => h("div", h("dt", label), h("dd", value))),
    );
    if (this.controlsFor !== state.status) redraw(controls, this.controls(state));
    this.controlsFor = state.status;
  }

  controls({ status, controllable, secrets }) {
    const order = async (name, body) => {
      const { crawl } = this;
      await this.take(crawl, await post(`${crawl.path}/${name}`, body));
    };
    const stop = action("Stop", () => order("stop"), { id: "stop" });
    const resume = (work) => action("Resume", work, { id: "steer", class: "primary" });
    const pace = action("Pace", () => changePace(this.crawl), { id: "pace" });
    if (controllable && status === "running")
      return [pace, action("Pause", () => order("pause"), { id: "steer" }), stop];
    if (controllable && status === "paused") return [pace, resume(() => order("resume")), stop];
    if (GOING.has(status)) return null;
    if (status === "finished")
      return action("Crawl again", () => crawlAgain(this.crawl), { id: "again" });
    return resume(() => withCredentials({ secrets }, "Resume", (given) => order("resume", given)));
  }
}
