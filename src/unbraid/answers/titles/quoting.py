"""A title that quotes: the sentence that says most about a thread, trimmed to stand by itself."""

import re
from collections.abc import Iterator, Sequence

from unbraid.answers.titles.vocabulary import WORD, Vocabulary, specificity
from unbraid.core.message import Message
from unbraid.text.languages.english_titles import (
    CLAUSE,
    DEPENDENT,
    LEAD_IN,
    PADDING,
    SIGN_OFF,
    STANDS_ALONE,
    TROUBLE,
    WAITING,
    WEAK_CLAUSE,
)
from unbraid.text.prose import sentences

MAX_LENGTH = 80
_OPENING = 12
"""A title is quoted from this many messages; the later ones only say which words matter."""
_SENTENCES = 6
_QUESTION_MARKS = ("?", "？", "؟")
_MARKUP = re.compile(
    r"<[@#:a][^<>\s]{0,60}>|(?<!\w):[a-z_][\w+-]{1,30}:|\[(?:image|file|photo|sticker|video|embed|key)\b[^\[\]]{0,200}\]"
    r"|[\U0001f000-\U0001faff\u2600-\u27bf\ufe0f\u200d]|\*\*|~~|`|<Media omitted>"
)
_MENTIONS = re.compile(r"^(?:@\S+\s+(?:[A-Z]\w+ (?=[-,:.@]))?)+|\s@\S+(?: [A-Z]\w+)?(?: [?.!])?$|\s\^+(?!\S)")
_CODE = re.compile(r"[<>={}\[\];|\\]|\w\(")
_ERROR_LINE = re.compile(r"\b\w{0,40}(?:Error|Exception): [A-Za-z].{10,200}")
_CLAUSE_END = re.compile(r"[,;:]\s|\s[-–—(]")
_SITE = re.compile(r"(?<= )https?://(?:www\.)?([\w.-]{1,40})/?(?= \w)")
_LINK_TEXT = re.compile(r"\[([^\[\]]{1,200})\]\(\S{0,500}\)")


def best_quotation(messages: Sequence[Message], vocabulary: Vocabulary) -> tuple[float, str]:
    """With its score, which is about 1 for each specific word. It is empty if nothing can be quoted."""
    best, standing = (0.0, ""), 1.0
    for message in messages[:_OPENING]:
        voice = 1 if message.speaker == messages[0].speaker else 0.8
        found = max(_scored(message.text, vocabulary), default=(0.0, ""))
        best = max(best, (found[0] * standing * voice, found[1]))
        # A thread is about the first thing of substance that is said in it.
        standing *= 1 - 0.1 * min(found[0], 3) - 0.03
    return best


def _scored(text: str, vocabulary: Vocabulary) -> Iterator[tuple[float, str]]:
    text = text[:1000]
    if error := _ERROR_LINE.search(text):
        line = shorten(error[0].rstrip("` "))
        yield 0.6 * sum(vocabulary.weights(line)[:4]), line
    standing, previous = 1.0, ""
    for sentence in sentences(
        _MARKUP.sub("", _LINK_TEXT.sub(r"\1", _SITE.sub(r"\1", text))), vocabulary.names
    )[:_SENTENCES]:
        sentence = _trimmed(sentence)
        quotations = list(_quotations(sentence))
        if previous.count(" ") > 2 and sentence[:1].isupper() and len(previous + sentence) <= MAX_LENGTH - 2:
            quotations.append((0.85, f"{previous}{'' if previous.endswith('?') else '.'} {sentence}"))
        previous = sentence
        options = [(standing * whole * _substance(each, vocabulary), each) for whole, each in quotations]
        yield from options
        standing *= 1 - 0.05 * min(max(options)[0], 3)


def _substance(text: str, vocabulary: Vocabulary) -> float:
    substance = sum(weight * 0.7**rank for rank, weight in enumerate(vocabulary.weights(text)))
    if text.isascii():
        words = len(WORD.findall(text))
        substance *= min(1, 0.3 + 0.15 * words) * (0.6 if DEPENDENT.match(text) else 1)
    asks = text.endswith(_QUESTION_MARKS) or TROUBLE.search(text)
    return substance * (1.3 if asks else 1) * (0.4 if len(_CODE.findall(text)) > 1 else 1)


def _trimmed(sentence: str) -> str:
    sentence = _MENTIONS.sub("", sentence).lstrip(" ,.:;-–—•*#>")
    while (found := LEAD_IN.match(sentence)) and found.end() < len(sentence):
        sentence = _MENTIONS.sub("", sentence[found.end() :]).lstrip(" ,.:;-")
    sentence = SIGN_OFF.sub("", sentence)
    body = sentence.rstrip(" .,:;!?…-(")
    return body + "?" * ("?" in sentence[len(body) :])


def _quotations(sentence: str) -> Iterator[tuple[float, str]]:
    """The sentence if it fits, or else its runs of whole clauses; each with how well it stands alone."""
    if len(sentence) > MAX_LENGTH:
        sentence = PADDING.sub("", sentence)
    if len(sentence) <= MAX_LENGTH:
        yield 1.0, sentence
        return
    breaks = list(CLAUSE.finditer(sentence))
    ends = [(0.9 if _ends_clause(sentence, each) else 0.6, each.start()) for each in breaks]
    ends += [(0.95, len(sentence))]
    ends += [(0.75, each.start()) for each in WEAK_CLAUSE.finditer(sentence)]
    for start in [0, *(each.end() for each in breaks[:4] if "(" not in each[0])]:
        lead_in = LEAD_IN.match(sentence, start)
        first = lead_in.end() if lead_in else start
        if sentence[:start].endswith(", ") and not STANDS_ALONE.match(sentence, first):
            continue
        for wholeness, end in ends:
            clause = sentence[first:end].strip(" ,;:-")
            if MAX_LENGTH // 3 <= len(clause) <= MAX_LENGTH and clause.count("(") == clause.count(")"):
                ends_well = specificity(clause.rpartition(" ")[2].rstrip("?").casefold()) == 1
                yield wholeness * (0.7 if start else 1) * (1 if ends_well else 0.75), clause
    yield 0.68, shorten(sentence)


def _ends_clause(sentence: str, mark: re.Match[str]) -> bool:
    """Not so after "when I tried it", which waits for its main clause, or within a list."""
    is_first = not CLAUSE.search(sentence, 0, mark.start())
    return not (is_first and WAITING.match(sentence)) and "," not in sentence[mark.end() : mark.end() + 15]


def shorten(text: str, limit: int = MAX_LENGTH) -> str:
    """`text` on one line, cut at a clause or a word where it is longer than `limit`."""
    line = " ".join(text[: limit * 20].split())
    if len(line) <= limit:
        return line
    head = line[: limit - 1]
    clauses = [found.start() for found in _CLAUSE_END.finditer(head) if found.start() > limit * 2 // 3]
    cut = clauses[-1] if clauses else head.rfind(" ")
    return (head[:cut] if cut > limit // 2 else head).rstrip(" ,;:-") + "…"
