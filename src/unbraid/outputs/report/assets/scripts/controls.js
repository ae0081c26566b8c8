// The heading, the search and the filters. They hold no state: they show the address, and change it.

import { currentState, go, linked, NO_PLACE, toMessage } from "./address.js";
import { byId, counted, facts } from "./parts/elements.js";
import { settings } from "./settings.js";
import { DAY, datedSpan, dayOf, secondsOf, timeAt, timeSpan } from "./text/times.js";

const TYPING_PAUSE = 180;
const LONG_MENU = 500;
const RANGE = "range";
const FIRST_RANGE = 30 * DAY;
const NO_FILTERS = { q: "", channel: "", person: "", last: "", from: "", to: "", open: "" };

const input = (/** @type {string} */ id) => /** @type {HTMLInputElement} */ (byId(id));
const menu = (/** @type {string} */ id) => /** @type {HTMLSelectElement} */ (byId(id));

/** @param {State} state */
export const isFiltered = (state) =>
  Object.entries(state).some(([name, value]) => value && name in NO_FILTERS);

export class Controls {
  constructor() {
    /** @type {Hit[]} */
    this.hits = [];
    this.at = -1;
    this.dates = ["", ""];
    /** The timer of a search that is still being typed. */
    this.typing = 0;
    for (const tab of byId("views").querySelectorAll("a")) linked(tab, { view: tab.dataset.view });
    for (const name of ["channel", "person", "from", "to", "sort"]) {
      byId(name).onchange = () => go({ [name]: input(name).value });
    }
    byId("open").onchange = () => go({ open: input("open").checked ? "1" : "" });
    byId("last").onchange = () => {
      const last = menu("last").value;
      const [first, end] = this.dates.map(secondsOf);
      const [from, to] = [Math.max(first, end - FIRST_RANGE), end].map((second) => dayOf(timeAt(second)));
      go(last === RANGE ? { last: "", from, to } : { last, from: "", to: "" });
    };
    byId("clear").onclick = () => {
      go(NO_FILTERS);
      byId("search").focus();
    };
    byId("more").onclick = () => {
      byId("more").ariaExpanded = String(byId("top").classList.toggle("expanded"));
    };
    byId("search").oninput = () => {
      clearTimeout(this.typing);
      this.typing = setTimeout(() => this.search(), TYPING_PAUSE);
    };
    byId("next").onclick = () => this.step(1);
    byId("previous").onclick = () => this.step(-1);
  }

  /** One search is one step of the history, however slowly it is typed. */
  search() {
    clearTimeout(this.typing);
    this.typing = 0;
    const [q, state] = [input("search").value, currentState()];
    if (q === state.q) return;
    const refines = Boolean(q && state.q && !state.in) && (q.startsWith(state.q) || state.q.startsWith(q));
    go(q ? { q, ...NO_PLACE } : { q }, { replace: refines });
  }

  /** Go to the next match or the previous one, round the ends. @param {1 | -1} step */
  step(step) {
    const { length } = this.hits;
    if (!length) return;
    // A phone that shows the list has yet to open the first match.
    const isUnseen = !currentState().in && getComputedStyle(byId("reader")).visibility === "hidden";
    if (!isUnseen) this.at = this.at < 0 && step < 0 ? length - 1 : (this.at + step + length) % length;
    else this.at = Math.max(this.at, 0);
    go(toMessage(this.hits[this.at].message), { replace: Boolean(currentState().in) });
  }

  /** @param {Summary} summary @param {Promise<Person[]>} people */
  async describe({ messages, threads, channels }, people) {
    const named = channels.length === 1 && channels[0].name !== "chat" && channels[0].name;
    const name =
      named || settings.name || (channels.length > 1 ? counted(channels.length, "channel") : "Chat");
    this.dates = datedSpan(channels);
    const days = this.dates.map(dayOf);
    document.title = name;
    byId("name").textContent = name;
    const sizes = facts(
      counted(messages, "message"),
      threads > 1 && counted(threads, "thread"),
      timeSpan(days[0], days[1]),
    );
    byId("summary").replaceChildren(sizes);
    byId("last").hidden = !this.dates[0];
    // A lone meeting has no threads to compare.
    byId("top").classList.toggle("meeting", threads === 1 && channels.every((each) => each.single_thread));
    offer(menu("channel"), channels);
    offer(menu("person"), await people);
  }

  /** @param {State} state With its defaults filled in. */
  show(state) {
    for (const tab of byId("views").querySelectorAll("a")) {
      tab.ariaCurrent = tab.dataset.view === state.view ? "page" : null;
    }
    if (!this.typing) input("search").value = state.q;
    for (const name of /** @type {const} */ (["from", "to"])) {
      // Setting it, even to the same date, would restart the year being typed.
      if (input(name).value !== state[name]) input(name).value = state[name];
    }
    input("open").checked = Boolean(state.open);
    const isRange = Boolean(state.from || state.to);
    byId("range").hidden = !isRange;
    choose(menu("last"), isRange ? RANGE : state.last, `Last ${state.last} days`);
    for (const name of /** @type {const} */ (["channel", "person", "sort"])) choose(menu(name), state[name]);
    byId("clear").hidden = !isFiltered(state);
    byId("more").classList.toggle("set", isFiltered({ ...state, q: "" }));
  }

  /** @param {Hit[] | null} hits @param {number} at The one being read, or -1. */
  showMatches(hits, at) {
    [this.hits, this.at] = [hits ?? [], at];
    const { length } = this.hits;
    byId("matches").hidden = !hits;
    byId("count").textContent =
      at < 0 ? counted(length, "match", "matches") : `${at + 1} of ${length.toLocaleString("en")}`;
    for (const id of ["next", "previous"]) input(id).disabled = !length;
  }
}

/** A pasted address may name what the menu lacks. @param {HTMLSelectElement} select @param {string} value */
function choose(select, value, label = value) {
  select.value = value;
  if (select.selectedIndex < 0) select.add(new Option(label, value, false, true));
  if (value) select.hidden = false;
}

/** @param {HTMLSelectElement} select @param {{ name: string }[]} choices */
function offer(select, choices) {
  function fill() {
    const { value } = select;
    const names = choices.map(({ name }) => name).sort(new Intl.Collator().compare);
    select.replaceChildren(select.options[0], ...names.map((name) => new Option(name, name)));
    choose(select, value);
    select.onfocus = select.onpointerdown = null;
  }
  select.hidden = choices.length < 2 && !select.value;
  // Thousands of options would delay the first paint.
  if (choices.length < LONG_MENU) fill();
  else select.onfocus = select.onpointerdown = fill;
}
