"""The invisible marks of writing direction that exports put around dates and names."""

import re

MARKS = "\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069\u061c\ufeff"
_MARK = re.compile(f"[{MARKS}]")


def without_marks(text: str) -> str:
    # No mark counts as printable, and asking is quicker than searching.
    return text if text.isascii() or text.isprintable() else _MARK.sub("", text)
