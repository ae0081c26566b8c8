// The address is the state: `#stream?q=wifi&in=help&message=12`. Nothing else decides what is shown.

/** @type {State} */
const BLANK = {
  view: "",
  q: "",
  channel: "",
  person: "",
  last: "",
  from: "",
  to: "",
  open: "",
  sort: "",
  in: "",
  thread: "",
  message: "",
  list: "",
};
export const NO_PLACE = { in: "", thread: "", message: "", list: "" };

// Inside a notebook's frame the address is not ours to change.
const ownsAddress = location.protocol !== "about:";
/** @type {WeakMap<Element, Partial<State>>} */
const changes = new WeakMap();
let state = parse(location.hash);
let announce = () => {};

export const currentState = () => state;
export const toThread = (/** @type {Thread} */ { channel, id }) => ({ ...NO_PLACE, in: channel, thread: id });
export const toMessage = (/** @type {{ channel: string, id: string }} */ { channel, id }) => ({
  ...NO_PLACE,
  in: channel,
  message: id,
});

/** @param {string} hash @returns {State} */
function parse(hash) {
  const [view, ...rest] = hash.slice(1).split("?");
  const given = [...new URLSearchParams(rest.join("?"))].filter(([name]) => Object.hasOwn(BLANK, name));
  return { ...BLANK, ...Object.fromEntries(given), view };
}

/** @param {Partial<State>} change */
function addressAfter(change) {
  const { view, ...rest } = { ...state, ...change };
  const query = new URLSearchParams(Object.entries(rest).filter(([, value]) => value)).toString();
  return `#${view}${query && `?${query}`}`;
}

/** @param {Partial<State>} change */
export function go(change, { replace = false } = {}) {
  const address = addressAfter(change);
  const stays = replace || address === addressAfter({});
  if (ownsAddress) history[stays ? "replaceState" : "pushState"](null, "", address);
  state = parse(address);
  announce();
}

/** Make a link apply a change to the state. @param {HTMLAnchorElement} link @param {Partial<State>} change */
export function linked(link, change) {
  changes.set(link, change);
  link.href = addressAfter(change);
  return link;
}

/** @param {() => void} listener Called now, and after each change of state. */
export function followAddress(listener) {
  announce = () => {
    for (const link of document.querySelectorAll("a")) {
      const change = changes.get(link);
      if (change) linked(link, change);
    }
    listener();
  };
  addEventListener("popstate", () => {
    state = parse(location.hash);
    announce();
  });
  addEventListener("click", (event) => {
    const link = event.target instanceof Element && event.target.closest("a");
    const change = link && changes.get(link);
    if (!change || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(change);
  });
  announce();
}
