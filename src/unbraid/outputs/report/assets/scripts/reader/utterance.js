// One message of the thread being read.

import { toMessage } from "../address.js";
import { button, element, link } from "../parts/elements.js";
import { COLOURS, linkKind, standingFor, statusLabel } from "../parts/labels.js";
import { formatted, nameOf, plain, textOf } from "../parts/writing.js";
import { settings } from "../settings.js";
import { clockOf, secondsOf } from "../text/times.js";

const SAME_BREATH = 5 * 60;
const QUOTED_LENGTH = 200;

/**
 * @typedef {object} Context
 * @property {Map<string, Message>} messages Those of the thread, by id.
 * @property {Map<string, string>} requests
 * @property {(string | null)[]} speakers In the order that they first spoke.
 * @property {RegExp[]} terms
 * @property {((message: Message, status?: string) => void) | null} correct
 */

/** @param {Message} message @param {Message | undefined} above Undefined below a heading. @param {Context} context */
export function utterance(message, above, { messages, requests, speakers, terms, correct }) {
  const kind = linkKind(message);
  const status = requests.get(message.id);
  // A transcript is read straight through: guesses at who answers whom would only interrupt it.
  const isSpeech = message.single_thread && kind !== "native" && kind !== "corrected";
  const parent = isSpeech || message.parent === above?.id ? undefined : messages.get(message.parent ?? "");
  const pause = secondsOf(message.time) - secondsOf(above?.time ?? null);
  const runsOn = Boolean(message.speaker) && above?.speaker === message.speaker && !(pause > SAME_BREATH);

  const avatar = element("span", "avatar", [...(message.speaker || "·")][0].toUpperCase());
  avatar.ariaHidden = "true";
  const byline = element(
    "div",
    "byline",
    nameOf(message, terms),
    message.kind === "bot" && element("span", "status", "bot"),
    link(toMessage(message), "time", clockOf(message.time, message.single_thread) || "Link"),
    statusLabel(status),
    kind !== "start" && relationLabel(message, !messages.has(message.parent ?? "")),
    correct && button("correct", () => correct(message, status), "Correct"),
  );
  const article = element(
    "article",
    "utterance",
    avatar,
    byline,
    parent && quotation(parent),
    formatted(textOf(message), terms),
  );
  article.classList.add(`colour-${speakers.indexOf(message.speaker) % COLOURS}`);
  article.classList.toggle("notice", message.kind === "system");
  article.classList.toggle("speech", isSpeech);
  article.classList.toggle("runs-on", runsOn && !parent && !status && (isSpeech || kind === "inferred"));
  article.tabIndex = -1;
  return standingFor(article, { message: message.id });
}

/** @param {Message} message @param {boolean} isOutside Its parent is not in the export. */
function relationLabel(message, isOutside) {
  const kind = linkKind(message);
  const percent = message.confidence === null ? "" : `, ${Math.round(100 * message.confidence)}%`;
  const name = message.relation ?? "";
  const relation = Object.hasOwn(settings.relations, name) ? settings.relations[name] : name || "reply";
  const note = {
    native: " · recorded",
    corrected: " · corrected",
    doubtful: ` · doubtful${percent}`,
    inferred: "",
    start: "",
  };
  const text = `${relation}${isOutside ? " to a message outside this export" : ""}${note[kind]}`;
  const label = element("span", `relation ${kind}`, text);
  if (kind === "inferred") label.title = `Inferred${percent && `${percent} likely`}`;
  return label;
}

/** @param {Message} parent */
function quotation(parent) {
  const words = plain("span", "", textOf(parent).slice(0, QUOTED_LENGTH));
  const quoted = link(toMessage(parent), "quotation", nameOf(parent), words);
  quoted.title = "Go to the message that this replies to";
  return quoted;
}
