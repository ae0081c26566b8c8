// Which threads ran at once. The stream is cut into stretches, each on a time axis of its own.

import { toMessage } from "../address.js";
import { counted, element, facts, link } from "../parts/elements.js";
import { COLOURS, channelLabel, standingFor } from "../parts/labels.js";
import { plain } from "../parts/writing.js";
import { holdsAll } from "../text/matching.js";
import { clockOf, DAY, dayName, secondsOf, timeAt, timeSpan } from "../text/times.js";
import { firstThread } from "./stream.js";

const STRETCH = 120;
const LONG_SILENCE = 3 * 3600;
const MOST_TICKS = 4;
const STEPS = [1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720].map((minutes) => 60 * minutes);

/** @typedef {Hit & { second: number }} Moment */

/** @param {Scene} scene @returns {Promise<View<Entry[]>>} */
export async function timelineView(scene) {
  const stream = await scene.source.stream(scene.filters);
  return {
    listing: {
      count: Math.ceil(stream.count / STRETCH),
      async slice(start, stop) {
        const entries = await stream.slice(start * STRETCH, stop * STRETCH);
        const length = Math.ceil(entries.length / STRETCH);
        return Array.from({ length }, (_, at) => entries.slice(at * STRETCH, (at + 1) * STRETCH));
      },
      find: async (place) => Math.floor((await stream.find(place)) / STRETCH),
    },
    caption: counted(stream.count, "message"),
    opening: await firstThread(stream),
    rowHeight: 800,
    blockSize: 1,
    row: (entries) => element("div", "", ...stretchesOf(entries).map((stretch) => chart(stretch, scene))),
  };
}

/** Split at a change of channel or a long silence. Within a stretch the seconds never fall. @param {Entry[]} entries */
function stretchesOf(entries) {
  /** @type {Moment[][]} */
  const stretches = [];
  for (const { message, thread } of entries) {
    if (!thread) continue;
    const current = stretches.at(-1) ?? [];
    const above = current.at(-1);
    const second = secondsOf(message.time);
    const step = second - (above?.second ?? 0);
    // A step back by more than an hour is a bare clock passing midnight.
    const breaks = step < -3600 || (step > LONG_SILENCE && current.length >= 20);
    if (above?.message.channel !== message.channel || breaks) stretches.push([{ message, thread, second }]);
    else current.push({ message, thread, second: step < 0 || Number.isNaN(second) ? above.second : second });
  }
  return stretches;
}

/** Round times between two moments, each with a label of its own. @param {number} first @param {number} last */
function ticksBetween(first, last) {
  const least = (last - first) / MOST_TICKS;
  const fine = last - first < DAY ? STEPS.find((seconds) => seconds > least) : undefined;
  const step = fine ?? DAY * (Math.floor(least / DAY) + 1);
  const ticks = [];
  for (let second = Math.ceil(first / step) * step; second <= last; second += step) {
    const day = dayName(timeAt(second));
    const label = fine ? clockOf(timeAt(second)) : last - first < 300 * DAY ? day.replace(/ \d+$/, "") : day;
    ticks.push({ second, label });
  }
  return ticks;
}

/** @param {Moment[]} stretch @param {Scene} scene */
function chart(stretch, { summary, terms }) {
  const [first, last] = [stretch[0], stretch[stretch.length - 1]];
  const span = last.second - first.second;
  const atTime = (/** @type {number} */ second) => (100 * (second - first.second)) / span;
  const along = (/** @type {Moment} */ moment) =>
    span ? atTime(moment.second) : (100 * stretch.indexOf(moment)) / (stretch.length - 1 || 1);

  const ticks = span ? ticksBetween(first.second, last.second) : [];
  const axis = element(
    "div",
    "track",
    ...ticks.map(({ second, label }) => at(atTime(second), element("time", "", label))),
  );
  const heading = timeSpan(first.message.time, last.message.time) || "In message order";
  const bars = [...new Set(stretch.map(({ thread }) => thread.id))].map((id, number) => {
    const own = stretch.filter(({ thread }) => thread.id === id);
    const [{ thread, message }, end] = [own[0], own[own.length - 1]];
    const start = message.id === thread.id ? along(own[0]) : 0;
    const stop = secondsOf(thread.last_time) > end.second + 60 ? 100 : along(end);
    const bar = at(start, element("span", "bar"));
    bar.style.width = `${stop - start}%`;
    const dots = own.map((each) =>
      at(along(each), element("span", holdsAll(each.message, terms) ? "dot match" : "dot")),
    );
    const track = element("div", "track", bar, ...dots);
    const title = plain("span", "title", thread.title, terms);
    const row = link(toMessage(message), `row stop span colour-${number % COLOURS}`, title, track);
    row.title = `${thread.title}\n${counted(thread.size, "message")} ${timeSpan(thread.first_time, thread.last_time)}`;
    return standingFor(row, { channel: thread.channel, thread: thread.id });
  });
  return element(
    "div",
    "",
    element("div", "axis", facts(channelLabel(first.message.channel, summary), heading), axis),
    ...bars,
  );
}

/** @param {number} percent @param {HTMLElement} node */
function at(percent, node) {
  node.style.left = `${percent}%`;
  return node;
}
