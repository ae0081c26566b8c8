// Times are shown on the export's own clock: a zone is dropped, never converted.

export const DAY = 86400;
const DATE = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeZone: "UTC" });

/** @typedef {string | null} Time An ISO date and time, or a bare clock time. */

/** @param {Time} time */
export const dayOf = (time) => time?.match(/^\d{4}-\d\d-\d\d/)?.[0] ?? "";

/** @param {Time} time */
const exactClock = (time) => time?.match(/(?:^|[T ])(\d{1,3}:\d\d(?::\d\d)?)/)?.[1] ?? "";

/** To the minute, but to the second in a recording. @param {Time} time */
export function clockOf(time, inMeeting = false) {
  const clock = exactClock(time);
  return inMeeting && !dayOf(time) ? clock.replace(/^0(?=\d)/, "") : clock.split(":", 2).join(":");
}

/** Seconds since 1970, or since midnight for a bare clock; NaN for no time. @param {Time} time */
export function secondsOf(time) {
  if (!dayOf(time) && !exactClock(time)) return Number.NaN;
  const [hours, minutes = 0, seconds = 0] = exactClock(time).split(":").map(Number);
  return (dayOf(time) ? Date.parse(dayOf(time)) / 1000 : 0) + 3600 * hours + 60 * minutes + seconds;
}

/** @param {number} seconds */
export const timeAt = (seconds) => new Date(1000 * seconds).toISOString().slice(0, 19);

/** @param {Time} time */
export function dayName(time) {
  const date = new Date(dayOf(time));
  return Number.isNaN(date.getTime()) ? dayOf(time) : DATE.format(date);
}

/** @param {Time} first @param {Time} last */
export function timeSpan(first, last) {
  const [from, to] = [first, last].map((time) => Date.parse(dayOf(time)));
  if (from < to) return DATE.formatRange(from, to);
  const start = `${dayName(first)} ${clockOf(first)}`.trim();
  return !start || !last || clockOf(first) === clockOf(last) ? start : `${start}–${clockOf(last)}`;
}

/** The first and last of the dated times in some channels; empty if there are none. @param {Channel[]} channels */
export function datedSpan(channels) {
  const times = channels.flatMap((channel) => [channel.first_time, channel.last_time]).filter(dayOf);
  return [times.sort()[0] ?? "", times.at(-1) ?? ""];
}
