"""Text as the word index reads it, and a query as terms that can mean nothing else to that index."""

import re
import unicodedata
from dataclasses import dataclass

from unbraid.core.errors import UnbraidError
from unbraid.text.languages.english import FUNCTION_WORDS, search_stem

LONGEST_QUERY = 1000
_MOST_TERMS = 40
_INDEXED_CHARACTERS = 100_000

# Thai, Lao, Tibetan, Burmese, Khmer, kana, Chinese and Hangul, where a space does not end each word.
_UNSPACED = (
    "\u0e00-\u109f\u1780-\u17ff\u3005-\u3007\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
    "\U00020000-\U0003ffff"
)
_SYMBOLS = "\u00a6\u00a9\u00ac\u00ae\u00b0\u00b1\u00d7\u00f7\u2100-\u2bff\U0001f000-\U0001faff\ufffc\ufffd"
_ALONE = re.compile(f"[{_UNSPACED}{_SYMBOLS}]")
_UNSPACED_RUN = re.compile(f"([{_UNSPACED}]+|[{_SYMBOLS}])")
_LANGUAGE = re.compile(r"\b([a-z])(\+\+|#)(?![a-z])")
_INVISIBLE = re.compile("[\ufe0e\ufe0f\u200c\u200d\u00ad]")
_QUOTED = re.compile(r'"([^"]*)"|“([^“”]*)”|「([^「」]*)」')
_CYRILLIC_WORD = re.compile(r"[а-я]{4,}")
_CYRILLIC_ENDING = re.compile(r"(?:[аяиы]ми|[ое]го|[ое]му|[ая][хм]|[ое][вйм]|ть(?:ся)?|[аеиоуыэюяйь]{1,2})$")


def folded(text: str) -> str:
    text = text[:_INDEXED_CHARACTERS].casefold()
    if not text.isascii():
        text = _INVISIBLE.sub("", unicodedata.normalize("NFKC", text)).replace("’", "'").replace("ё", "е")
    return " ".join(text.split())


def indexed(text: str) -> str:
    """A character of a script without spaces is a word by itself, so that any run of them can be found."""
    text = folded(text)
    if "++" in text or "#" in text:
        text = _LANGUAGE.sub(lambda found: found[1] + ("sharp " if found[2] == "#" else "plusplus "), text)
    return text if text.isascii() else _ALONE.sub(r" \g<0> ", text)


@dataclass(frozen=True)
class Term:
    phrase: str
    """As FTS5 takes it."""
    pattern: str
    """Nearly the same for a regular expression, since FTS5 does not say how often or where it matched."""

    @classmethod
    def of(cls, piece: str) -> "Term":
        words, phrase = _split(indexed(piece), keep=""), as_phrase(piece)
        # FTS5 stems English alone. Russian inflects too much to go without.
        if _CYRILLIC_WORD.fullmatch(piece) and len(root := _CYRILLIC_ENDING.sub("", piece)) >= 4:
            return cls(f"{as_phrase(root)}*", root)
        root = search_stem(words[-1])
        ending = r"s?\b" if len(root) < 4 and root.isascii() and root == words[-1] else ""
        return cls(phrase, r"[\W_]{0,6}".join(map(re.escape, [*words[:-1], root])) + ending)

    def find_in(self, text: str) -> list[int]:
        """Where it starts a word. A pattern that began with that condition would be far slower."""
        starts = (found.start() for found in re.finditer(self.pattern, text))
        return [start for start in starts if not (start and text[start - 1].isalnum())]


@dataclass(frozen=True)
class Query:
    text: str
    terms: tuple[Term, ...]
    required: tuple[str, ...]
    """What a passage must hold as written, folded."""

    @classmethod
    def parse(cls, text: str) -> "Query":
        if len(text) > LONGEST_QUERY:
            raise UnbraidError(f"A query may have {LONGEST_QUERY:,} characters at most. Shorten it.")
        text = text.encode(errors="replace").decode().replace("\0", " ").strip()
        if not text:
            raise UnbraidError("The query is empty. Give some words to look for.")
        required = [phrase for found in _QUOTED.findall(text) if (phrase := folded("".join(found)))]
        loose = [piece for word in folded(_QUOTED.sub(" ", text)).split() for piece in _pieces(word)]
        telling = [piece for piece in loose if piece not in FUNCTION_WORDS]
        if not loose and not required:
            required = [folded(text)]  # Nothing but punctuation.
        pieces = list(filter(has_words, required))
        pieces += telling if telling or pieces else loose
        return cls(text, tuple(map(Term.of, list(dict.fromkeys(pieces))[:_MOST_TERMS])), tuple(required))

    @property
    def is_latin(self) -> bool:
        letters = list(filter(str.isalpha, self.text))
        return 2 * sum(letter < "\u0250" for letter in letters) > len(letters)


def as_phrase(text: str) -> str:
    return '"' + indexed(text).replace('"', " ") + '"'


def has_words(text: str) -> bool:
    return any(map(_is_indexed, text))


def _is_indexed(character: str) -> bool:
    category = unicodedata.category(character)
    return category[0] in "LNM" or (category in ("Co", "So", "Sm") and not character.isascii())


def _pieces(word: str) -> list[str]:
    """A word without its punctuation. A compound gives its parts too, and an unspaced run its pairs."""
    pieces: list[str] = []
    for number, part in enumerate(_UNSPACED_RUN.split(word)):
        if number % 2:
            pieces += filter(has_words, [part, *(part[at : at + 2] for at in range(len(part) - 1))])
            continue
        parts = [
            each for word in _split(indexed(part), keep="'") if (each := word.strip("'").removesuffix("'s"))
        ]
        pieces += [" ".join(parts), *parts] if len(parts) > 1 else parts
    return pieces


def _split(text: str, keep: str) -> list[str]:
    return "".join(each if _is_indexed(each) or each in keep else " " for each in text).split()
