// The original stream, with each thread drawn as a strand in a lane of its own.

const MOST_LANES = 14;
const STRAND_GAP = 120; // A thread that is silent for this many rows gives up its lane.
const LONGEST_SHOWN = 600;

function streamView({ messages, words }) {
  const { strandAt, strands, lanes } = layOutStrands(messages);
  const rowOf = new Map(messages.map((message, index) => [message, index]));
  return {
    count: messages.length,
    rowHeight: 34,
    row: (index) => streamRow(messages[index], messages[index - 1], words),
    decorate: (list) => drawBraid(list, { messages, rowOf, strandAt, strands }),
    lanes,
  };
}

function layOutStrands(messages) {
  const latest = new Map();
  const strands = [];
  const strandAt = messages.map((message, index) => {
    const thread = threadOf(message);
    if (!thread) return null;
    let strand = latest.get(thread);
    if (!strand || index - strand.rows.at(-1) > STRAND_GAP) {
      strand = { thread, rows: [] };
      latest.set(thread, strand);
      strands.push(strand);
    }
    strand.rows.push(index);
    return strand;
  });
  const busyUntil = [];
  for (const strand of strands) {
    let lane = busyUntil.findIndex((row) => row < strand.rows[0]);
    if (lane < 0) lane = busyUntil.length < MOST_LANES ? busyUntil.length : busyUntil.indexOf(Math.min(...busyUntil));
    busyUntil[lane] = Math.max(busyUntil[lane] ?? 0, strand.rows.at(-1));
    strand.lane = lane;
  }
  return { strandAt, strands, lanes: Math.max(1, busyUntil.length) };
}

function streamRow(message, above, words) {
  const thread = threadOf(message);
  const full = textOf(message);
  const text = written("span", "text", full.length > LONGEST_SHOWN ? `${full.slice(0, LONGEST_SHOWN)}…` : full, words);
  const time = element("time", "", clockOf(message));
  const line = thread
    ? threadLink(thread, "line", badge(thread), time, element("span", "said", nameOf(message), " ", text))
    : element("div", "line notice", element("span"), time, text);
  line.dataset.message = message;
  return element("div", "", divider(message, above), line);
}

function drawBraid(list, { messages, rowOf, strandAt, strands }) {
  const rows = list.rows();
  const [first, last] = [rows[0][0], rows.at(-1)[0]];
  const top = rows[0][1].offsetTop;
  const height = rows.at(-1)[1].offsetTop + rows.at(-1)[1].offsetHeight - top;
  const centres = rows.map(([, row]) => row.lastChild.offsetTop - top + 15);
  const gutter = parseFloat(getComputedStyle(rows[0][1].lastChild).paddingLeft);
  const spacing = (gutter - 16) / list.scroller.style.getPropertyValue("--lanes");
  const x = (strand) => 10 + spacing * (strand.lane + 0.5);
  const y = (row) => (row < first ? -20 : row > last ? height + 20 : centres[row - first]);

  const svg = shape("svg", { class: "braid", width: gutter, height, "aria-hidden": "true" });
  svg.style.top = `${top}px`;
  for (const strand of strands) {
    if (strand.rows[0] > last) break;
    if (strand.rows.at(-1) < first) continue;
    const group = shape("g", { class: colourOf(strand.thread) });
    const nodes = [];
    group.append(shape("path", { class: "rail", d: `M${x(strand)} ${y(strand.rows[0])}V${y(strand.rows.at(-1))}` }));
    strand.rows.forEach((row, at) => {
      if (row < first || row > last + STRAND_GAP) return;
      const message = messages[row];
      const parent = rowOf.get(chat.parent[message]);
      const kind = chat.parent[message] === -1 ? "start" : linkKind(message);
      if (kind !== "start" && (row <= last || parent <= last)) {
        const from = strandAt[parent] === strand ? y(parent) : y(row) - 18;
        const bow = parent === strand.rows[at - 1] ? 0 : Math.min(spacing * 0.45, 10);
        group.append(shape("path", { class: `link ${kind}`, d: linkPath(x(strand), y(row), from, bow) }));
      }
      if (row <= last) {
        group.append(shape("path", { class: "leader", d: `M${x(strand)} ${y(row)}H${gutter}` }));
        nodes.push(node(kind, x(strand), y(row), Math.min(4, spacing / 2)));
      }
    });
    group.append(...nodes);
    svg.append(group);
  }
  list.scroller.querySelector(".braid")?.remove();
  list.scroller.append(svg);
}

// Straight up the lane to the message above, or swinging out by `bow` to pass those in between.
function linkPath(x, y, parentY, bow) {
  if (!bow || y - parentY < 40) return `M${x} ${y}V${parentY}`;
  return `M${x} ${y}Q${x - bow} ${y - 4} ${x - bow} ${y - 20}V${parentY + 20}Q${x - bow} ${parentY + 4} ${x} ${parentY}`;
}

function node(kind, x, y, radius) {
  const name = `node ${kind}`;
  if (kind === "native") return shape("rect", { class: name, x: x - radius, y: y - radius, width: 2 * radius, height: 2 * radius });
  return shape("circle", { class: name, cx: x, cy: y, r: kind === "start" ? radius * 1.4 : radius * 0.9 });
}
