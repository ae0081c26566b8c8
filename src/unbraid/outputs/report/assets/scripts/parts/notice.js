// A line at the foot of the screen about something that happened, perhaps with one thing to do about it.

import { button, byId, element } from "./elements.js";

export const isNotifying = () => byId("notice").hasChildNodes();

/** @param {string} text @param {{ label: string, run: () => unknown }} [action] */
export function notify(text, action) {
  const dismiss = () => byId("notice").replaceChildren();
  function act() {
    dismiss();
    action?.run();
  }
  const buttons = [action && button("", act, action.label), button("", dismiss, "Dismiss")];
  byId("notice").replaceChildren(element("div", "", element("span", "", text), ...buttons));
}
