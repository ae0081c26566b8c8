// What the page knows about a chat. Field names are those of the HTTP API.

interface Message {
  channel: string;
  id: string;
  thread: string;
  speaker: string | null;
  time: string | null;
  text: string;
  kind: string;
  parent: string | null;
  source: string | null;
  confidence: number | null;
  relation: string | null;
  single_thread: boolean;
}

interface Thread {
  channel: string;
  id: string;
  title: string;
  size: number;
  people: number;
  speakers: string[];
  first_time: string | null;
  last_time: string | null;
  open_requests: number;
  permalink: string | null;
}

interface Topic {
  id: string;
  title: string;
}

interface Conversation {
  thread: Thread;
  messages: Message[];
  topics: Topic[];
  /** The status of each request, by the id of its message. */
  requests: Map<string, string>;
}

/** A message with its thread, which a lone system notice lacks. */
interface Entry {
  message: Message;
  thread: Thread | null;
}

interface Hit extends Entry {
  thread: Thread;
}

interface Channel {
  name: string;
  messages: number;
  first_time: string | null;
  last_time: string | null;
  single_thread: boolean;
}

interface Summary {
  messages: number;
  threads: number;
  channels: Channel[];
}

interface Person {
  name: string;
  messages: number;
}

interface Period {
  period: string;
  messages: number;
}

/** An empty string leaves a filter unset. */
interface Filters {
  channel: string;
  person: string;
  since: string;
  until: string;
  open_requests: boolean;
}

/** Where the reader is. */
interface Place {
  channel: string;
  thread: string;
  message: string;
}

interface Listing<Item> {
  count: number;
  slice(start: number, stop: number): Promise<Item[]>;
  /** The index of the item at a place, or -1. */
  find(place: Place): Promise<number>;
}

interface Correction {
  number: number;
  kind: string;
  channel: string;
  id: string;
  parent: string | null;
  made: string;
}

interface Editor {
  /** The messages that precede one in its channel, oldest first. */
  before(message: Message): Promise<Message[]>;
  correct(kind: string, message: Message, parent?: string): Promise<Correction>;
  corrections(): Promise<Correction[]>;
  undo(correction: Correction): Promise<void>;
  /** Whether the archive has been written to since this, or its summary, was last asked for. */
  isStale(): Promise<boolean>;
}

/** All that the page asks of a chat, be it embedded in the file or fetched from the server. */
interface Source {
  summary(): Promise<Summary>;
  /** Those who wrote most come first. */
  people(): Promise<Person[]>;
  /** The messages of the stream on each day that has any. */
  activity(filters: Filters): Promise<Period[]>;
  threads(filters: Filters, sort: string): Promise<Listing<Thread>>;
  /** The messages, within the dates, of the threads that pass the filters. */
  stream(filters: Filters): Promise<Listing<Entry>>;
  search(query: string, filters: Filters, sort: string): Promise<Hit[]>;
  /** The thread that holds a message. */
  conversation(channel: string, id: string): Promise<Conversation | null>;
  /** The thread that an anchor such as `t-5f0c1d2e3a4b` names. */
  anchored(anchor: string): Thread | null;
  /** A search gives its best hits in its own order, and not every match. */
  ranks: boolean;
  editor: Editor | null;
}

interface Coded {
  names: string[];
  codes: number[];
}

/** The embedded chat, as content.py writes it. A message is its index in the columns. */
interface Columns {
  id: string[];
  text: string[];
  time: string[];
  thread: number[];
  parent: number[];
  percent: (number | null)[];
  channel: Coded;
  speaker: Coded;
  kind: Coded;
  source: Coded;
  relation: Coded;
  meetings: string[];
  requests: Record<number, string>;
  topics: Record<number, string>;
  threads: { id: string; anchor: string; title: string; permalink: string | null }[];
}

/** The whole state of the page, as its address holds it. An empty string is a default. */
type State = Record<
  | "view"
  | "q"
  | "channel"
  | "person"
  | "last"
  | "from"
  | "to"
  | "open"
  | "sort"
  | "in"
  | "thread"
  | "message"
  | "list",
  string
>;

/** What a view is drawn from. */
interface Scene {
  source: Source;
  summary: Summary;
  filters: Filters;
  sort: string;
  /** The words and phrases searched for. */
  terms: RegExp[];
  hits: Hit[] | null;
}

/** The rows of a lazy list. */
interface Rows<Item> {
  listing: Listing<Item>;
  /** A guess, in pixels. */
  rowHeight: number;
  blockSize?: number;
  row(item: Item, above: Item | undefined): HTMLElement;
  /** Runs when the rows in the page have changed. */
  decorate?(rows: [Item, HTMLElement][], scroller: HTMLElement): void;
}

interface View<Item> extends Rows<Item> {
  /** What the list holds, in a few words. */
  caption: string;
  /** The thread to show when the address names none. */
  opening: Thread | null;
}
