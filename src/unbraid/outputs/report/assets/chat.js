// The chat: columns of messages, and threads over them. A message is its index in the columns.

const chat = JSON.parse(document.getElementById("content").textContent);
const PARENT_ELSEWHERE = -2;
const DOUBTFUL_BELOW = 50;

const decoded = (column) => (message) => column.names[column.codes[message]];
const speakerOf = decoded(chat.speaker);
const channelOf = decoded(chat.channel);
const kindOf = decoded(chat.kind);
const sourceOf = decoded(chat.source);
const relationOf = decoded(chat.relation);
const threadOf = (message) => chat.threads[chat.thread[message]];
const isDated = (message) => chat.time[message].length > 5;
const dayOf = (message) => (isDated(message) ? chat.time[message].slice(0, 10) : "");
const clockOf = (message) => chat.time[message].slice(isDated(message) ? 11 : 0);
const hasChannels = chat.channel.names.length > 1;

chat.threads.forEach((thread, index) => Object.assign(thread, { number: index + 1, messages: [], status: "" }));
chat.thread.forEach((index, message) => chat.threads[index]?.messages.push(message));
for (const [message, status] of Object.entries(chat.questions)) {
  const thread = threadOf(message);
  if (thread.status !== "open") thread.status = status;
}

function linkKind(message) {
  if (sourceOf(message) === "native") return "native";
  return (chat.percent[message] ?? 100) < DOUBTFUL_BELOW ? "doubtful" : "inferred";
}

function peopleOf(thread) {
  return [...new Set(thread.messages.map(speakerOf))].filter(Boolean);
}

// Case and accents do not matter to a search.
const folded = (text) => text.normalize("NFD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
const searchable = (message) => folded(`${speakerOf(message)} ${chat.text[message]}`);

function withinDates(message, { from, to }) {
  const day = dayOf(message);
  return (!from || day >= from) && (!to || (day !== "" && day <= to));
}

function matches(thread, filters) {
  const { words, channel, person, open } = filters;
  if (open && thread.status !== "open") return false;
  if (channel !== null && chat.channel.codes[thread.messages[0]] !== channel) return false;
  if (person !== null && !thread.messages.some((message) => chat.speaker.codes[message] === person)) return false;
  if (!thread.messages.some((message) => withinDates(message, filters))) return false;
  if (!words.length) return true;
  thread.searchable ??= thread.messages.map(searchable).join("\n");
  return words.every((word) => thread.searchable.includes(word));
}

// The threads that pass the filters, and their messages in the original order.
function select(filters) {
  const threads = chat.threads.filter((thread) => matches(thread, filters));
  const chosen = new Set(threads);
  const keepsNotices = !filters.words.length && filters.person === null && !filters.open;
  const messages = [];
  for (let message = 0; message < chat.text.length; message++) {
    const thread = threadOf(message);
    const inChannel = filters.channel === null || chat.channel.codes[message] === filters.channel;
    if ((thread ? chosen.has(thread) : keepsNotices && inChannel) && withinDates(message, filters)) {
      messages.push(message);
    }
  }
  return { threads, messages, words: filters.words };
}
