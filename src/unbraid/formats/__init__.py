"""Read chat exports and transcripts. The other names here are what a reader of a new format needs."""

from unbraid.formats.context import Context, ReadOptions, Summary
from unbraid.formats.inputs.source import Source
from unbraid.formats.reading import Reading, read, read_lines
from unbraid.formats.registry import Reader, format_names

__all__ = [
    "Context",
    "ReadOptions",
    "Reader",
    "Reading",
    "Source",
    "Summary",
    "format_names",
    "read",
    "read_lines",
]
