// The chat that a report embeds. Messages stay in their columns, as numbers, until one is shown.

import { searchable } from "../text/matching.js";

const NO_PARENT = -1;
const SPEAKERS_NAMED = 5;

/** @param {Coded} column @param {number} at */
export const decoded = (column, at) => column.names[column.codes[at]];

export class EmbeddedChat {
  /** @param {Columns} columns */
  constructor(columns) {
    this.columns = columns;
    /** The messages of each thread. @type {number[][]} */
    this.members = columns.threads.map(() => []);
    for (let at = 0; at < columns.thread.length; at++) this.members[columns.thread[at]]?.push(at);
    this.openRequests = columns.threads.map(() => 0);
    for (const [at, status] of Object.entries(columns.requests)) {
      if (status === "open") this.openRequests[columns.thread[Number(at)]]++;
    }
    /** @type {Thread[]} */
    this.threads = [];
    /** @type {string[]} */
    this.folded = [];
  }

  /** @param {string} channel @param {string} id */
  position(channel, id) {
    return this.columns.id.findIndex(
      (each, at) => each === id && decoded(this.columns.channel, at) === channel,
    );
  }

  /** @param {number} at */
  searchable(at) {
    this.folded[at] ??= searchable(decoded(this.columns.speaker, at), this.columns.text[at]);
    return this.folded[at];
  }

  /** @param {number} at @returns {Message} */
  message(at) {
    const { columns } = this;
    const [channel, parent, percent] = [
      decoded(columns.channel, at),
      columns.parent[at],
      columns.percent[at],
    ];
    return {
      channel,
      id: columns.id[at],
      thread: columns.threads[columns.thread[at]]?.id ?? columns.id[at],
      speaker: decoded(columns.speaker, at),
      time: columns.time[at],
      text: columns.text[at],
      kind: decoded(columns.kind, at),
      // A parent outside the export has no id here.
      parent: parent === NO_PARENT ? null : (columns.id[parent] ?? ""),
      source: decoded(columns.source, at),
      confidence: percent === null ? null : percent / 100,
      relation: decoded(columns.relation, at),
      single_thread: columns.meetings.includes(channel),
    };
  }

  /** @param {number} number @returns {Thread} */
  thread(number) {
    if (this.threads[number]) return this.threads[number];
    const { columns } = this;
    const members = this.members[number];
    const speakers = [...new Set(members.map((at) => decoded(columns.speaker, at)))].filter(Boolean);
    this.threads[number] = {
      ...columns.threads[number],
      channel: decoded(columns.channel, members[0]),
      size: members.length,
      people: speakers.length,
      speakers: speakers.slice(0, SPEAKERS_NAMED),
      first_time: columns.time[members[0]],
      last_time: columns.time[members[members.length - 1]],
      open_requests: this.openRequests[number],
    };
    return this.threads[number];
  }

  /** @param {number} at @returns {Entry} */
  entry(at) {
    const number = this.columns.thread[at];
    return { message: this.message(at), thread: number < 0 ? null : this.thread(number) };
  }
}
