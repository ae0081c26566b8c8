// A scrolling list of any length and of rows of any height. Only the blocks near the viewport exist.

import { element } from "./elements.js";

const MARGIN = 600;
const BLOCK_SIZE = 24;
/** Browsers cap an element's height, so in a longer list the rows not yet seen are squeezed. */
const TALLEST = 8e6;

/** @template Item */
export class LazyList {
  /** @param {HTMLElement} scroller @param {Rows<Item>} rows @param {() => void} onChange */
  constructor(scroller, rows, onChange) {
    this.scroller = scroller;
    this.rows = rows;
    this.onChange = onChange;
    this.blockSize = rows.blockSize ?? BLOCK_SIZE;
    const { count } = rows.listing;
    const rowHeight = Math.min(rows.rowHeight, TALLEST / count);
    this.heights = Array.from(
      { length: Math.ceil(count / this.blockSize) },
      (_, block) => rowHeight * Math.min(this.blockSize, count - block * this.blockSize),
    );
    /** @type {Map<number, { node: HTMLElement, items: Item[] }>} */
    this.blocks = new Map();
    this.body = element("div", "rows");
    this.work = Promise.resolve();
    this.resizing = new ResizeObserver(() => this.update(true));

    if (scroller.contains(document.activeElement)) scroller.focus({ preventScroll: true });
    scroller.replaceChildren(this.body);
    scroller.scrollTop = 0;
    scroller.onscroll = () => this.update();
    this.resizing.observe(scroller);
  }

  close() {
    this.resizing.disconnect();
    this.body.remove();
  }

  /** Rows may have to be fetched, so changes take turns. @param {() => Promise<void>} task */
  inTurn(task) {
    const done = this.work.then(task);
    this.work = done.catch(() => {});
    return done;
  }

  update(resized = false) {
    return this.inTurn(() => this.fill(resized));
  }

  /** Scroll to a row, or to the part of it that `aim` picks, and give that.
   * @param {number} index @param {Alignment} alignment @param {(row: HTMLElement) => HTMLElement} aim */
  async reveal(index, alignment, aim = (row) => row) {
    const block = Math.floor(index / this.blockSize);
    const row = () =>
      /** @type {HTMLElement | undefined} */ (this.blocks.get(block)?.node.children[index % this.blockSize]);
    await this.inTurn(async () => {
      if (!this.blocks.has(block))
        await this.mount(Math.max(0, block - 1), Math.min(block + 1, this.heights.length - 1));
      const found = row();
      if (found) scrollWithin(this.scroller, aim(found), alignment);
      await this.fill();
    });
    return row();
  }

  /** @param {number} block */
  top(block) {
    let sum = 0;
    for (let before = 0; before < block; before++) sum += this.heights[before];
    return sum;
  }

  /** @param {number} offset */
  blockAt(offset) {
    let [block, left] = [0, offset];
    while (block < this.heights.length - 1 && left >= this.heights[block]) left -= this.heights[block++];
    return block;
  }

  async fill(resized = false) {
    // Measuring changes the heights, and so perhaps which blocks are in view.
    for (let pass = 0; pass < 4 && this.heights.length && this.body.isConnected; pass++) {
      const { scrollTop, clientHeight } = this.scroller;
      const [first, last] = [
        this.blockAt(scrollTop - MARGIN),
        this.blockAt(scrollTop + clientHeight + MARGIN),
      ];
      const fits = this.blocks.size === last - first + 1 && this.blocks.has(first) && this.blocks.has(last);
      if (fits && !(resized && pass === 0)) return;
      await this.mount(first, last);
    }
  }

  /** Make just these blocks exist, without moving what is on the screen. @param {number} first @param {number} last */
  async mount(first, last) {
    const start = Math.max(0, first * this.blockSize - 1);
    const items = await this.rows.listing.slice(start, (last + 1) * this.blockSize);
    if (!this.body.isConnected) return;
    const { scrollTop, clientHeight, scrollHeight } = this.scroller;
    // By preference a block in view that has been measured: the heights of the others are about to change.
    const [highest, lowest] = [this.blockAt(scrollTop), this.blockAt(scrollTop + clientHeight)];
    const anchor = !this.blocks.has(highest) && this.blocks.has(lowest) && scrollTop > 0 ? lowest : highest;
    const offset = scrollTop - this.top(anchor);
    const atEnd = scrollTop > 0 && scrollTop + clientHeight >= scrollHeight - 1;

    for (const [block, { node }] of this.blocks) {
      if (block >= first && block <= last) continue;
      if (node.contains(document.activeElement)) this.scroller.focus({ preventScroll: true });
      node.remove();
      this.blocks.delete(block);
    }
    for (let block = first; block <= last; block++) {
      if (!this.blocks.has(block)) this.add(block, items, block * this.blockSize - start);
    }
    for (const [block, { node }] of this.blocks) this.heights[block] = node.getBoundingClientRect().height;
    const total = this.top(this.heights.length);
    Object.assign(this.body.style, { height: `${total}px`, paddingTop: `${this.top(first)}px` });
    const wanted = atEnd ? total : this.top(anchor) + offset;
    if (Math.abs(this.scroller.scrollTop - wanted) >= 1) this.scroller.scrollTop = wanted;
    this.rows.decorate?.(this.shown(), this.scroller);
    this.onChange();
  }

  /** @param {number} block @param {Item[]} fetched @param {number} from */
  add(block, fetched, from) {
    const items = fetched.slice(from, from + this.blockSize);
    const node = element(
      "div",
      "batch",
      ...items.map((item, at) => this.rows.row(item, fetched[from + at - 1])),
    );
    const below = [...this.blocks.keys()].filter((other) => other > block);
    this.body.insertBefore(node, this.blocks.get(Math.min(...below))?.node ?? null);
    this.blocks.set(block, { node, items });
  }

  /** The rows that exist, in order. @returns {[Item, HTMLElement][]} */
  shown() {
    return [...this.blocks]
      .sort(([one], [other]) => one - other)
      .flatMap(([, { node, items }]) =>
        items.map((item, at) => /** @type {[Item, HTMLElement]} */ ([item, node.children[at]])),
      );
  }
}

/** @typedef {"start" | "centre" | "nearest"} Alignment */

/** Not scrollIntoView, which would also scroll a notebook around the report.
 * @param {HTMLElement} scroller @param {Element} node @param {Alignment} alignment */
export function scrollWithin(scroller, node, alignment) {
  const box = node.getBoundingClientRect();
  const top = box.top - scroller.getBoundingClientRect().top;
  const spare = Math.max(0, scroller.clientHeight - box.height);
  scroller.scrollTop +=
    top - { start: 0, centre: spare / 3, nearest: Math.min(Math.max(top, 0), spare) }[alignment];
}

/** Whether a node's first line is on the screen. @param {HTMLElement} scroller @param {Element} node */
export function isInView(scroller, node) {
  const [box, frame] = [node.getBoundingClientRect(), scroller.getBoundingClientRect()];
  return box.bottom > frame.top + 16 && box.top < frame.bottom - 16;
}
