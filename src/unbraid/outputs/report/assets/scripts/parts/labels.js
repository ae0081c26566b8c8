// What the views say alike about a thread or a message.

import { dayName, dayOf, timeSpan } from "../text/times.js";
import { counted, element, facts } from "./elements.js";

export const COLOURS = 8;
const DOUBTFUL_BELOW = 0.5;
const STATUS_NAMES = new Map([
  ["open", "Open question"],
  ["too-recent", "Just asked"],
  ["answered", "Answered"],
]);

/** @param {string | undefined} status */
export function statusLabel(status = "") {
  return STATUS_NAMES.has(status) && element("span", `status ${status}`, STATUS_NAMES.get(status));
}

/** How far to trust the link from a message to its parent. @param {Message} message */
export function linkKind({ parent, source, confidence }) {
  if (parent === null) return "start";
  if (source === "native" || source === "corrected") return source;
  return (confidence ?? 1) < DOUBTFUL_BELOW ? "doubtful" : "inferred";
}

/** @param {string} channel @param {Summary} summary */
export const channelLabel = (channel, summary) =>
  summary.channels.length > 1 && element("bdi", "channel", channel);

/** @param {Thread} thread @param {Summary} summary @param {number} mostNames */
export function threadFacts(thread, summary, mostNames) {
  const names = thread.speakers.slice(0, mostNames);
  const listed = names.flatMap((name) => [", ", element("bdi", "", name)]).slice(1);
  const others = thread.people > names.length && ` +${thread.people - names.length}`;
  return facts(
    channelLabel(thread.channel, summary),
    names.length > 0 && element("span", "", ...listed, others),
    counted(thread.size, "message"),
    timeSpan(thread.first_time, thread.last_time),
  );
}

/** A heading where the channel or the day differs from that of the message above.
 * @param {Message} message @param {Message | undefined} above @param {Summary} summary */
export function divider({ channel, time }, above, summary) {
  const newChannel = channel !== above?.channel && channelLabel(channel, summary);
  const newDay = dayOf(time) && (newChannel || dayOf(time) !== dayOf(above?.time ?? null));
  return (newChannel || newDay) && element("div", "divider", facts(newChannel, dayName(time)));
}

/** Note what a row stands for, so that it can be marked when that is being read.
 * @template {HTMLElement} Row @param {Row} row @param {Partial<Place>} place */
export function standingFor(row, place) {
  Object.assign(row.dataset, place);
  return row;
}
