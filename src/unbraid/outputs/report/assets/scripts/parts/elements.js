// Making elements. Strings only ever become text nodes.

import { linked } from "../address.js";

/** @typedef {Node | string | false | null | undefined} Child */

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {number} number @param {string} noun */
export const counted = (number, noun, plural = `${noun}s`) =>
  `${number.toLocaleString("en")} ${number === 1 ? noun : plural}`;

/** @template {keyof HTMLElementTagNameMap} Tag @param {Tag} tag @param {Child[]} children */
export function element(tag, className = "", ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  for (const child of children) if (child) node.append(child);
  return node;
}

/** @param {string} tag @param {Record<string, string | number>} attributes */
export function shape(tag, attributes) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  return node;
}

/** @param {Partial<State>} change @param {string} className @param {Child[]} children */
export const link = (change, className, ...children) => linked(element("a", className, ...children), change);

/** A link out of the page; mere text unless the address is http or https.
 * @param {string} address @param {Child[]} children */
export function outwardLink(address, ...children) {
  if (!/^https?:\/\//i.test(address) || !URL.canParse(address)) return element("span", "", ...children);
  const attributes = { href: address, title: address, target: "_blank", rel: "noreferrer" };
  return Object.assign(element("a", "outward", ...children), attributes);
}

/** @param {string} className @param {() => void} onclick @param {Child[]} children */
export const button = (className, onclick, ...children) =>
  Object.assign(element("button", className, ...children), { type: "button", onclick });

/** A line of small facts. @param {Child[]} parts */
export const facts = (...parts) =>
  element("p", "facts", ...parts.map((part) => part && element("span", "", part)));
