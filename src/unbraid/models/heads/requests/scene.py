"""A stretch of analysed messages as arrays: who said what, and where each stands in its thread."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from unbraid.core.arrays import Bools, Floats, Ints
from unbraid.core.message import AnalyzedMessage, Message
from unbraid.core.window import BEHIND
from unbraid.models.heads.features.chat import Chat, Embed
from unbraid.models.heads.requests.wording import Wording, read_wording

NONE = -1
_QUESTIONS_BACK = ("clarification_question", "q-elab")


@dataclass(frozen=True)
class Scene:
    chat: Chat
    wordings: Sequence[Wording]
    asks: Bools
    people: Ints
    minutes: Floats
    """Zeros without times."""
    threads: Ints
    parents: Ints
    starts: Bools
    """It has no parent, in view or out of it."""
    confidences: Floats
    is_native: Bools
    """The platform recorded its thread."""
    turns: Ints
    """The first of the messages that its writer strung together, with nobody else's between in the thread."""
    addressed: Ints
    """The nearest of its ancestors that someone else wrote."""

    @classmethod
    def of(cls, messages: Sequence[AnalyzedMessage], embed: Embed | None) -> "Scene":
        positions = {message.id: at for at, message in enumerate(messages)}
        parents = [positions.get(message.parent or "", NONE) for message in messages]
        is_far = [parent != NONE and at - parent > BEHIND for at, parent in enumerate(parents)]
        chat = Chat.of(list(map(_as_read, messages, is_far)), embed).glossed()
        wordings = [read_wording(text) for text in chat.texts]
        people = _numbered([person(message) or at for at, message in enumerate(messages)])
        threads = [message.thread for message in messages]
        starts = [message.parent is None for message in messages]
        turns, addressed = list(range(len(messages))), [NONE] * len(messages)
        latest: dict[str, int] = {}
        for at, (message, parent) in enumerate(zip(messages, parents, strict=True)):
            # In a meeting even a new subject has a parent, so each question opens a thread here.
            opens = message.single_thread and wordings[at].asks and message.relation not in _QUESTIONS_BACK
            if parent >= at or (opens and people[parent] != people[at]):
                parent, parents[at], starts[at] = NONE, NONE, True
            if message.single_thread:
                threads[at] = message.id if parent == NONE else threads[parent]
            if parent != NONE:
                addressed[at] = parent if people[parent] != people[at] else addressed[parent]
            last = latest.get(threads[at])
            if last is not None and people[last] == people[at] and addressed[at] == addressed[last]:
                turns[at] = turns[last]
            if chat.kinds[at] != "bot":
                latest[threads[at]] = at
        return cls(
            chat=chat,
            wordings=wordings,
            asks=np.array([wording.asks for wording in wordings]),
            people=people,
            minutes=np.nan_to_num(chat.seconds / 60).astype(np.float32),
            threads=_numbered(threads),
            parents=np.array(parents),
            starts=np.array(starts),
            confidences=np.array([1 if m.confidence is None else m.confidence for m in messages], np.float32),
            is_native=np.array([bool(message.thread_root) for message in messages]),
            turns=np.array(turns),
            addressed=np.array(addressed),
        )

    def __len__(self) -> int:
        return len(self.people)


def person(message: Message) -> str:
    """Empty where the speaker is unknown. IRC adds an underscore to the nick of someone who reconnects."""
    return (message.speaker_id or message.speaker or "").casefold().rstrip("_")


def opens_post(message: AnalyzedMessage) -> bool:
    return bool(message.thread_title) and message.id == message.thread


def titled_text(message: AnalyzedMessage) -> str:
    """A forum post's question is often its title."""
    title = message.thread_title or ""
    return (
        f"{title}\n{message.text}"
        if opens_post(message) and not message.text.startswith(title)
        else message.text
    )


def _as_read(message: AnalyzedMessage, has_far_parent: bool) -> Message:
    """Like a bot's, a deleted message neither asks nor answers."""
    if message.kind == "deleted":
        return replace(message, kind="bot")
    if has_far_parent:
        # No linker looks so far back, so a person chose it.
        return replace(message, reply_to=message.parent)
    return replace(message, text=titled_text(message)) if opens_post(message) else message


def _numbered(keys: Sequence[object]) -> Ints:
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])
