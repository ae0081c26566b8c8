// A scrolling list of any length and of rows of any height. Only the blocks near the viewport exist.

const MARGIN = 600;

class LazyList {
  constructor(scroller) {
    this.scroller = scroller;
    this.onChange = () => {};
    this.show({ count: 0, rowHeight: 1 });
    scroller.addEventListener("scroll", () => this.update(), { passive: true });
    new ResizeObserver(() => this.update(true)).observe(scroller);
  }

  // `row(index)` makes a row, `rowHeight` is a guess, and `decorate(list)` runs when the rows have changed.
  show({ count, rowHeight, row, decorate, blockSize = 24 }) {
    Object.assign(this, { count, row, decorate, blockSize });
    this.heights = Array.from(
      { length: Math.ceil(count / blockSize) },
      (_, block) => rowHeight * Math.min(blockSize, count - block * blockSize),
    );
    this.blocks = new Map();
    this.body = element("div", "rows");
    this.scroller.replaceChildren(this.body);
    this.scroller.scrollTop = 0;
    this.update();
  }

  // The rows that exist, as [index, element], in order.
  rows() {
    return [...this.blocks]
      .sort(([one], [other]) => one - other)
      .flatMap(([block, node]) => [...node.children].map((row, at) => [block * this.blockSize + at, row]));
  }

  indexOf(node) {
    return this.rows().find(([, row]) => row.contains(node))?.[0];
  }

  reveal(index, position = "nearest") {
    const block = Math.floor(index / this.blockSize);
    if (!this.blocks.has(block)) {
      this.scroller.scrollTop = this.top(block);
      this.update();
    }
    const row = this.blocks.get(block)?.children[index % this.blockSize];
    if (!row) return null;
    // Not scrollIntoView, which would also scroll a notebook around the report.
    const { scrollTop, clientHeight } = this.scroller;
    const spare = Math.max(0, clientHeight - row.offsetHeight);
    const nearest = Math.min(Math.max(scrollTop, row.offsetTop - spare), row.offsetTop);
    this.scroller.scrollTop = position === "centre" ? row.offsetTop - spare / 2 : nearest;
    this.update();
    return row;
  }

  top(block) {
    let sum = 0;
    for (let before = 0; before < block; before++) sum += this.heights[before];
    return sum;
  }

  blockAt(offset) {
    let block = 0;
    while (block < this.heights.length - 1 && offset >= this.heights[block]) offset -= this.heights[block++];
    return block;
  }

  update(resized = false) {
    if (!this.count || !this.scroller.clientHeight) return;
    // Measuring changes the heights, and so perhaps which blocks are in view.
    let changed = resized;
    for (let pass = 0; pass < 4 && this.mount(resized && pass === 0); pass++) changed = true;
    if (changed) {
      this.decorate?.(this);
      this.onChange();
    }
  }

  mount(force) {
    const { scrollTop, clientHeight, scrollHeight } = this.scroller;
    const [first, last] = [this.blockAt(scrollTop - MARGIN), this.blockAt(scrollTop + clientHeight + MARGIN)];
    if (!force && this.blocks.size === last - first + 1 && this.blocks.has(first) && this.blocks.has(last)) return false;
    const anchor = this.blockAt(scrollTop);
    const offset = scrollTop - this.top(anchor);
    const atEnd = scrollTop > 0 && scrollTop + clientHeight >= scrollHeight - 1;

    for (const [block, node] of this.blocks) {
      if (block < first || block > last) {
        node.remove();
        this.blocks.delete(block);
      }
    }
    for (let block = last; block >= first; block--) {
      if (!this.blocks.has(block)) this.add(block);
    }
    for (const [block, node] of this.blocks) this.heights[block] = node.getBoundingClientRect().height;
    const total = this.top(this.heights.length);
    Object.assign(this.body.style, { height: `${total}px`, paddingTop: `${this.top(first)}px` });
    const wanted = atEnd ? total : this.top(anchor) + offset;
    if (Math.abs(this.scroller.scrollTop - wanted) >= 1) this.scroller.scrollTop = wanted;
    return true;
  }

  add(block) {
    const node = element("div", "block");
    const stop = Math.min(this.count, (block + 1) * this.blockSize);
    for (let index = block * this.blockSize; index < stop; index++) node.append(this.row(index));
    this.body.insertBefore(node, this.blocks.get(block + 1) ?? null);
    this.blocks.set(block, node);
  }
}
