// The pieces that the views share. Strings only ever become text nodes.

const COLOURS = 8;
const STATUS_NAMES = { open: "Open question", "too-recent": "Just asked", answered: "Answered" };
const DAY_FORMAT = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeZone: "UTC" });

const byId = (id) => document.getElementById(id);
const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const colourOf = (thread) => (thread ? `colour-${(thread.number - 1) % COLOURS}` : "");

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.filter(Boolean));
  return node;
}

function shape(tag, attributes) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return node;
}

// People's words, in their own direction, with the words searched for marked.
function written(tag, className, text, words = []) {
  const node = element(tag, className);
  node.dir = "auto";
  const escaped = words.map((word) => word.replace(/[.*+?^${}()|[\]\\]/g, "\\$&"));
  const parts = words.length ? text.split(new RegExp(`(${escaped.join("|")})`, "i")) : [text];
  parts.forEach((part, index) => node.append(index % 2 ? element("mark", "", part) : part));
  return node;
}

const textOf = (message) => chat.text[message] || `(${kindOf(message) === "message" ? "no text" : kindOf(message)})`;
const nameOf = (message) => element("bdi", "name", speakerOf(message));
const badge = (thread) => element("span", "badge", String(thread.number));

function statusLabel(status) {
  return STATUS_NAMES[status] && element("span", `status ${status}`, STATUS_NAMES[status]);
}

function threadLink(thread, className, ...children) {
  const link = element("a", `row ${className} ${colourOf(thread)}`, ...children);
  link.href = `#${thread.anchor}`;
  return link;
}

function dayName(message) {
  const date = new Date(dayOf(message));
  return Number.isNaN(date.getTime()) ? dayOf(message) : DAY_FORMAT.format(date);
}

function timeSpan(first, last) {
  const start = `${dayName(first)} ${clockOf(first)}`.trim();
  if (!chat.time[last] || chat.time[first] === chat.time[last]) return start;
  if (dayOf(first) === dayOf(last)) return `${start}–${clockOf(last)}`;
  return `${dayName(first)} – ${dayName(last)}`;
}

function facts(...parts) {
  return element("p", "facts", ...parts.filter(Boolean).map((part) => element("span", "", part)));
}

function threadFacts(thread, mostPeople) {
  const [first, last] = [thread.messages[0], thread.messages.at(-1)];
  const people = peopleOf(thread);
  const names = people.slice(0, mostPeople).flatMap((name) => [", ", element("bdi", "", name)]);
  const others = people.length > mostPeople && ` +${people.length - mostPeople}`;
  return facts(
    hasChannels && element("bdi", "", channelOf(first)),
    people.length && element("span", "", ...names.slice(1), others),
    counted(thread.messages.length, "message"),
    timeSpan(first, last),
  );
}

// A heading where the channel or the day differs from that of the message above.
function divider(message, above) {
  const newChannel = hasChannels && (above === undefined || channelOf(message) !== channelOf(above));
  const newDay = isDated(message) && (above === undefined || dayOf(message) !== dayOf(above));
  if (!newChannel && !newDay) return null;
  return element("div", "divider", facts(hasChannels && element("bdi", "", channelOf(message)), dayName(message)));
}
