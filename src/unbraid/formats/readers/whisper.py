"""Speech recognised by Whisper, WhisperX, whisper.cpp or Transformers' Whisper pipeline, as JSON."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from unbraid.core.errors import InputError
from unbraid.core.message import Message
from unbraid.formats.context import Context
from unbraid.formats.inputs.source import Source
from unbraid.formats.parsing.cues import spoken, turns_of
from unbraid.formats.parsing.documents import listed
from unbraid.formats.parsing.json_stream import first_record, head_keys

_LISTS = ("segments", "transcription", "speakers", "chunks")
_OWN_KEYS = {"avg_logprob", "no_speech_prob", "seek", "words"}
_HAS_SPEAKERS = re.compile(r'"speakers"\s*:\s*\[\s*\{\s*"speaker"')
_MOST_REPEATS = 2


class _Segment(NamedTuple):
    speaker: str | None
    start: float
    end: float
    text: str


def recognises(source: Source) -> bool:
    first, keys = first_record(source), head_keys(source)
    if first.keys() >= {"start", "end", "text"}:
        return bool(_OWN_KEYS & first.keys()) or str(first.get("speaker")).startswith("SPEAKER_")
    if not source.head.lstrip().startswith("{"):
        return False
    is_cut_off = bool(first) and list(first.items())[-1] in (("text", None), ("words", None))
    if not (is_cut_off or (first.keys() & _LISTS and "text" in keys)):
        return False
    # The whole text comes first, and may alone be longer than the head.
    with suppress(InputError, LookupError, TypeError, ValueError, AttributeError):
        return bool(_segment(next(listed(source, *_lists_in(source)), None)))
    return False


def read(source: Source, context: Context) -> Iterator[Message]:
    records = listed(source, *_lists_in(source))
    segments = source.each(_segment, records)
    return turns_of((spoken(*segment) for segment in _without_loops(segments, context)), context)


def _lists_in(source: Source) -> list[str]:
    """Where there are `speakers`, `chunks` has the same words again without them."""
    return (
        ["speakers"] if _HAS_SPEAKERS.search(source.head) else [name for name in _LISTS if name != "speakers"]
    )


def _segment(record: Any) -> _Segment:
    if "offsets" in record:
        start, end = record["offsets"]["from"] / 1000, record["offsets"]["to"] / 1000
    else:
        start, end = record["timestamp"] if "timestamp" in record else (record["start"], record["end"])
    voices = (each.get("speaker") for each in (record, *(record.get("words") or ())))
    speaker = next((str(voice) for voice in voices if voice is not None), None)
    start, end = float(start), float(end or start)
    if not (0 <= start < 10**6 and 0 <= end < 10**6):
        raise ValueError("these are not seconds into a recording")
    return _Segment(speaker, start, end, record["text"].strip())


def _without_loops(segments: Iterable[_Segment], context: Context) -> Iterator[_Segment]:
    """Over silence, Whisper says its last sentence again and again."""
    previous, repeats = None, 0
    for segment in segments:
        repeats = repeats + 1 if (segment.speaker, segment.text) == previous else 0
        previous = segment.speaker, segment.text
        if repeats < _MOST_REPEATS:
            yield segment
        else:
            context.skip("segments that repeat the two before")
