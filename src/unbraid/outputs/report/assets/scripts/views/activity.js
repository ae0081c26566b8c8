// Messages over time, as bars that each narrow the page to their days.

import { NO_PLACE } from "../address.js";
import { counted, element, link } from "../parts/elements.js";
import { DAY, dayName, dayOf, secondsOf, timeAt, timeSpan } from "../text/times.js";

const MOST_BARS = 60;

/** @param {Period[]} days In order, and at least one. */
export function activityChart(days) {
  const [first, last] = [days[0].period, days[days.length - 1].period];
  const daysSinceFirst = (/** @type {string} */ day) => (secondsOf(day) - secondsOf(first)) / DAY;
  const dayAfter = (/** @type {number} */ count) => dayOf(timeAt(secondsOf(first) + count * DAY));
  const least = Math.ceil((daysSinceFirst(last) + 1) / MOST_BARS);
  const width = least > 3 ? 7 * Math.ceil(least / 7) : least;
  /** @type {number[]} */
  const counts = Array(Math.floor(daysSinceFirst(last) / width) + 1).fill(0);
  for (const { period, messages } of days) counts[Math.floor(daysSinceFirst(period) / width)] += messages;

  const most = Math.max(...counts);
  const bars = counts.map((count, at) => {
    if (!count) return element("span");
    const [from, to] = [dayAfter(at * width), dayAfter((at + 1) * width - 1)];
    const fill = element("span");
    fill.style.height = `${(100 * count) / most}%`;
    const bar = link({ view: "threads", last: "", from, to, ...NO_PLACE }, "", fill);
    bar.title = `${timeSpan(from, to)}: ${counted(count, "message")}`;
    // The keyboard has the filter for dates, and is spared sixty stops.
    bar.tabIndex = -1;
    return bar;
  });
  const peak = `At most ${most.toLocaleString("en")} ${width > 1 ? `in ${width} days` : "a day"}`;
  const ends = [dayName(first), peak, dayName(last)].map((text) => element("span", "", text));
  return element("div", "activity", element("div", "bars", ...bars), element("p", "ends", ...ends));
}
