// The source of `unbraid serve`: every question goes to the HTTP API.

import { holdsAll, termsOf } from "../text/matching.js";
import { isThreadAt, pagedListing } from "./listing.js";

const LONGEST_PAGE = 1000;
const MOST_PEOPLE = 5000;
const MOST_HITS = 40;
const PARENTS_OFFERED = 60;

/** The answer as JSON; null where the archive has no such channel, person or message.
 * @param {string} path @param {object} parameters @param {RequestInit} [options] */
async function ask(path, parameters = {}, options) {
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value || value === 0));
  // A range that runs backwards holds nothing. It arises while a date is being typed.
  if ((query.get("since") ?? "").slice(0, 10) > (query.get("until") ?? "9999-99")) return null;
  const response = await fetch(`api/${path}?${query}`, options).catch(() => {
    throw new Error("The server does not answer. Is unbraid serve still running?");
  });
  if (response.status === 204 || (response.status === 404 && !options)) return null;
  const answer = await response.json().catch(() => ({ detail: `The server failed (${response.status}).` }));
  if (!response.ok) throw new Error(answer.detail);
  return answer;
}

/** @param {string} path @param {object} parameters */
const askForPage = async (path, parameters) =>
  (await ask(path, parameters)) ?? { total: 0, items: [], threads: [] };

/** @param {string} path @param {object} parameters */
async function askForAll(path, parameters) {
  const items = [];
  for (let offset = 0, total = 1; offset < total; offset += LONGEST_PAGE) {
    const page = await askForPage(path, { ...parameters, offset, limit: LONGEST_PAGE });
    items.push(...page.items);
    total = page.total;
  }
  return items;
}

/** @returns {Source} */
export function fetchedSource() {
  let revision = 0;
  /** @type {Promise<Person[]> | null} */
  let people = null;
  return {
    ranks: true,
    anchored: () => null,

    async summary() {
      people = null;
      revision = await ask("revision");
      return ask("status");
    },

    people() {
      people ??= ask("people", { limit: MOST_PEOPLE });
      return people;
    },

    // The archive counts days by channel alone.
    activity: async (filters) =>
      (!filters.person && !filters.open_requests && (await ask("activity", filters))) || [],

    threads: (filters, sort) =>
      pagedListing(
        (offset, limit) => askForPage("threads", { ...filters, sort, offset, limit }),
        async (place, firstPage) => firstPage.findIndex((thread) => isThreadAt(thread, place)),
      ),

    stream: (filters) =>
      pagedListing(
        async (offset, limit) => {
          /** @type {{ total: number, items: Message[], threads: Thread[] }} */
          const { total, items, threads } = await askForPage("stream", { ...filters, offset, limit });
          const threadOf = (/** @type {Message} */ message) =>
            threads.find(({ channel, id }) => channel === message.channel && id === message.thread) ?? null;
          return { total, items: items.map((message) => ({ message, thread: threadOf(message) })) };
        },
        async ({ channel, message }) =>
          (await ask("stream/offset", { ...filters, of_channel: channel, id: message })) ?? -1,
      ),

    // Of each passage, the messages that hold every term; or, where it matched by meaning, the nearest one.
    async search(q, filters) {
      /** @type {{ thread: Thread, messages: Message[], best: string }[]} */
      const passages = (await ask("search/passages", { ...filters, q, limit: MOST_HITS })) ?? [];
      const terms = termsOf(q);
      return passages.flatMap(({ thread, messages, best }) => {
        const own = messages.filter(({ speaker }) => speaker === filters.person);
        const candidates = own.length ? own : messages;
        const whole = candidates.filter((message) => holdsAll(message, terms));
        const nearest = candidates.find(({ id }) => id === best) ?? candidates[0];
        return (whole.length ? whole : [nearest]).map((message) => ({ message, thread }));
      });
    },

    async conversation(channel, id) {
      const found = await ask("thread", { channel, id });
      if (!found) return null;
      const [messages, requests] = await Promise.all([
        askForAll("thread/messages", { channel, id }),
        askForAll("requests", { channel, thread: found.thread.id, status: "all" }),
      ]);
      return {
        ...found,
        messages,
        requests: new Map(requests.map(({ message, status }) => [message.id, status])),
      };
    },

    editor: {
      before: async ({ channel, id }) =>
        ((await ask("around", { channel, id, before: PARENTS_OFFERED, after: 0 })) ?? []).slice(0, -1),
      correct(kind, { channel, id }, parent) {
        const body = JSON.stringify({ kind, channel, id, parent });
        return ask(
          "corrections",
          {},
          { method: "POST", headers: { "Content-Type": "application/json" }, body },
        );
      },
      corrections: async () => (await ask("corrections", { limit: LONGEST_PAGE })).items,
      undo: ({ number }) => ask(`corrections/${number}`, {}, { method: "DELETE" }),
      async isStale() {
        const known = revision;
        revision = await ask("revision");
        return revision !== known;
      },
    },
  };
}
