// The chapters of a meeting or long thread. Beside the text where there is room, else folded above it.

import { toMessage } from "../address.js";
import { byId, counted, element, link } from "../parts/elements.js";
import { scrollWithin } from "../parts/lazy-list.js";
import { plain } from "../parts/writing.js";
import { clockOf, dayName, dayOf } from "../text/times.js";

const SHORTEST_OUTLINED = 12;
const ROOM_BESIDE = 800;

export class Outline {
  constructor() {
    this.details = /** @type {HTMLDetailsElement} */ (byId("outline"));
    /** @type {{ start: number, title: string, node: HTMLElement }[]} */
    this.chapters = [];
    this.isBeside = false;
    new ResizeObserver(() => this.fit()).observe(byId("reader"));
    byId("chapters").addEventListener("click", () => {
      this.details.open = this.isBeside;
    });
  }

  fit() {
    const isBeside = byId("reader").clientWidth >= ROOM_BESIDE;
    if (isBeside !== this.isBeside) this.details.open = isBeside;
    this.isBeside = isBeside;
    byId("reader").classList.toggle("roomy", isBeside);
  }

  /** @param {Conversation | null} conversation @param {Map<string, number>} positions */
  show(conversation, positions) {
    const { messages = [], topics = [] } = conversation ?? {};
    const isLong = messages.length >= SHORTEST_OUTLINED || messages[0]?.single_thread;
    const manyDays = dayOf(messages[0]?.time ?? null) !== dayOf(messages.at(-1)?.time ?? null);
    this.chapters = (isLong && topics.length > 1 ? topics : []).map(({ id, title }, number) => {
      const start = positions.get(id) ?? 0;
      const { time, single_thread } = messages[start];
      const when =
        `${manyDays ? dayName(time).replace(/ \d+$/, "") : ""} ${clockOf(time, single_thread)}`.trim();
      const label = element("span", "time", when || String(number + 1));
      return {
        start,
        title,
        node: link(toMessage(messages[start]), "chapter", label, plain("span", "", title)),
      };
    });
    this.details.hidden = !this.chapters.length;
    byId("chapter-count").textContent = counted(this.chapters.length, "chapter");
    byId("chapters").replaceChildren(...this.chapters.map(({ node }) => element("li", "", node)));
    this.fit();
  }

  /** Mark the chapter that holds the message at this position. @param {number} position */
  follow(position) {
    const current = this.chapters.findLast(({ start }) => start <= position);
    if (!current || current.node.ariaCurrent) return;
    for (const chapter of this.chapters) chapter.node.ariaCurrent = chapter === current ? "location" : null;
    byId("chapter-now").textContent = current.title;
    if (this.isBeside) scrollWithin(this.details, current.node, "nearest");
  }
}
