// The messages in their original order, beside the braid of their threads.

import { go, toMessage } from "../address.js";
import { counted, element, link } from "../parts/elements.js";
import { divider, standingFor } from "../parts/labels.js";
import { formatted, nameOf, textOf } from "../parts/writing.js";
import { spansOf } from "../text/matching.js";
import { clockOf } from "../text/times.js";
import { Braid } from "./braid.js";

const LONGEST_SHOWN = 600;

/** @param {Scene} scene @returns {Promise<View<Entry>>} */
export async function streamView({ source, summary, filters, terms }) {
  const listing = await source.stream(filters);
  const braid = new Braid(summary.channels.every((channel) => channel.single_thread));
  return {
    listing,
    caption: counted(listing.count, "message"),
    opening: await firstThread(listing),
    rowHeight: 48,
    row(entry, above) {
      const line = entry.thread ? spokenLine(entry.message, terms, braid) : notice(entry.message);
      line.style.setProperty("--lanes", String(braid.lanes));
      return element("div", "", divider(entry.message, above?.message, summary), line);
    },
    decorate: (rows, scroller) => braid.draw(rows, scroller),
  };
}

/** @param {Listing<Entry>} stream */
export async function firstThread(stream) {
  return (await stream.slice(0, 100)).find(({ thread }) => thread)?.thread ?? null;
}

/** @param {Message} message */
function notice(message) {
  return element(
    "div",
    "line notice",
    element("time", "", clockOf(message.time)),
    formatted(textOf(message), []),
  );
}

/** @param {Message} message @param {RegExp[]} terms @param {Braid} braid */
function spokenLine(message, terms, braid) {
  const whole = textOf(message);
  const isCut = whole.length > LONGEST_SHOWN && !spansOf(whole, terms).length;
  const text = formatted(isCut ? opening(whole) : whole, terms);
  const time = link(toMessage(message), "stop time", clockOf(message.time, message.single_thread) || "Read");
  const line = element("div", "row line", time, element("div", "said", nameOf(message, terms), " ", text));
  line.classList.add(braid.colourOf(message));
  // The row holds links of its own, so it cannot be one.
  line.onclick = ({ target }) => {
    if (target instanceof Element && !target.closest("a") && getSelection()?.isCollapsed)
      go(toMessage(message));
  };
  return standingFor(line, { channel: message.channel, thread: message.thread, message: message.id });
}

/** Cut between words, so that no link is left with half its address. @param {string} text */
function opening(text) {
  const end = text.slice(LONGEST_SHOWN, 3 * LONGEST_SHOWN).search(/[\s。、]/);
  if (end < 0 && text.length <= 3 * LONGEST_SHOWN) return text;
  const head = text.slice(0, LONGEST_SHOWN + Math.max(end, 0));
  return `${head} …${head.split("```").length % 2 ? "" : "```"}`;
}
