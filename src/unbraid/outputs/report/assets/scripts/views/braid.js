// Each thread of the stream as a strand in a lane. Only the rows in the page are known, so a strand
// takes a lane when it first appears and keeps it while it stays.

import { shape } from "../parts/elements.js";
import { COLOURS, linkKind } from "../parts/labels.js";

const LANES = 7;
/** A thread that is silent for this many rows gives up its lane. */
const STRAND_GAP = 30;
const FIRST_LINE_CENTRE = 16;

/** @typedef {{ rows: number[], lane: number }} Strand */

/** @param {Message} message */
const threadKey = ({ channel, thread }) => `${channel}\0${thread}`;

export class Braid {
  /** @param {boolean} isSingle Every channel is one conversation. */
  constructor(isSingle) {
    this.lanes = isSingle ? 1 : LANES;
    /** @type {Map<string, number>} */
    this.colours = new Map();
    /** The lane in which each row was last drawn. @type {WeakMap<HTMLElement, number>} */
    this.drawnIn = new WeakMap();
  }

  /** Threads take the colours in turn, so that neighbours differ. @param {Message} message */
  colourOf(message) {
    const key = threadKey(message);
    if (!this.colours.has(key)) this.colours.set(key, this.colours.size % COLOURS);
    return `colour-${this.colours.get(key)}`;
  }

  /** @param {[Entry, HTMLElement][]} rows */
  strandsOf(rows) {
    /** @type {Map<string, Strand>} */
    const latest = new Map();
    /** @type {Strand[]} */
    const strands = [];
    rows.forEach(([{ message, thread }, node], row) => {
      if (!thread) return;
      let strand = latest.get(threadKey(message));
      if (!strand || row - lastRow(strand) > STRAND_GAP) {
        strand = { rows: [], lane: -1 };
        latest.set(threadKey(message), strand);
        strands.push(strand);
      }
      strand.rows.push(row);
      if (strand.lane < 0) strand.lane = this.drawnIn.get(node) ?? -1;
    });
    /** @type {Strand[]} */
    const placed = [];
    for (const strand of [
      ...strands.filter(({ lane }) => lane >= 0),
      ...strands.filter(({ lane }) => lane < 0),
    ]) {
      const clashes = Array(this.lanes).fill(0);
      for (const other of placed) {
        if (other.rows[0] <= lastRow(strand) && strand.rows[0] <= lastRow(other)) clashes[other.lane]++;
      }
      if (clashes[strand.lane] !== 0) strand.lane = clashes.indexOf(Math.min(...clashes));
      for (const row of strand.rows) this.drawnIn.set(rows[row][1], strand.lane);
      placed.push(strand);
    }
    return strands;
  }

  /** @param {[Entry, HTMLElement][]} rows @param {HTMLElement} scroller */
  draw(rows, scroller) {
    scroller.querySelector(".braid")?.remove();
    if (!rows.length) return;
    const lines = rows.map(([, row]) => /** @type {HTMLElement} */ (row.lastChild));
    const top = lines[0].offsetTop;
    const centres = lines.map((line) => line.offsetTop - top + FIRST_LINE_CENTRE);
    const gutter = Number.parseFloat(getComputedStyle(lines[0]).paddingLeft);
    const spacing = (gutter - 14) / this.lanes;
    const height = centres[centres.length - 1] + 8;
    const svg = shape("svg", { class: "braid", width: gutter, height, "aria-hidden": "true" });
    svg.style.top = `${top}px`;

    for (const strand of this.strandsOf(rows)) {
      const x = 10 + spacing * (strand.lane + 0.5);
      const messages = strand.rows.map((row) => rows[row][0].message);
      const ys = strand.rows.map((row) => centres[row]);
      const group = shape("g", { class: this.colourOf(messages[0]) });
      group.append(shape("path", { class: "rail", d: `M${x} ${ys[0]}V${ys.at(-1)}` }));
      messages.forEach((message, at) => {
        const parent = messages.findIndex(({ id }) => id === message.parent);
        const bow = parent === at - 1 ? 0 : Math.min(spacing * 0.45, 10);
        const path = linkPath(x, ys[at], ys[parent] ?? ys[at] - 16, bow);
        if (message.parent !== null)
          group.append(shape("path", { class: `link ${linkKind(message)}`, d: path }));
        group.append(shape("path", { class: "leader", d: `M${x} ${ys[at]}H${gutter - 4}` }));
      });
      group.append(
        ...messages.map((message, at) => knot(linkKind(message), x, ys[at], Math.min(4, spacing / 2.5))),
      );
      svg.append(group);
    }
    scroller.append(svg);
  }
}

/** @param {Strand} strand */
const lastRow = ({ rows }) => rows[rows.length - 1];

/** Straight up the lane to the message above, or swinging out by `bow` to pass those in between.
 * @param {number} x @param {number} y @param {number} parentY @param {number} bow */
function linkPath(x, y, parentY, bow) {
  if (!bow || y - parentY < 40) return `M${x} ${y}V${parentY}`;
  const out = x - bow;
  return `M${x} ${y}Q${out} ${y - 4} ${out} ${y - 20}V${parentY + 20}Q${out} ${parentY + 4} ${x} ${parentY}`;
}

/** @param {string} kind @param {number} x @param {number} y @param {number} radius */
function knot(kind, x, y, radius) {
  const name = `knot ${kind}`;
  if (kind === "native" || kind === "corrected") {
    return shape("rect", {
      class: name,
      x: x - radius,
      y: y - radius,
      width: 2 * radius,
      height: 2 * radius,
    });
  }
  return shape("circle", { class: name, cx: x, cy: y, r: kind === "start" ? radius * 1.4 : radius * 0.9 });
}
