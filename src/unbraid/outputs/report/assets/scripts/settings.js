// What Python put in the page.

/**
 * @typedef {object} Settings
 * @property {string} name
 * @property {Record<string, string>} relations The plain name of each.
 * @property {string[]} unsearched Words that the search passes over, and that are therefore not marked.
 * @property {Columns | null} chat Null where a server has the messages.
 */

/** @type {Settings} */
export const settings = JSON.parse(document.getElementById("content")?.textContent ?? "");
