"""A title that quotes: the sentence that states a thread's subject."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from unbraid.answers.titles.fitting import MAX_LENGTH, fitted
from unbraid.answers.titles.pastes import error_line, without_pastes
from unbraid.answers.titles.references import LINK, link_name
from unbraid.answers.titles.vocabulary import WORD, Vocabulary, specificity
from unbraid.core.message import Message
from unbraid.text.languages.english_titles import (
    BEFORE_NAME,
    CONTINUES,
    COURTESY,
    DEPENDENT,
    LEAD_IN,
    NAMED_ERROR,
    SIGN_OFF,
    STATES_SUBJECT,
)
from unbraid.text.prose import sentences

_OPENING = 12
"""A title is quoted from this many messages; the later ones only say which words matter."""
_SENTENCES = 6
_MOST_WORTH = 4.0
"""Few sentences are worth more, so reading stops when such a one could no longer win."""
_QUESTION_MARKS = ("?", "？", "؟")
_MARKUP = re.compile(
    r"<[@#:a][^<>\s]{0,60}>|(?<!\w):[a-zA-Z_][\w+-]{1,30}:|\*\*|~~|`|(?m:^#{1,6} )"
    r"|<Media omitted>|[\ufe0f\u200d]"
    r"|\[(?:image|file|photo|sticker|video|embed|key|attachment)\b[^\[\]]{0,200}\]"
)
_EMOJI = re.compile(r"[\U0001f000-\U0001faff\u2600-\u27bf]")
_SENTENCE_END = re.compile(
    rf"(?<=\w\w[?!])[?!]*(?=[A-Za-z][a-z ])| (?:{_EMOJI.pattern}+|:\w{{2,30}}:) (?=[A-Z])"
)
"""Those that `sentences` does not know."""
_EMPHASIS = re.compile(r"(?<![\w*])\*{1,3}([^\s*][^*\n]{1,80})(?<! )\*{1,3}(?![\w*])")
_ELLIPSIS = re.compile(r" ?(?:\.\.\.+|…) ?")
_SURNAME = re.compile(r"(?<!\w)(@[A-Z]\w+) ([A-Z][a-z]+)\b")
_MENTIONS = re.compile(r"^(?:@\S+(?:\s+|$))+|(?:\s@\S+){1,9}(?: [?.!])?$|\s\^+(?!\S)")
_CODE = re.compile(r"[<>={}\[\];|\\]|\w\(")
_LINK_TEXT = re.compile(r"\[([^\[\]]{1,200})\]\(\S{0,500}\)")
_LINK_ASIDE = re.compile(r" ?\(<?https?://[^\s()]{1,500}\)")


class Quotation(NamedTuple):
    score: float
    """About 1 for each specific word."""
    text: str
    is_reply: bool = False
    """It follows the first speaker's turn."""


def best_quotation(messages: Sequence[Message], vocabulary: Vocabulary) -> Quotation:
    """Empty if nothing can be quoted. Where there is room, the runner-up goes with it."""
    scored = list(_scored(messages, vocabulary))
    if not scored:
        return Quotation(0.0, "")
    at = max(range(len(scored)), key=lambda at: scored[at][0])
    score, turn, sentence = scored[at]
    text = fitted(sentence, vocabulary)
    best = (1.2 * vocabulary.substance(text, 0.8), text)
    for other, (rival, rival_turn, addition) in enumerate(scored):
        adds = rival > 0.4 * score and addition.count(" ") > 1 and not COURTESY.search(addition)
        if adds and abs(other - at) == 1 and rival_turn == turn:
            first, second = (text, addition) if at < other else (addition, text)
            both = f"{first}{'' if first.endswith(_QUESTION_MARKS) else '.'} {capitalised(second)}"
            if len(both) <= MAX_LENGTH and both.isascii():
                best = max(best, (vocabulary.substance(both, 0.8), both))
    return Quotation(score, best[1], is_reply=turn > 0)


def capitalised(text: str) -> str:
    """Unless the first word is code, or has capitals of its own, as "iOS" has."""
    first = text.partition(" ")[0].rstrip(",:?")
    return text[0].upper() + text[1:] if first.islower() and first.replace("'", "").isalpha() else text


