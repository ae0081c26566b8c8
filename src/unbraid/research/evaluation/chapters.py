"""The chapters of public meetings: how many starts are found within a minute."""

from collections.abc import Sequence
from statistics import fmean, median

import numpy as np

from unbraid.answers.chapters.finding import Chapter, find_chapters
from unbraid.core.message import AnalyzedMessage
from unbraid.corpora.meetings import CREDITS, Meeting, load_meetings
from unbraid.engine.pipeline import Pipeline
from unbraid.metrics.chapters import TOLERANCE, score_starts
from unbraid.outputs.tables import Row, Table
from unbraid.research.evaluation.registry import Request
from unbraid.text.speech import spoken_sentences

COLUMNS = {
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "chapters": "Chapters",
    "longest": "Longest",
    "items": "Items placed",
}


def evaluate(request: Request) -> list[Table]:
    request.refuse("without_mentions", "predictions", "save_predictions")
    source = request.benchmark.removeprefix("chapters-")
    meetings = load_meetings(request.data, source, request.split)
    ends = [spoken_sentences(meeting.messages)[-1].seconds for meeting in meetings]

    def scores(found: Sequence[Sequence[float]]) -> dict[str, float]:
        longest = max(np.diff([0, *starts, end]).max() for starts, end in zip(found, ends, strict=True))
        shape = {"chapters": fmean(len(starts) + 1 for starts in found), "longest": float(longest) / 60}
        return score_starts([meeting.starts for meeting in meetings], found) | shape

    rows = []
    for name, model in request.load_models().items():
        pipeline = Pipeline([model], ["topics"], single_thread=True)
        analyses = [list(pipeline.run(meeting.messages)) for meeting in meetings]
        rows.append(Row(name, scores([_starts(list(find_chapters(records))) for records in analyses])))
        if any(meeting.titles for meeting in meetings):
            aligned = list(map(_with_agenda, meetings, analyses))
            placed = {"items": 100 * fmean(is_placed for pair in aligned for is_placed in pair[1])}
            rows.append(Row(f"{name}, with the agenda", scores([pair[0] for pair in aligned]) | placed))
    even = [
        np.linspace(0, end, len(m.starts) + 2)[1:-1].tolist() for m, end in zip(meetings, ends, strict=True)
    ]
    rows.append(Row("equal lengths", scores(even), "rule"))
    truth = scores([meeting.starts for meeting in meetings])
    lengths = [
        length / 60 for m, end in zip(meetings, ends, strict=True) for length in np.diff([0, *m.starts, end])
    ]
    notes = [
        f"A start counts if it is within {TOLERANCE:.0f} s of a true one; the first is left out. The rule is "
        "told how many chapters there are. Longest is in minutes. The agenda is the true titles.",
        f"The labels have {truth['chapters']:.1f} chapters a meeting; the median lasts {median(lengths):.1f} "
        f"minutes and the longest {truth['longest']:.0f}.",
        f"Data: {CREDITS[source]}.",
    ]
    title = f"{request.benchmark} {request.split}: {len(meetings)} meetings"
    return [Table(f"{request.benchmark}-{request.split}", title, COLUMNS, rows, notes)]


def _starts(chapters: Sequence[Chapter]) -> list[float]:
    return [chapter.start - chapters[0].start for chapter in chapters[1:]]


def _with_agenda(meeting: Meeting, records: list[AnalyzedMessage]) -> tuple[list[float], list[bool]]:
    """The starts, and whether each item was placed within the tolerance."""
    chapters = list(find_chapters(records, agenda=meeting.titles))
    placed = {chapter.agenda_item: chapter.start - chapters[0].start for chapter in chapters}
    hits = [
        abs(placed.get(item, np.inf) - start) <= TOLERANCE for item, start in enumerate(meeting.starts, 1)
    ]
    return _starts(chapters), hits
