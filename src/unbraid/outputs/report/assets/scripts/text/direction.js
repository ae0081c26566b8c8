// Which way a text runs. The browser's own rule takes the first letter, which is often that of an @Name.

const NOT_PROSE = /@\S+(?: \p{Lu}\S*){0,2}|https?:\/\/\S+|`[^`]*`|^\S{1,32}[:,] /gu;
const LETTER = /\p{L}/gu;
const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/;
const CHARACTERS_READ = 1000;

/** That of the first letter of its prose, or right to left if most letters are. @param {string} text */
export function directionOf(text) {
  const opening = text.slice(0, CHARACTERS_READ);
  if (!RIGHT_TO_LEFT.test(opening)) return "ltr";
  const letters = opening.replace(NOT_PROSE, "").match(LETTER) ?? opening.match(LETTER) ?? [];
  const backward = letters.filter((letter) => RIGHT_TO_LEFT.test(letter));
  return RIGHT_TO_LEFT.test(letters[0] ?? "") || 2 * backward.length > letters.length ? "rtl" : "ltr";
}