def _scored(messages: Sequence[Message], vocabulary: Vocabulary) -> Iterator[tuple[float, int, str]]:
    """Each sentence with its score and its turn. A thread is about the first thing of substance in it."""
    said, best, turn, speaker = 0.0, 0.0, 0, messages[0].speaker if messages else None
    for voice, text in _texts(messages[:_OPENING]):
        turn, speaker = turn + (voice != speaker), voice
        authority = 1 if voice == messages[0].speaker else 0.7
        for sentence in _sentences(text, vocabulary):
            if best > _MOST_WORTH / (1 + 0.3 * said):
                return
            worth = _worth(sentence, vocabulary)
            score = worth * authority / (1 + 0.3 * said)
            yield score, turn, sentence
            said, best = said + min(worth, 2.5), max(best, score)
        said += 0.1


def _texts(messages: Sequence[Message]) -> list[tuple[str | None, str]]:
    """Each with its speaker. A sentence that was sent in pieces is put together."""
    texts: list[tuple[str | None, str]] = []
    for message in messages:
        text = message.text[:1000]
        goes_on = len(text) < 40 and CONTINUES.match(text)
        if goes_on and texts and texts[-1][0] == message.speaker and texts[-1][1][-1:].isalnum():
            text = f"{texts.pop()[1]} {text[0].lower()}{text[1:]}"
        texts.append((message.speaker, text))
    return texts


def _sentences(text: str, vocabulary: Vocabulary) -> list[str]:
    error, text = error_line(text), without_pastes(text)
    if "http" in text:
        text = LINK.sub(_in_words, _LINK_ASIDE.sub("", _LINK_TEXT.sub(r"\1", text)))
    text = _EMOJI.sub("", _MARKUP.sub("", _SENTENCE_END.sub("\n", _EMPHASIS.sub(r"\1", text))))
    text = _SURNAME.sub(lambda name: name[1] if specificity(name[2].lower()) == 1 else name[0], text)
    found = list(map(_trimmed, sentences(_ELLIPSIS.sub("\n", text), vocabulary.names)[:_SENTENCES]))
    return list(filter(None, dict.fromkeys([*found, error.rstrip(" .:")])))


def _in_words(link: re.Match[str]) -> str:
    """A link within a sentence is called by its name, and any other ends the sentence."""
    before, after = link.string[max(0, link.start() - 20) : link.start()], link.string[link.end() :][:2]
    name = link_name(link) or ("" if link[2].strip("/") else link[1])
    if name and BEFORE_NAME.search(before):
        return name + "?" * link[0].endswith("?")
    return " " if after[:1] == " " and after[1:].islower() and before[-2:-1].isalpha() else "\n"


def _trimmed(sentence: str) -> str:
    sentence = _MENTIONS.sub("", sentence).lstrip(" ,.:;-–—•*>")
    while (found := LEAD_IN.match(sentence)) and found.end() < len(sentence):
        sentence = _MENTIONS.sub("", sentence[found.end() :]).lstrip(" ,.:;-")
    sentence = SIGN_OFF.sub("", sentence)
    body = sentence.rstrip(" .,:;!?…-–—(")
    return body + "?" * (bool(body) and "?" in sentence[len(body) :])


def _worth(sentence: str, vocabulary: Vocabulary) -> float:
    worth = vocabulary.substance(sentence, 0.55)
    if sentence.isascii():
        worth *= min(1, 0.3 + 0.15 * len(WORD.findall(sentence)))
    worth *= 0.75 if DEPENDENT.match(sentence) else 1
    if STATES_SUBJECT.search(sentence) or NAMED_ERROR.match(sentence):
        worth *= 1.25
    elif COURTESY.search(sentence, 0, 60):
        worth *= 0.6
    elif sentence.endswith(_QUESTION_MARKS):
        worth *= 1.25
    return worth * (0.4 if len(_CODE.findall(sentence)) > 1 + len(sentence) // 40 else 1)
