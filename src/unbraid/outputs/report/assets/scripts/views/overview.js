// Where a large chat opens: when it was busy, what drew people, and what still waits for an answer.

import { NO_PLACE } from "../address.js";
import { listingOf } from "../data/listing.js";
import { counted, element, link } from "../parts/elements.js";
import { activityChart } from "./activity.js";
import { threadRow } from "./threads.js";

const THREADS_SHOWN = 5;
const THREADS_READ = 50;
const NAMES_SHOWN = 8;

/** @param {Scene} scene @returns {Promise<View<HTMLElement>>} */
export async function overviewView({ source, summary, filters }) {
  const [busiest, open, days, people] = await Promise.all([
    source.threads(filters, "activity"),
    source.threads({ ...filters, open_requests: true }, "recent"),
    source.activity(filters),
    source.people(),
  ]);

  /** @param {string} title @param {Listing<Thread>} threads @param {Partial<State>} change @param {string} none */
  async function threadsCard(title, threads, change, none) {
    const shown = withoutCopies(await threads.slice(0, THREADS_READ)).slice(0, THREADS_SHOWN);
    const rows = shown.map((thread) => threadRow(thread, summary));
    const all = link(
      { view: "threads", ...change, ...NO_PLACE },
      "stop",
      `All ${counted(threads.count, "thread")}`,
    );
    return card(
      title,
      threads.count > rows.length && all,
      ...(rows.length ? rows : [element("p", "none", none)]),
    );
  }

  // These two count the whole chat, so they would contradict a filter.
  const isWhole = !Object.values(filters).some(Boolean);
  const page = element(
    "div",
    "overview",
    days.length > 1 && element("div", "wide", card("Messages", false, activityChart(days))),
    await threadsCard("Drew the most people", busiest, { sort: "activity" }, "No threads."),
    await threadsCard(
      "Open questions",
      open,
      { open: "1", sort: "recent" },
      "None is waiting for an answer.",
    ),
    isWhole && ranking("Channels", "channel", summary.channels),
    isWhole && ranking("People", "person", people),
  );
  const listing = listingOf(busiest.count ? [page] : []);
  return {
    listing,
    caption: counted(busiest.count, "thread"),
    opening: null,
    rowHeight: 900,
    row: (node) => node,
  };
}

/** What one person posted in several places is shown once. @param {Thread[]} threads */
function withoutCopies(threads) {
  const keys = threads.map(({ speakers, title }) => JSON.stringify([speakers[0], title]));
  return threads.filter((_, at) => keys.indexOf(keys[at]) === at);
}

/** @param {string} title @param {HTMLElement | false} more @param {HTMLElement[]} children */
function card(title, more, ...children) {
  return element("div", "card", element("div", "card-heading", element("h2", "", title), more), ...children);
}

/** @param {string} title @param {"channel" | "person"} filter @param {{ name: string, messages: number }[]} all */
function ranking(title, filter, all) {
  const top = all.toSorted((one, other) => other.messages - one.messages).slice(0, NAMES_SHOWN);
  const rows = top.map(({ name, messages }) => {
    const share = element("span");
    share.style.width = `${(100 * messages) / top[0].messages}%`;
    const cells = [element("bdi", "", name), element("span", "share", share), messages.toLocaleString("en")];
    return link({ view: "threads", [filter]: name, ...NO_PLACE }, "row stop rank", ...cells);
  });
  return rows.length > 1 && card(title, false, ...rows);
}
