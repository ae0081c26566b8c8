// The page: its filters, its address and its keys.

const VIEWS = { threads: threadsView, stream: streamView, timeline: timelineView };
const overview = new LazyList(byId("overview"));
const conversation = new LazyList(byId("conversation"));
const byAnchor = new Map(chat.threads.map((thread) => [thread.anchor, thread]));
const state = { view: "threads", selection: null, thread: null, cursor: -1 };

function setUpMenu(menu, names) {
  const options = names.map((name, code) => [name, code]).filter(([name]) => name);
  const fill = () => {
    options.sort(([one], [other]) => (one.toLowerCase() < other.toLowerCase() ? -1 : 1));
    const list = document.createDocumentFragment();
    for (const [name, code] of options.splice(0)) list.append(new Option(name, code));
    menu.append(list);
  };
  menu.hidden = options.length < 2;
  // Thousands of options would delay the first paint.
  if (options.length < 500) fill();
  else for (const event of ["pointerdown", "focus"]) menu.addEventListener(event, fill, { once: true });
}

function setUpFilters() {
  setUpMenu(byId("channel"), chat.channel.names);
  setUpMenu(byId("person"), chat.speaker.names);
  const dated = chat.time.some((_, message) => isDated(message));
  for (const label of document.querySelectorAll(".date")) label.hidden = !dated;

  let pending;
  const soon = () => {
    clearTimeout(pending);
    pending = setTimeout(applyFilters, 120);
  };
  byId("filters").addEventListener("input", soon);
  byId("filters").addEventListener("reset", soon);
  byId("filters").addEventListener("submit", (event) => event.preventDefault());
  byId("more").addEventListener("click", () => {
    byId("more").setAttribute("aria-expanded", byId("filters").classList.toggle("expanded"));
  });
}

function applyFilters() {
  const code = (id) => (byId(id).value === "" ? null : Number(byId(id).value));
  state.selection = select({
    words: folded(byId("search").value).split(/\s+/).filter(Boolean),
    channel: code("channel"),
    person: code("person"),
    from: byId("from").value,
    to: byId("to").value,
    open: byId("open").checked,
  });
  const { threads, messages } = state.selection;
  const filtered = byId("open").checked || ["search", "channel", "person", "from", "to"].some((id) => byId(id).value);
  const open = Object.entries(chat.questions).filter(([, status]) => status === "open").length;
  byId("summary").textContent = filtered
    ? `${threads.length.toLocaleString("en")} of ${counted(chat.threads.length, "thread")}`
    : [counted(messages.length, "message"), counted(threads.length, "thread"), counted(open, "open question")].join(" · ");
  byId("clear").hidden = !filtered;
  byId("nothing").hidden = threads.length > 0;
  byId("nothing").textContent = filtered ? "No thread matches. Try fewer words or filters." : "This chat has no threads.";
  showView(state.view);
  showThread(threads.includes(state.thread) ? state.thread : threads[0]);
}

function showView(name) {
  Object.assign(state, { view: name, cursor: -1 });
  document.body.dataset.view = name;
  for (const link of document.querySelectorAll("nav a")) {
    link.setAttribute("aria-current", link.getAttribute("href") === `#${name}` ? "page" : "false");
  }
  const view = VIEWS[name](state.selection);
  overview.scroller.style.setProperty("--lanes", view.lanes ?? 1);
  overview.show(view);
  document.querySelector(".back")?.setAttribute("href", `#${name}`);
}

function showThread(thread) {
  state.thread = thread;
  byId("reader").className = colourOf(thread);
  byId("reader-heading").replaceChildren(...(thread ? threadHeading(thread, state.view) : []));
  conversation.show(thread ? conversationView(thread, state.selection.words) : { count: 0 });
  markCurrent();
  if (thread) showMessage(firstHit(thread, state.selection.words));
}

function showMessage(message) {
  const index = state.thread.messages.indexOf(message);
  if (index > 0) conversation.reveal(index, "centre")?.lastChild.classList.add("found");
}

function markCurrent() {
  for (const row of overview.scroller.querySelectorAll("a.row")) {
    row.setAttribute("aria-current", row.getAttribute("href") === `#${state.thread?.anchor}`);
  }
}

// The overview shows where the thread being read is.
function revealCurrent() {
  const index =
    state.view === "threads"
      ? state.selection.threads.indexOf(state.thread)
      : state.view === "stream" && state.selection.messages.indexOf(state.thread?.messages[0]);
  if (index > 0) overview.reveal((state.cursor = index), "centre");
}

function route(name) {
  const thread = byAnchor.get(name);
  document.body.classList.toggle("reading", Boolean(thread));
  if (thread) {
    showThread(thread);
    conversation.scroller.focus({ preventScroll: true });
    return;
  }
  const view = Object.hasOwn(VIEWS, name) ? name : "threads";
  if (view !== state.view) {
    showView(view);
    if (state.thread !== state.selection.threads[0]) revealCurrent();
  } else if (byId("reader").contains(document.activeElement) || state.cursor >= 0) {
    moveTo(Math.max(state.cursor, 0), 1);
  }
}

let routed;
function go(name) {
  route((routed = name));
  // Inside a notebook's frame the address is not ours to change.
  if (location.protocol !== "about:") location.hash = name;
}

function followAddress() {
  if (location.hash.slice(1) === routed) return;
  route((routed = location.hash.slice(1)));
  if (byAnchor.has(routed) && state.cursor < 0) revealCurrent();
}

// Focus the nearest row that opens a thread, looking from `index` in steps of `step`.
function moveTo(index, step) {
  for (; index >= 0 && index < overview.count; index += step) {
    const row = overview.reveal(index);
    const link = row?.matches("a") ? row : row?.querySelector("a.row");
    if (link) {
      state.cursor = index;
      return link.focus({ preventScroll: true });
    }
  }
}

function onClick(event) {
  const target = event.target.closest("a[href^='#'], .quotation");
  if (!target || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const message = Number(target.dataset.message);
  state.cursor = overview.indexOf(target) ?? state.cursor;
  if (target.matches("a")) go(target.getAttribute("href").slice(1));
  if (message >= 0) showMessage(message);
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const inSearch = event.target === byId("search");
  if (event.target.matches("input, select") && !(inSearch && ["ArrowDown", "Enter"].includes(event.key))) return;
  const inReader = byId("reader").contains(event.target);
  const at = overview.indexOf(event.target) ?? (inSearch ? -1 : state.cursor);
  if (event.key === "/") byId("search").focus();
  else if (event.key === "Escape") go(state.view);
  else if (inReader) return;
  else if (event.key === "ArrowDown" || inSearch) moveTo(at + 1, 1);
  else if (event.key === "ArrowUp") moveTo(at - 1, -1);
  else if (event.key === "Home") moveTo(0, 1);
  else if (event.key === "End") moveTo(overview.count - 1, -1);
  else return;
  event.preventDefault();
}

const pageName = hasChannels ? counted(chat.channel.names.length, "channel") : chat.channel.names[0] || "Chat";
byId("name").textContent = pageName;
document.title = `${pageName}: threads`;
overview.onChange = markCurrent;
setUpFilters();
applyFilters();
followAddress();
addEventListener("hashchange", followAddress);
addEventListener("click", onClick);
addEventListener("keydown", onKey);
