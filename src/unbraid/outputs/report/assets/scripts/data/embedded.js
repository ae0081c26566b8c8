// The source of a report: every question is answered from the chat in the file.

import { termsOf } from "../text/matching.js";
import { dayOf } from "../text/times.js";
import { decoded, EmbeddedChat } from "./columns.js";

/** @param {Columns} columns @returns {Source} */
export function embeddedSource(columns) {
  const chat = new EmbeddedChat(columns);
  const { members } = chat;

  /** @param {number} at @param {Filters} filters */
  function isWithinDates(at, { since, until }) {
    if (!since && !until) return true;
    const time = columns.time[at];
    return dayOf(time) !== "" && time >= since && time.slice(0, until.length) <= until;
  }

  /** @param {number} at @param {Filters} filters */
  const passes = (at, filters) =>
    (!filters.person || decoded(columns.speaker, at) === filters.person) && isWithinDates(at, filters);

  /** @param {number} at @param {Filters} filters */
  const isInChannel = (at, { channel }) => !channel || decoded(columns.channel, at) === channel;

  /** @param {Filters} filters */
  const chosenThreads = (filters, sort = "") => {
    const chosen = [...members.keys()].filter(
      (number) =>
        isInChannel(members[number][0], filters) &&
        (!filters.open_requests || chat.openRequests[number] > 0) &&
        members[number].some((at) => passes(at, filters)),
    );
    return sort ? chosen.sort(order(sort)) : chosen;
  };

  /** @param {string} sort @returns {(one: number, other: number) => number} */
  function order(sort) {
    // Bare clock times wrap round, so without dates the order of the file decides.
    const dated = columns.time.map((time) => (time[4] === "-" ? time : ""));
    /** @param {number} one @param {number} other */
    const inTime = (one, other) =>
      dated[one] < dated[other] ? -1 : Number(dated[one] > dated[other]) || one - other;
    const last = (/** @type {number} */ number) => members[number][members[number].length - 1];
    return (one, other) => {
      if (sort === "oldest") return inTime(members[one][0], members[other][0]);
      const people = sort === "activity" ? chat.thread(other).people - chat.thread(one).people : 0;
      const size = sort === "recent" ? 0 : members[other].length - members[one].length;
      return people || size || inTime(last(other), last(one));
    };
  }

  /** @param {Filters} filters */
  function chosenMessages(filters) {
    const narrows = filters.person || filters.open_requests;
    const threads = new Set(narrows ? chosenThreads(filters) : []);
    return [...columns.id.keys()].filter(
      (at) =>
        (narrows ? threads.has(columns.thread[at]) : isInChannel(at, filters)) && isWithinDates(at, filters),
    );
  }

  return {
    ranks: false,
    editor: null,

    async summary() {
      /** @type {Channel[]} */
      const channels = columns.channel.names.map((name) => {
        return {
          name,
          messages: 0,
          first_time: "",
          last_time: "",
          single_thread: columns.meetings.includes(name),
        };
      });
      columns.time.forEach((time, at) => {
        const channel = channels[columns.channel.codes[at]];
        channel.messages++;
        channel.first_time ||= time;
        channel.last_time = time || channel.last_time;
      });
      return { messages: columns.id.length, threads: members.length, channels };
    },

    async people() {
      const people = columns.speaker.names.map((name) => ({ name, messages: 0 }));
      for (const code of columns.speaker.codes) people[code].messages++;
      return people.filter(({ name }) => name).sort((one, other) => other.messages - one.messages);
    },

    async activity(filters) {
      const counts = new Map();
      for (const at of chosenMessages(filters)) {
        const day = dayOf(columns.time[at]);
        if (day) counts.set(day, (counts.get(day) ?? 0) + 1);
      }
      return [...counts].sort().map(([period, messages]) => ({ period, messages }));
    },

    async threads(filters, sort) {
      const chosen = chosenThreads(filters, sort);
      return {
        count: chosen.length,
        slice: async (start, stop) => chosen.slice(start, stop).map((number) => chat.thread(number)),
        find: async ({ channel, message }) => chosen.indexOf(columns.thread[chat.position(channel, message)]),
      };
    },

    async stream(filters) {
      const chosen = chosenMessages(filters);
      return {
        count: chosen.length,
        slice: async (start, stop) => chosen.slice(start, stop).map((at) => chat.entry(at)),
        find: async ({ channel, message }) => chosen.indexOf(chat.position(channel, message)),
      };
    },

    // First each message that holds every term, then the best of each thread that holds them between its messages.
    async search(query, filters, sort) {
      const terms = termsOf(query);
      const [whole, scattered] = /** @type {number[][]} */ ([[], []]);
      for (const number of chosenThreads(filters, sort)) {
        const candidates = members[number].filter((at) => passes(at, filters));
        const held = candidates.map((at) => terms.filter((term) => term.test(chat.searchable(at))));
        const most = held.reduce((count, each) => Math.max(count, each.length), 0);
        const best = candidates.filter((_, index) => held[index].length === most);
        if (most === terms.length) for (const at of best) whole.push(at);
        else if (new Set(held.flat()).size === terms.length) scattered.push(best[0]);
      }
      return [...whole, ...scattered].map((at) => /** @type {Hit} */ (chat.entry(at)));
    },

    async conversation(channel, id) {
      const number = columns.thread[chat.position(channel, id)] ?? -1;
      if (number < 0) return null;
      /** @param {Record<number, string>} notes @returns {[string, string][]} */
      const noted = (notes) =>
        members[number].filter((at) => at in notes).map((at) => [columns.id[at], notes[at]]);
      return {
        thread: chat.thread(number),
        messages: members[number].map((at) => chat.message(at)),
        topics: noted(columns.topics).map(([first, title]) => ({ id: first, title })),
        requests: new Map(noted(columns.requests)),
      };
    },

    anchored(anchor) {
      const number = columns.threads.findIndex((thread) => thread.anchor === anchor);
      return number < 0 ? null : chat.thread(number);
    },
  };
}
