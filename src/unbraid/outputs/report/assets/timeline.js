// Which threads ran at once. The chat is cut into stretches, each on a time axis of its own.

const STRETCH_MESSAGES = 160;
const LONG_SILENCE = 3 * 3600;

function timelineView({ messages, words }) {
  const rows = stretchesOf(messages.filter(threadOf)).flatMap((stretch) => {
    const byThread = new Map();
    for (const message of stretch) {
      if (!byThread.has(threadOf(message))) byThread.set(threadOf(message), []);
      byThread.get(threadOf(message)).push(message);
    }
    return [{ stretch }, ...[...byThread].map(([thread, own]) => ({ stretch, thread, own }))];
  });
  return {
    count: rows.length,
    rowHeight: 36,
    row: (index) => (rows[index].thread ? barRow(rows[index], words) : axisRow(rows[index].stretch)),
  };
}

function stretchesOf(messages) {
  const stretches = [];
  messages.forEach((message, index) => {
    const [current, above] = [stretches.at(-1), messages[index - 1]];
    const resumes = current?.length >= 20 && chat.seconds[message] - chat.seconds[above] > LONG_SILENCE;
    if (!current || resumes || current.length >= STRETCH_MESSAGES || channelOf(message) !== channelOf(above)) {
      stretches.push([message]);
    } else current.push(message);
  });
  return stretches;
}

// Where a message lies along its stretch, in percent: by time, or by order where no time passes.
function placeOf(message, stretch) {
  const [first, last] = [stretch[0], stretch.at(-1)];
  const span = chat.seconds[last] - chat.seconds[first];
  return 100 * (span ? (chat.seconds[message] - chat.seconds[first]) / span : (message - first) / (last - first || 1));
}

function axisRow(stretch) {
  const axis = element("div", "track");
  const manyDays = dayOf(stretch[0]) !== dayOf(stretch.at(-1));
  let taken = -Infinity;
  for (const message of stretch) {
    const place = placeOf(message, stretch);
    if (place - taken < 24 || !chat.time[message]) continue;
    const tick = element("time", "", manyDays ? dayName(message).replace(/ \d{4}$/, "") : clockOf(message));
    tick.style.left = `${(taken = place)}%`;
    axis.append(tick);
  }
  const label = timeSpan(stretch[0], stretch.at(-1)) || "In message order";
  return element("div", "axis", facts(hasChannels && element("bdi", "", channelOf(stretch[0])), label), axis);
}

function barRow({ stretch, thread, own }, words) {
  const start = thread.messages[0] < own[0] ? 0 : placeOf(own[0], stretch);
  const stop = thread.messages.at(-1) > own.at(-1) ? 100 : placeOf(own.at(-1), stretch);
  const bar = element("span", "bar");
  Object.assign(bar.style, { left: `${start}%`, width: `${stop - start}%` });
  const track = element("div", "track", bar);
  for (const place of new Set(own.map((message) => placeOf(message, stretch)))) {
    track.appendChild(element("span", "dot")).style.left = `${place}%`;
  }
  const label = element("div", "label", badge(thread), written("span", "", thread.title, words));
  const row = threadLink(thread, "span", label, track);
  row.title = `${thread.title}\n${counted(thread.messages.length, "message")} ${timeSpan(thread.messages[0], thread.messages.at(-1))}`;
  row.dataset.message = own[0];
  return row;
}
