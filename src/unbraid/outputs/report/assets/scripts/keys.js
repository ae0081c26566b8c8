// The keyboard.

import { byId } from "./parts/elements.js";

/** @param {import("./page.js").Page} page */
export function listenToKeys(page) {
  const { browser, reader, controls } = page;
  /** @typedef {Record<string, (event: KeyboardEvent) => unknown>} Bindings */
  /** @type {Bindings} */
  const inSearch = {
    Enter: (event) => (controls.typing ? controls.search() : controls.step(event.shiftKey ? -1 : 1)),
    ArrowDown: () => browser.focus(),
  };
  /** @type {Bindings} */
  const anywhere = {
    "/": () => byId("search").focus(),
    n: () => controls.step(1),
    N: () => controls.step(-1),
    Escape: () => page.leaveReader(),
  };
  /** @type {Bindings} */
  const inReader = { ...anywhere, ArrowLeft: () => page.leaveReader() };
  /** @type {Bindings} */
  const inList = {
    ...anywhere,
    ArrowDown: () => browser.move(1),
    ArrowUp: () => browser.move(-1),
    ArrowRight: () => reader.focus(),
    Home: () => browser.jump("first"),
    End: () => browser.jump("last"),
  };

  /** @param {Element} target @returns {Bindings} */
  function bindingsAt(target) {
    if (target.id === "search") return inSearch;
    if (target.closest("input, select, dialog")) return {};
    return target.closest("#reader") || document.body.dataset.panes === "alone" ? inReader : inList;
  }

  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    const action = event.target instanceof Element && bindingsAt(event.target)[event.key];
    if (!action) return;
    event.preventDefault();
    action(event);
  });
}
