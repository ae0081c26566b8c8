// Putting the archive right: a message's parent, where a thread starts, and what became of a request.

import { go, toMessage } from "./address.js";
import { button, byId, element, facts, link } from "./parts/elements.js";
import { notify } from "./parts/notice.js";
import { nameOf, plain, textOf } from "./parts/writing.js";
import { clockOf, timeSpan } from "./text/times.js";

const QUOTED_LENGTH = 200;
/** @type {Record<string, string>} */
const DONE = {
  relink: "Changed what the message replies to",
  split: "Started a new thread",
  solved: "Marked as solved",
  "no-request": "Marked as not a request",
};

export class Corrections {
  /** @param {Editor} editor @param {() => Promise<void>} refresh */
  constructor(editor, refresh) {
    this.editor = editor;
    this.refresh = refresh;
    this.dialog = /** @type {HTMLDialogElement} */ (byId("dialog"));
    byId("dialog-close").onclick = () => this.dialog.close();
    byId("corrections").hidden = false;
    byId("corrections").onclick = () => this.list();
  }

  /** @param {string} title @param {import("./parts/elements.js").Child[]} children */
  open(title, ...children) {
    byId("dialog-title").textContent = title;
    byId("dialog-body").replaceChildren(element("div", "", ...children));
    if (!this.dialog.open) this.dialog.showModal();
  }

  /** @param {Message} message @param {string} [status] That of its request, if it is one. */
  async offer(message, status) {
    const isFixed = message.source === "native";
    const earlier = isFixed
      ? []
      : (await this.editor.before(message)).filter(({ kind }) => kind !== "system");
    /** @param {string} kind @param {string} label */
    const action = (kind, label) => button("action", () => this.apply(kind, message), label);
    const parents = earlier.reverse().map((parent) => {
      const choice = button("choice", () => this.apply("relink", message, parent.id), ...quoted(parent));
      choice.ariaCurrent = parent.id === message.parent ? "true" : null;
      return choice;
    });
    const actions = element(
      "div",
      "actions",
      !isFixed &&
        !message.single_thread &&
        message.parent !== null &&
        action("split", "Start a new thread here"),
      status && status !== "answered" && action("solved", "Mark as solved"),
      status && action("no-request", "Not a request"),
    );
    this.open(
      "Correct this message",
      element("div", "chosen", ...quoted(message)),
      actions,
      isFixed && element("p", "none", "The platform recorded what this replies to, so that stays."),
      parents.length > 0 && element("h3", "", "It replies to"),
      ...parents,
    );
  }

  /** @param {string} kind @param {Message} message @param {string} [parent] */
  async apply(kind, message, parent) {
    this.dialog.close();
    const correction = await this.editor.correct(kind, message, parent);
    go(toMessage(message));
    await this.refresh();
    notify(`${DONE[kind]}.`, { label: "Undo", run: () => this.undo(correction) });
  }

  /** @param {Correction} correction */
  async undo(correction) {
    this.dialog.close();
    await this.editor.undo(correction);
    await this.refresh();
    notify("Undone.");
  }

  async list() {
    const rows = (await this.editor.corrections()).map((correction) => {
      const place = link(toMessage(correction), "", DONE[correction.kind] ?? correction.kind);
      place.onclick = () => this.dialog.close();
      const when = facts(element("bdi", "", correction.channel), timeSpan(correction.made, null));
      return element(
        "div",
        "made",
        element("div", "", place, when),
        button("action", () => this.undo(correction), "Undo"),
      );
    });
    const none = !rows.length && element("p", "none", "None yet. Choose Correct beside a message.");
    this.open("Latest corrections", none, ...rows);
  }
}

/** @param {Message} message */
function quoted(message) {
  const time = element("span", "time", clockOf(message.time, message.single_thread));
  return [nameOf(message), " ", time, plain("span", "excerpt", textOf(message).slice(0, QUOTED_LENGTH))];
}
