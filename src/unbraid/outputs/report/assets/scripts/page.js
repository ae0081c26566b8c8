// Draws the screen that the address describes.

import { currentState, followAddress, go, NO_PLACE, toMessage, toThread } from "./address.js";
import { Browser, VIEWS } from "./browser.js";
import { Controls, isFiltered } from "./controls.js";
import { isMessageAt } from "./data/listing.js";
import { byId } from "./parts/elements.js";
import { Reader } from "./reader/reader.js";
import { termsOf } from "./text/matching.js";
import { DAY, datedSpan, secondsOf, timeAt } from "./text/times.js";

/** From this many threads on, a chat opens on its overview and lists the latest first. */
const LARGE = 100;
const NO_MATCH = "Nothing matches. Try fewer words or filters.";
const SORTS = ["recent", "oldest", "size", "activity"];

/** Remembers the last value made, for as long as its key is the same. @template Value */
class Latest {
  key = "";
  /** @type {Value | undefined} */
  value;

  /** @param {unknown[]} parts @param {() => Promise<Value>} make */
  async get(parts, make) {
    const key = JSON.stringify(parts);
    if (key !== this.key) [this.value, this.key] = [await make(), key];
    return /** @type {Value} */ (this.value);
  }
}

export class Page {
  /** @param {Source} source @param {Reader["correct"]} correct */
  constructor(source, correct) {
    this.source = source;
    /** @type {Summary} */
    this.summary = { messages: 0, threads: 0, channels: [] };
    this.controls = new Controls();
    this.browser = new Browser();
    this.reader = new Reader(correct);
    this.drawing = Promise.resolve();
    this.hits = /** @type {Latest<Hit[]>} */ (new Latest());
    this.view = /** @type {Latest<View<unknown>>} */ (new Latest());
    /** @type {Conversation | null} */
    this.conversation = null;
    this.drawn = { reading: "", opened: "" };
  }

  async start() {
    await this.describe();
    followAddress(() => this.redraw());
  }

  /** Ask the source again, after it has changed. */
  async refresh() {
    await this.describe();
    this.drawing = this.drawing.then(() => this.forget());
    await this.redraw();
  }

  forget() {
    this.hits.key = "";
    this.view.key = "";
    this.conversation = null;
    this.drawn = { reading: "", opened: "" };
  }

  async describe() {
    this.summary = await this.source.summary();
    this.controls.describe(this.summary, this.source.people());
  }

  /** Draws take turns, and one that has been overtaken is dropped. */
  redraw() {
    const asked = currentState();
    if (asked.view && !Object.hasOwn(VIEWS, asked.view)) {
      // An anchor. One that is unknown names a thread in no channel, which will not be found.
      const anchored = this.source.anchored(asked.view);
      const place = anchored ? toThread(anchored) : { ...NO_PLACE, thread: asked.view };
      return go({ view: "threads", ...place }, { replace: true });
    }
    const state = this.withDefaults(asked);
    this.controls.show(state);
    byId("panes").ariaBusy = "true";
    this.drawing = this.drawing.then(async () => {
      if (asked !== currentState()) return;
      try {
        await this.draw(state);
      } catch (error) {
        // The list of the filters before would contradict the controls.
        await this.browser.show(null, error instanceof Error ? error.message : String(error));
        document.body.dataset.panes = "list";
      } finally {
        if (asked === currentState()) byId("panes").ariaBusy = "false";
      }
    });
    return this.drawing;
  }

  /** @param {State} state @returns {State} */
  withDefaults(state) {
    const { threads, channels } = this.summary;
    const isLarge = threads >= LARGE;
    // By size, a meeting's transcript comes before the threads of its chat.
    const isMeetingWithChat =
      channels.length === 2 && channels[0].single_thread !== channels[1].single_thread;
    const sort = isMeetingWithChat ? "size" : isLarge ? "recent" : "oldest";
    return {
      ...state,
      view: state.view || (isLarge && !state.q ? "overview" : "threads"),
      sort: SORTS.includes(state.sort) ? state.sort : sort,
      last: /^[1-9]\d{0,4}$/.test(state.last) && datedSpan(this.summary.channels)[0] ? state.last : "",
    };
  }

