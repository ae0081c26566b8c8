"""Questions about dialogues, whose answers are spans: Molweni and FriendsQA."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Any

from unbraid.core.message import Message
from unbraid.corpora.dialogues import conversation
from unbraid.corpora.files import locate, parsing, read_json

FRIENDSQA_CREDIT = "FriendsQA (Yang and Choi 2019), Apache-2.0"
_FRIENDSQA_SPLITS = {"train": "trn", "dev": "dev", "test": "tst"}


@dataclass(frozen=True)
class Answer:
    text: str
    start: int
    """Its first character in the transcript."""


@dataclass(frozen=True)
class Question:
    name: str
    text: str
    answers: list[Answer]
    """Empty where the dialogue does not say."""


@dataclass(frozen=True)
class Passage:
    name: str
    messages: list[Message]
    transcript: str
    """Every `speaker: text`, joined by spaces."""
    starts: list[int]
    """Where each message begins in it."""
    questions: list[Question]


def load_molweni(data: Path, split: str) -> list[Passage]:
    pattern = f"MRC*/{split}.json"
    path = min(locate(data, "molweni", pattern).glob(pattern))
    with parsing(path):
        dialogues = read_json(path)["data"]["dialogues"]
        return [_molweni_passage(f"{split}-{number}", record) for number, record in enumerate(dialogues)]


def _molweni_passage(name: str, record: Any) -> Passage:
    turns = [(unit["speaker"], unit["text"]) for unit in record["edus"]]
    questions = [
        Question(qa["id"], qa["question"], [Answer(a["text"], int(a["answer_start"])) for a in qa["answers"]])
        for qa in record["qas"]
    ]
    return Passage(name, conversation(name, turns), *_transcribe(turns), questions)


def load_friendsqa(data: Path, split: str) -> list[Passage]:
    pattern = f"friendsqa_{_FRIENDSQA_SPLITS[split]}.json"
    path = locate(data, "friendsqa", pattern, "dat") / pattern
    with parsing(path):
        scenes = read_json(path)["data"]
        return [_friendsqa_passage(scene["title"], part) for scene in scenes for part in scene["paragraphs"]]


def _friendsqa_passage(name: str, record: Any) -> Passage:
    turns = [(", ".join(turn["speakers"]), turn["utterance"]) for turn in record["utterances:"]]
    transcript, starts = _transcribe(turns)

    def place(answer: Any) -> Answer:
        text, turn = answer["answer_text"], answer["utterance_id"]
        speaker, utterance = turns[turn]
        if answer["is_speaker"]:
            return Answer(text, starts[turn] + speaker.index(text))
        words_before = utterance.split(" ")[: answer["inner_start"]]
        return Answer(text, starts[turn] + len(f"{speaker}: ") + sum(len(word) + 1 for word in words_before))

    questions = [Question(qa["id"], qa["question"], list(map(place, qa["answers"]))) for qa in record["qas"]]
    return Passage(name, conversation(name, turns), transcript, starts, questions)


def _transcribe(turns: Sequence[tuple[str, str]]) -> tuple[str, list[int]]:
    lines = [f"{speaker}: {text}" for speaker, text in turns]
    return " ".join(lines), list(accumulate((len(line) + 1 for line in lines[:-1]), initial=0))
