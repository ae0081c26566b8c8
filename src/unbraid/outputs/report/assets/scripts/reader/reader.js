// The pane in which one thread is read.

import { listingOf } from "../data/listing.js";
import { byId, element, link, outwardLink } from "../parts/elements.js";
import { divider, threadFacts } from "../parts/labels.js";
import { isInView, LazyList, scrollWithin } from "../parts/lazy-list.js";
import { plain } from "../parts/writing.js";
import { Outline } from "./outline.js";
import { utterance } from "./utterance.js";

export class Reader {
  /** @param {import("./utterance.js").Context["correct"]} correct */
  constructor(correct) {
    this.correct = correct;
    this.scroller = byId("conversation");
    this.outline = new Outline();
    /** @type {LazyList<Message> | null} */
    this.list = null;
    /** @type {Conversation | null} */
    this.conversation = null;
    /** @type {Map<string, number>} */
    this.positions = new Map();
    this.query = "";
    this.target = "";
    this.scroller.addEventListener("scroll", () => this.followScrolling(), { passive: true });
  }

  /** Show a sentence in place of a thread. @param {string} heading */
  showNothing(heading, explanation = "") {
    this.begin(null);
    byId("reader-heading").replaceChildren(backLink());
    this.scroller.replaceChildren(
      element("div", "empty", element("h2", "", heading), element("p", "", explanation)),
    );
  }

  /** @param {Conversation} conversation @param {string} target The id of a message to go to, if any. @param {Scene} scene */
  async show(conversation, target, scene) {
    const query = scene.terms.join();
    if (conversation !== this.conversation || query !== this.query) this.build(conversation, scene);
    this.query = query;
    this.target = target;
    this.markTarget();
    const opensChapter = conversation.topics.some(({ id }) => id === target);
    const shown = this.targetNode();
    const stays = shown?.contains(document.activeElement) && isInView(this.scroller, shown);
    const row = stays
      ? null
      : await this.list?.reveal(this.positions.get(target) ?? 0, opensChapter ? "start" : "centre");
    const match = target && row?.querySelector(".text mark");
    if (match && !isInView(this.scroller, match)) scrollWithin(this.scroller, match, "centre");
    if (target) this.outline.follow(this.positions.get(target) ?? 0);
    else this.followScrolling();
  }

  focus() {
    (this.targetNode() ?? this.scroller).focus({ preventScroll: true });
  }

  /** @param {Conversation | null} conversation */
  begin(conversation) {
    if (byId("reader").contains(document.activeElement)) this.scroller.focus({ preventScroll: true });
    this.list?.close();
    this.list = null;
    this.conversation = conversation;
    this.positions = new Map(conversation?.messages.map(({ id }, position) => [id, position]));
    this.outline.show(conversation, this.positions);
  }

  /** @param {Conversation} conversation @param {Scene} scene */
  build(conversation, { summary, terms }) {
    const { thread, messages, topics, requests } = conversation;
    this.begin(conversation);
    const details = threadFacts(thread, summary, 5);
    if (thread.permalink)
      details.append(element("span", "", outwardLink(thread.permalink, "Open the original")));
    byId("reader-heading").replaceChildren(
      backLink(),
      element("div", "", plain("h2", "", thread.title), details),
    );

    const titles = new Map(topics.length > 1 ? topics.map(({ id, title }) => [id, title]) : []);
    const context = {
      messages: new Map(messages.map((message) => [message.id, message])),
      speakers: [...new Set(messages.map(({ speaker }) => speaker))],
      requests,
      terms,
      correct: this.correct,
    };
    /** @param {Message} message @param {Message | undefined} above */
    function row(message, above) {
      const day = above && divider(message, above, summary);
      const title = titles.get(message.id);
      const heading =
        title !== undefined && (above || title !== thread.title) && plain("h3", "topic", title, terms);
      const said = utterance(message, above, context);
      if (day || heading) said.classList.remove("runs-on");
      return element("div", "", day, heading, said);
    }
    this.list = new LazyList(this.scroller, { listing: listingOf(messages), rowHeight: 72, row }, () =>
      this.markTarget(),
    );
  }

  targetNode() {
    return /** @type {HTMLElement | null} */ (this.scroller.querySelector(".target"));
  }

  markTarget() {
    for (const node of this.scroller.querySelectorAll("article")) {
      node.classList.toggle("target", node.dataset.message === this.target);
    }
  }

  followScrolling() {
    if (!this.outline.chapters.length) return;
    const inView = this.list?.shown().filter(([, row]) => isInView(this.scroller, row)) ?? [];
    const [message] = inView.find(([{ id }]) => id === this.target) ?? inView[0] ?? [];
    if (message) this.outline.follow(this.positions.get(message.id) ?? 0);
  }
}

/** The place stays in the address, so that another view opens at it. */
function backLink() {
  return link({ list: "1" }, "back", "Back");
}
