// The open crawl's name, figures and controls, kept current while it runs.

import { crawlAgain, withCredentials } from "./actions.js";
import { post } from "./api.js";
import { GOING, nameOf } from "./crawl.js";
import { byId, h, put, redraw } from "./dom.js";
import { duration, number } from "./format.js";
import { action, toast } from "./parts.js";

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
        h("strong.name"),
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
    const [name, status, figures, controls] = this.parts;
    const { crawled, queued, failed, rate, seconds } = state.figures;
    put(name, nameOf(state)).title = state.target;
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
    if (controllable && status === "running")
      return [action("Pause", () => order("pause"), { id: "steer" }), stop];
    if (controllable && status === "paused") return [resume(() => order("resume")), stop];
    if (GOING.has(status)) return null;
    if (status === "finished")
      return action("Crawl again", () => crawlAgain(this.crawl), { id: "again" });
    return resume(() => withCredentials({ secrets }, "Resume", (given) => order("resume", given)));
  }
}
