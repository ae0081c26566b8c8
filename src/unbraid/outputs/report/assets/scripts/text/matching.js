// Finding words and phrases. Searching and highlighting fold text in the same way, so they cannot disagree.

import { settings } from "../settings.js";

// The optional marks of Latin, Greek, Cyrillic, Hebrew and Arabic. Those of other scripts change the word.
const MARKS = /[\u0300-\u036f]|[\u0591-\u05c7]|\u0640|[\u064b-\u065f]|\u0670/g;
/** @type {Record<string, string>} */
const PLAIN = { ł: "l", ø: "o", đ: "d", ħ: "h", ı: "i", ß: "ss", æ: "ae", œ: "oe", ς: "σ", "’": "'" };
const UNDECOMPOSED = new RegExp(`[${Object.keys(PLAIN).join("")}]`, "g");
const LETTER = "[a-z0-9α-ωа-я]";
const TINY_WORD = new RegExp(`^${LETTER}{1,2}$`);
const LEAD_IN = 50;
const MATCHES_WEIGHED = 50;

/** @typedef {[start: number, stop: number]} Span */

/** @param {string} text */
export const fold = (text) =>
  text
    .normalize("NFKD")
    .toLowerCase()
    .replace(MARKS, "")
    .replace(UNDECOMPOSED, (letter) => PLAIN[letter]);

/** Each word, or phrase in quotes, as a pattern for folded text. @param {string} query */
export function termsOf(query) {
  const parts = fold(query).split(/["“”«»„「」]/);
  const phrases = parts.filter((_, at) => at % 2).map((phrase) => phrase.trim());
  const words = parts.filter((_, at) => at % 2 === 0).flatMap((part) => part.split(/\s+/));
  const telling = [...phrases, ...words.filter((word) => !settings.unsearched.includes(word))].filter(
    Boolean,
  );
  return (telling.length ? telling : words.filter(Boolean)).map(patternOf);
}

/** A term may be part of a word, unless it is so short that it would be part of most. @param {string} term */
function patternOf(term) {
  const source = term.replace(/[.*+?^${}()|[\]\\]/g, "\\$&").replace(/\s+/g, "\\s+");
  return new RegExp(TINY_WORD.test(term) ? `(?<!${LETTER})${source}(?!${LETTER})` : source);
}

/** @param {string | null} speaker @param {string} text */
export const searchable = (speaker, text) => fold(`${speaker ?? ""}\0${text}`);

/** @param {Message} message @param {RegExp[]} terms */
export function holdsAll({ speaker, text }, terms) {
  const folded = terms.length ? searchable(speaker, text) : "";
  return terms.length > 0 && terms.every((term) => term.test(folded));
}

/** Where the terms lie in the text as it was written: in order, and not overlapping.
 * @param {string} text @param {RegExp[]} terms */
export function spansOf(text, terms) {
  const whole = terms.length ? fold(text) : "";
  if (!terms.some((term) => term.test(whole))) return [];
  /** @type {number[]} */
  const origins = [];
  let [folded, offset] = ["", 0];
  for (const character of text) {
    folded += fold(character);
    while (origins.length < folded.length) origins.push(offset);
    offset += character.length;
  }
  const found = terms.flatMap((term) => [...folded.matchAll(new RegExp(term, "g"))]);
  /** @type {Span[]} */
  const spans = [];
  for (const match of found.sort((one, other) => one.index - other.index)) {
    let after = match.index + match[0].length;
    // A match may end inside a letter that folds to several.
    while (origins[after] === origins[after - 1]) after++;
    const [start, stop, last] = [origins[match.index], origins[after] ?? text.length, spans.at(-1)];
    if (last && start <= last[1]) last[1] = Math.max(last[1], stop);
    else spans.push([start, stop]);
  }
  return spans;
}

/** About `length` characters, from just before the match that has most others close behind it.
 * @param {string} text @param {RegExp[]} terms @param {number} length */
export function passage(text, terms, length) {
  const starts = spansOf(text, terms)
    .slice(0, MATCHES_WEIGHED)
    .map(([start]) => start);
  const close = starts.map(
    (from) => starts.filter((at) => at >= from && at < from + length - LEAD_IN).length,
  );
  const match = starts[close.indexOf(Math.max(...close))] ?? 0;
  const lead = text.slice(Math.max(0, match - LEAD_IN), match);
  const start = match > LEAD_IN ? match - lead.length + lead.search(/\s/) + 1 : 0;
  return `${start ? "…" : ""}${text.slice(start, start + length)}${start + length < text.length ? "…" : ""}`;
}
