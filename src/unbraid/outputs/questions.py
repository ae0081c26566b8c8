"""Questions as text for a person, and as rows for CSV and JSON Lines."""

import textwrap
from collections.abc import Iterable, Sequence
from typing import Any, TextIO

from unbraid.answers.requests.copies import group_copies
from unbraid.answers.requests.finding import Question
from unbraid.answers.titles import shorten
from unbraid.models.heads.requests.scene import titled_text
from unbraid.outputs.amounts import duration
from unbraid.text.escaping import for_terminal_line

VERSION = 1
FIELDS = (
    *("status", "confidence", "channel", "id", "thread", "speaker", "time", "text", "permalink", "replies"),
    *("answer_id", "answer_speaker", "answer_time", "answer_text", "seconds_to_answer"),
    *("thread_title", "confirmation_id", "version"),
)
HEADINGS = {
    "open": "Open",
    "too-recent": "Too recent to tell",
    "withdrawn": "Withdrawn or solved by the asker",
    "answered": "Answered",
}


def as_row(question: Question) -> dict[str, Any]:
    row = {}
    for name in FIELDS[:-1]:
        role, _, its_field = name.partition("_")
        if role in ("answer", "confirmation"):
            row[name] = getattr(getattr(question, role), its_field, None)
        else:
            row[name] = getattr(question if hasattr(question, name) else question.message, name)
    return {**row, "version": VERSION}


def write_text(questions: Sequence[Question], file: TextIO, statuses: Iterable[str]) -> None:
    """The questions of each of `statuses` under a heading, then a count of all."""
    for status in statuses:
        if group := [question for question in questions if question.status == status]:
            file.write(f"{HEADINGS[status]}\n\n")
            file.writelines(_entry(copies) + "\n\n" for copies in _rows(group))
    counts = {status: sum(question.status == status for question in questions) for status in HEADINGS}
    parts = [f"{n:,} {status.replace('-', ' ')}" for status, n in counts.items() if n or status == "open"]
    file.write(
        f"{len(questions):,} request{'' if len(questions) == 1 else 's'} for help: {', '.join(parts)}.\n"
    )


def _rows(questions: Sequence[Question]) -> list[list[Question]]:
    """Copies share a row, unless each has an answer to show."""
    return [[each] for each in questions] if questions[0].answer else group_copies(questions)


def _entry(copies: Sequence[Question]) -> str:
    question = copies[0]
    message, answer = question.message, question.answer
    channels = ", ".join(dict.fromkeys(each.message.channel for each in copies))
    facts = [message.speaker, (message.time or "")[:16].replace("T", " "), channels]
    if len(copies) > 1:
        facts.append(f"posted {len(copies)} times")
    if question.replies and not answer:
        facts.append(f"{question.replies} {'reply' if question.replies == 1 else 'replies'}, no answer")
    if question.status in ("open", "answered"):
        facts.append(f"confidence {question.confidence:.0%}")
    lines = ["  " + for_terminal_line(" · ".join(filter(None, facts)))]
    lines += [_quoted(titled_text(each)) for each in question.burst or [message] if titled_text(each).strip()]
    if answer:
        delay = "" if question.seconds_to_answer is None else f", {_delay(question.seconds_to_answer)}"
        lines.append(_quoted(f"→ {answer.speaker or 'answer'}{delay}: {answer.text}"))
    elif question.confirmation:
        lines.append(_quoted(f"→ {message.speaker or 'the asker'}: {question.confirmation.text}"))
    if message.permalink:
        lines.append("    " + for_terminal_line(message.permalink))
    return "\n".join(lines)


def _quoted(text: str) -> str:
    line = for_terminal_line(shorten(text, 400))
    return textwrap.fill(line, 100, initial_indent="    ", subsequent_indent="    ", break_on_hyphens=False)


def _delay(seconds: float) -> str:
    return "within a minute" if seconds < 60 else f"after {duration(seconds)}"
