// The pane that lists the chat, in one of its views.

import { byId, element } from "./parts/elements.js";
import { isInView, LazyList, scrollWithin } from "./parts/lazy-list.js";
import { overviewView } from "./views/overview.js";
import { streamView } from "./views/stream.js";
import { hitsView, threadsView } from "./views/threads.js";
import { timelineView } from "./views/timeline.js";

/** @type {Record<string, (scene: Scene) => Promise<View<unknown>>>} */
export const VIEWS = {
  overview: (scene) => (scene.hits ? hitsView(scene) : overviewView(scene)),
  threads: (scene) => (scene.hits ? hitsView(scene) : threadsView(scene)),
  stream: streamView,
  timeline: timelineView,
};

export class Browser {
  constructor() {
    this.scroller = byId("list");
    /** @type {LazyList<unknown> | null} */
    this.list = null;
    /** @type {View<unknown> | null} */
    this.view = null;
    /** @type {Place | null} */
    this.place = null;
    /** The link that was last focused or read. @type {HTMLElement | null} */
    this.cursor = null;
    this.scroller.addEventListener("focusin", ({ target }) => {
      if (target instanceof HTMLElement && target.matches(".stop")) this.cursor = target;
    });
  }

  /** @param {View<unknown> | null} view @param {string} whyEmpty */
  async show(view, whyEmpty) {
    if (view && view === this.view) return;
    this.view = view;
    this.list?.close();
    this.list = view && new LazyList(this.scroller, view, () => this.mark());
    byId("caption").textContent = view?.caption ?? "";
    if (!view?.listing.count) this.scroller.replaceChildren(element("p", "empty", whyEmpty));
    await this.list?.update();
  }

  /** Mark what is being read, and with `reveals` bring it into view. @param {Place | null} place @param {boolean} reveals */
  async follow(place, reveals) {
    this.place = place;
    this.mark();
    if (!place || !reveals) return;
    if (!this.current().some((row) => isInView(this.scroller, row))) await this.reveal(place);
    const match = this.scroller.querySelector(".line[aria-current] mark");
    if (match && !isInView(this.scroller, match)) scrollWithin(this.scroller, match, "centre");
    this.cursor =
      this.stops().find((stop) => stop.closest("[aria-current]") && isInView(this.scroller, stop)) ?? null;
  }

  /** @param {Place} place */
  async reveal(place) {
    const index = (await this.view?.listing.find(place)) ?? -1;
    const aim = (/** @type {HTMLElement} */ row) => this.current().find((each) => row.contains(each)) ?? row;
    if (index >= 0) await this.list?.reveal(index, "centre", aim);
  }

  current() {
    return [.../** @type {NodeListOf<HTMLElement>} */ (this.scroller.querySelectorAll("[aria-current]"))];
  }

  mark() {
    const { channel, thread, message } = this.place ?? {};
    for (const row of /** @type {NodeListOf<HTMLElement>} */ (
      this.scroller.querySelectorAll("[data-channel]")
    )) {
      const own = row.dataset;
      const inThread = own.channel === channel && own.thread === thread;
      const isCurrent =
        own.message === undefined ? inThread : own.channel === channel && own.message === message;
      row.classList.toggle("in-thread", inThread);
      row.ariaCurrent = isCurrent ? "true" : null;
    }
  }

  stops() {
    return [.../** @type {NodeListOf<HTMLElement>} */ (this.scroller.querySelectorAll(".stop"))];
  }

  /** Focus the row at the cursor, else the one being read, else the first in view. */
  focus() {
    const inView = this.stops().filter((stop) => isInView(this.scroller, stop));
    const current = inView.find((stop) => stop.closest("[aria-current]"));
    const last = inView.find((stop) => stop === this.cursor);
    (last ?? current ?? inView[0] ?? this.scroller).focus({ preventScroll: true });
  }

  /** @param {1 | -1} step */
  move(step) {
    const stops = this.stops();
    const at = stops.indexOf(/** @type {HTMLElement} */ (document.activeElement));
    if (at < 0) this.focus();
    else this.land(stops[at + step]);
  }

  /** @param {"first" | "last"} end */
  async jump(end) {
    const count = this.view?.listing.count;
    if (count) await this.list?.reveal(end === "first" ? 0 : count - 1, "nearest");
    this.land(this.stops().at(end === "first" ? 0 : -1));
  }

  /** @param {HTMLElement | undefined} stop */
  land(stop) {
    if (!stop) return;
    stop.focus({ preventScroll: true });
    scrollWithin(this.scroller, stop.closest(".row") ?? stop, "nearest");
    this.list?.update();
  }
}