  /** "Last week" ends with the chat, so that an old export has one too. @param {State} state @returns {Filters} */
  filtersOf({ channel, person, last, from, to, open }) {
    const since = last ? timeAt(secondsOf(datedSpan(this.summary.channels)[1]) - Number(last) * DAY) : from;
    return { channel, person, since, until: to, open_requests: Boolean(open) };
  }

  /** @param {State} state */
  async draw(state) {
    const { source, summary, browser, reader } = this;
    const [filters, terms] = [this.filtersOf(state), termsOf(state.q)];
    const asked = [terms.length && state.q, filters, state.sort];
    const search = () => source.search(state.q, filters, state.sort);
    const hits = terms.length ? await this.hits.get(asked, search) : null;
    const scene = { source, summary, filters, sort: state.sort, terms, hits };
    const view = await this.view.get([state.view, ...asked], () => VIEWS[state.view](scene));

    const named = Boolean(state.message || state.thread);
    const wanted = { ...state, ...(!named && impliedPlace(hits, view)) };
    const [id, target] = [wanted.message || wanted.thread, wanted.message];
    const conversation = wanted.in && id ? await this.conversationOf(wanted.in, id) : null;
    const place = conversation && { channel: wanted.in, thread: conversation.thread.id, message: id };

    const opened = named && !state.list ? `${state.in}\0${id}` : "";
    const movesFocus = opened !== this.drawn.opened && !document.activeElement?.closest("#top, dialog");
    const isNewList = view !== browser.view;
    const panes = this.arrange(state, Boolean(hits), opened ? "reading" : named || place ? "both" : "list");
    await browser.show(view, isFiltered(state) ? NO_MATCH : "This chat has no threads.");
    // Another view gives the reader another width, which may push its message out of sight.
    const reading = JSON.stringify([place, terms.join(), target && [target, state.view]]);
    if (!conversation) this.showMissing();
    else if (reading !== this.drawn.reading) await reader.show(conversation, target, scene);
    await browser.follow(place, named || Boolean(hits && isNewList));
    const at = hits && place && target ? hits.findIndex(({ message }) => isMessageAt(message, place)) : -1;
    this.controls.showMatches(hits, at);
    if (movesFocus) (opened || panes === "alone" ? reader : browser).focus();
    this.drawn = { reading, opened };
  }

  /** Tell the styles what is on the screen. A chat of one thread needs no list.
   * @param {State} state @param {boolean} isSearch @param {"list" | "both" | "reading"} panes */
  arrange(state, isSearch, panes) {
    const { dataset } = document.body;
    const isAlone = this.summary.threads === 1 && state.view === "threads" && !isFiltered(state);
    dataset.view = isSearch && state.view === "overview" ? "threads" : state.view;
    dataset.panes = isAlone ? "alone" : panes;
    byId("sort").hidden = dataset.view !== "threads" || (isSearch && this.source.ranks);
    return dataset.panes;
  }

  /** @param {string} channel @param {string} id */
  async conversationOf(channel, id) {
    const isOpen =
      this.conversation?.thread.channel === channel &&
      this.conversation.messages.some((each) => each.id === id);
    if (!isOpen) this.conversation = await this.source.conversation(channel, id);
    return this.conversation;
  }

  showMissing() {
    const home = this.source.editor ? "archive" : "report";
    this.reader.showNothing(`Not in this ${home}`, "The address names a thread or message that is not here.");
  }

  /** Go from the thread back to the list. Where both are on the screen, the thread stays open. */
  leaveReader() {
    if (getComputedStyle(byId("browser")).visibility === "visible") this.browser.focus();
    else if (document.body.dataset.panes === "reading") go({ list: "1" });
  }
}

/** With no place in the address, a wide screen shows the first match or the first thread.
 * @param {Hit[] | null} hits @param {View<unknown>} view */
function impliedPlace(hits, { opening }) {
  if (hits) return hits.length ? toMessage(hits[0].message) : NO_PLACE;
  return opening ? toThread(opening) : NO_PLACE;
}
