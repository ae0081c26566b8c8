// The little markup that chat platforms share, as a tree of places in the text. Nothing here makes HTML.

/**
 * @typedef {object} Piece
 * @property {"text" | "block" | "code" | "link" | "bold" | "quote" | "mention"} kind
 * @property {number} start
 * @property {number} stop
 * @property {[number, number]} [address] Where a link's address is written.
 */

const TOKEN = new RegExp(
  [
    /\n?```(?:[\w+#-]{0,20}\n)?(?<block>[\s\S]+?)```\n?/,
    /`(?<code>[^`\n]+)`/,
    /\[(?<label>[^[\]\n]+)\]\(<?(?<masked>https?:\/\/(?:[^\s<>()]|\([^\s<>()]*\))+)>?\)/,
    /(?<link>https?:\/\/[^\s<>`"“”«»、。，（）「」]+)/,
    /\*\*(?<bold>[^\s*][^*\n]*)\*\*/,
    /^> (?<quote>(?:(?!```).)+)\n?/,
    /(?<![\p{L}\p{N}/])(?<mention>@[\p{L}\p{N}_]+(?:[.-][\p{L}\p{N}_]+)*)/u,
  ]
    .map((pattern) => pattern.source)
    .join("|"),
  "dgimu",
);
const KINDS = /** @type {const} */ (["block", "code", "link", "bold", "quote", "mention"]);

/** The pieces of `text` between two offsets. Those of a bold or quoted piece are found by calling again.
 * @param {string} text @param {number} from @param {number} to */
export function piecesOf(text, from, to) {
  /** @type {Piece[]} */
  const pieces = [];
  /** @param {[number, number]} span @returns {[number, number]} */
  const shifted = ([start, stop]) => [from + start, from + stop];
  let done = from;
  for (const match of text.slice(from, to).matchAll(TOKEN)) {
    const groups = /** @type {Record<string, [number, number]>} */ (match.indices?.groups);
    const kind = KINDS.find((name) => groups[name]);
    const [start, stop] = shifted(groups[kind ?? "label"]);
    pieces.push({ kind: "text", start: done, stop: from + match.index });
    done = from + match.index + match[0].length;
    if (kind === "link") {
      done = start + addressLength(text.slice(start, stop));
      pieces.push({ kind, start, stop: done, address: [start, done] });
    } else
      pieces.push(
        kind ? { kind, start, stop } : { kind: "link", start, stop, address: shifted(groups.masked) },
      );
  }
  pieces.push({ kind: "text", start: done, stop: to });
  return pieces.filter(({ start, stop }) => start < stop);
}

/** Without the punctuation of the sentence around it. @param {string} address */
function addressLength(address) {
  let unopened = address.split(/[)\]]/).length - address.split(/[([]/).length;
  let length = address.length;
  while (".,;:!?'*".includes(address[length - 1]) || (")]".includes(address[length - 1]) && unopened-- > 0))
    length--;
  return length;
}
