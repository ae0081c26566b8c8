// The list of threads, or of the messages that a search found.

import { toMessage, toThread } from "../address.js";
import { isMessageAt, listingOf } from "../data/listing.js";
import { counted, element, facts, link } from "../parts/elements.js";
import { channelLabel, standingFor, statusLabel, threadFacts } from "../parts/labels.js";
import { nameOf, plain, textOf } from "../parts/writing.js";
import { passage } from "../text/matching.js";
import { clockOf, dayName } from "../text/times.js";

const PASSAGE_LENGTH = 180;

/** @param {Scene} scene @returns {Promise<View<Thread>>} */
export async function threadsView({ source, summary, filters, sort }) {
  const listing = await source.threads(filters, sort);
  const share = listing.count < summary.threads ? `${listing.count.toLocaleString("en")} of ` : "";
  return {
    listing,
    caption: share + counted(Math.max(summary.threads, listing.count), "thread"),
    opening: (await listing.slice(0, 1))[0] ?? null,
    rowHeight: 76,
    row: (thread) => threadRow(thread, summary),
  };
}

/** @param {Thread} thread @param {Summary} summary */
export function threadRow(thread, summary) {
  const status = thread.open_requests > 0 && statusLabel("open");
  const heading = element("div", "row-heading", plain("span", "title", thread.title), status);
  const row = link(toThread(thread), "row stop thread", heading, threadFacts(thread, summary, 2));
  return standingFor(row, { channel: thread.channel, thread: thread.id });
}

/** @param {Scene} scene @returns {Promise<View<Hit>>} */
export async function hitsView({ source, summary, terms, hits }) {
  const listing = listingOf(hits ?? [], (hit, place) => isMessageAt(hit.message, place));
  const threads = new Set(hits?.map(({ thread }) => `${thread.channel}\0${thread.id}`));
  /** @param {Hit} hit @param {Hit | undefined} above */
  function row({ message, thread }, above) {
    const opens = thread.id !== above?.thread.id || thread.channel !== above.thread.channel;
    const time = `${dayName(message.time)} ${clockOf(message.time, message.single_thread)}`.trim();
    const hit = link(
      toMessage(message),
      `row stop hit${opens ? " opens" : ""}`,
      opens && plain("span", "title", thread.title, terms),
      facts(opens && channelLabel(thread.channel, summary), nameOf(message, terms), time),
      plain("p", "excerpt", passage(textOf(message), terms, PASSAGE_LENGTH), terms),
    );
    return standingFor(hit, { channel: message.channel, message: message.id });
  }
  const caption = `${counted(listing.count, "match", "matches")} in ${counted(threads.size, "thread")}`;
  return {
    listing,
    caption: source.ranks ? `${caption}, best first` : caption,
    opening: null,
    rowHeight: 100,
    row,
  };
}
