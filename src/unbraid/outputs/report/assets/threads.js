// The list of threads, and one thread as a conversation.

function threadsView({ threads, words }) {
  return { count: threads.length, rowHeight: 66, row: (index) => threadRow(threads[index], words) };
}

function threadRow(thread, words) {
  const hit = firstHit(thread, words);
  const text = element("div", "", written("h2", "", thread.title, words), threadFacts(thread, 3));
  if (hit !== undefined && !words.every((word) => folded(thread.title).includes(word))) {
    text.append(written("p", "excerpt", excerpt(chat.text[hit], words), words));
  }
  return threadLink(thread, "thread", badge(thread), text, statusLabel(thread.status));
}

function firstHit(thread, words) {
  if (!words.length) return undefined;
  return thread.messages.find((message) => words.some((word) => searchable(message).includes(word)));
}

function excerpt(text, words) {
  const start = Math.max(...words.map((word) => folded(text).indexOf(word))) - 30;
  return start > 0 ? `…${text.slice(start, start + 200)}` : text.slice(0, 200);
}

function threadHeading(thread, back) {
  const close = Object.assign(element("a", "back", "← Back"), { href: `#${back}` });
  const anchor = Object.assign(element("a", "anchor", badge(thread)), { href: `#${thread.anchor}`, title: "Link to this thread" });
  const details = threadFacts(thread, 8);
  if (thread.permalink) {
    const original = element("a", "", "Open the original");
    details.append(element("span", "", Object.assign(original, { href: thread.permalink, target: "_blank", rel: "noreferrer" })));
  }
  return [close, anchor, element("div", "", written("h2", "", thread.title), details)];
}

function conversationView(thread, words) {
  const row = (index) => {
    const [message, above] = [thread.messages[index], thread.messages[index - 1]];
    const topic = chat.topics[message];
    return element(
      "div",
      "",
      above !== undefined && divider(message, above),
      topic && element("h3", "topic", element("span", "", "Topic"), written("span", "", topic)),
      utterance(message, above, thread, words),
    );
  };
  return { count: thread.messages.length, rowHeight: 72, row };
}

function utterance(message, above, thread, words) {
  const parent = chat.parent[message];
  const isReply = parent >= 0 || parent === PARENT_ELSEWHERE;
  const status = chat.questions[message];
  const heading = element(
    "p",
    "byline",
    nameOf(message),
    kindOf(message) === "bot" && element("span", "status", "bot"),
    element("time", "", clockOf(message)),
    isReply && linkLabel(message),
    status !== "answered" && statusLabel(status),
  );
  const side = speakerOf(message) === speakerOf(thread.messages[0]) ? "opener" : "other";
  return element(
    "article",
    `utterance ${side} ${isReply ? linkKind(message) : "start"} kind-${kindOf(message) === "system" ? "system" : "said"}`,
    heading,
    parent >= 0 && parent !== above && quotation(parent),
    written("p", "text", textOf(message), words),
  );
}

function linkLabel(message) {
  const kind = linkKind(message);
  const percent = chat.percent[message];
  const relation = relationOf(message) || "reply";
  const outside = chat.parent[message] === PARENT_ELSEWHERE ? " to a message outside this export" : "";
  const note = { native: " · recorded", inferred: "", doubtful: ` · doubtful, ${percent}%` }[kind];
  const label = element("span", "relation", element("i", `sample ${kind}`), relation + outside + note);
  label.title = kind === "native" ? "The platform recorded this reply" : `Inferred${percent === null ? "" : `, ${percent}% likely`}`;
  return label;
}

function quotation(parent) {
  const button = element("button", "quotation", nameOf(parent), written("span", "", textOf(parent).slice(0, 200)));
  Object.assign(button, { type: "button", title: "Go to the message that this replies to" });
  button.dataset.message = parent;
  return button;
}
