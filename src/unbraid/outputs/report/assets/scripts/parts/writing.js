// People's words as elements: in their own direction, with links and code, and the search's terms marked.

import { directionOf } from "../text/direction.js";
import { piecesOf } from "../text/markup.js";
import { spansOf } from "../text/matching.js";
import { element, outwardLink } from "./elements.js";

const TAGS = /** @type {const} */ ({
  block: "pre",
  code: "code",
  mention: "bdi",
  bold: "strong",
  quote: "blockquote",
});

/** A function that gives a stretch of the text with its matches marked. Ask for the stretches in order.
 * @param {string} text @param {RegExp[]} terms */
function marker(text, terms) {
  const spans = spansOf(text, terms);
  let next = 0;
  return (/** @type {number} */ from, /** @type {number} */ to) => {
    const nodes = document.createDocumentFragment();
    let done = from;
    while (spans[next]?.[1] <= from) next++;
    for (let at = next; spans[at]?.[0] < to; at++) {
      const [start, stop] = [Math.max(spans[at][0], from), Math.min(spans[at][1], to)];
      nodes.append(text.slice(done, start), element("mark", "", text.slice(start, stop)));
      done = stop;
    }
    nodes.append(text.slice(done, to));
    return nodes;
  };
}

/** A name, title or excerpt, with no markup.
 * @param {keyof HTMLElementTagNameMap} tag @param {string} className @param {string} text @param {RegExp[]} terms */
export function plain(tag, className, text, terms = []) {
  const node = element(tag, className, marker(text, terms)(0, text.length));
  node.dir = directionOf(text);
  return node;
}

/** A message's text, as its platform would have shown it. @param {string} text @param {RegExp[]} terms */
export function formatted(text, terms) {
  const marked = marker(text, terms);

  /** @param {number} from @param {number} to */
  function between(from, to, inQuote = false) {
    const nodes = document.createDocumentFragment();
    for (const { kind, start, stop, address } of piecesOf(text, from, to)) {
      if (kind === "text") nodes.append(marked(start, stop));
      else if (kind === "link") nodes.append(linkTo(address ?? [start, stop], start, stop));
      else {
        const nests = kind === "bold" || (kind === "quote" && !inQuote);
        nodes.append(element(TAGS[kind], kind, nests ? between(start, stop, true) : marked(start, stop)));
      }
    }
    return nodes;
  }

  /** A masked link says where it leads, and in full if the search matched there.
   * @param {[number, number]} address @param {number} start @param {number} stop */
  function linkTo([from, to], start, stop) {
    const address = text.slice(from, to);
    const label = outwardLink(address, marked(start, stop));
    if (from === start) return label;
    const whole = marked(from, to);
    const shown = label instanceof HTMLAnchorElement && !whole.querySelector("mark") ? label.host : whole;
    return element("span", "", label, " ", element("bdi", "address", "(", shown, ")"));
  }

  const node = element("div", "text", between(0, text.length));
  node.dir = directionOf(text);
  return node;
}

/** @param {Message} message */
export const textOf = ({ text, kind }) => text || `(${kind === "message" ? "no text" : kind})`;

/** @param {Message} message @param {RegExp[]} terms */
export const nameOf = ({ speaker }, terms = []) => speaker && plain("bdi", "name", speaker, terms);
