"""A line of a document that was converted to Markdown, as it was before."""

import re

_PICTURE = re.compile(
    r"!\[[^\[\]]*+\](?:\([^()]*+\)|\[\w++\])(?:\{[^{}]*+\}?)?|^height=\"[\d.]++in\"\}"
    r"|^\[image\d++\]: <data:.*"
)
_FRAME = re.compile(r"^#{1,6} | \{#[^{}]*+\}$|\\$")
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")
_BOLD = re.compile(r"(?<![\w*])(?:\*\*|__)(?![*_])|(?<![*_])(?:\*\*|__)(?![A-Za-z*_])")


def without_markdown(line: str) -> tuple[str, bool]:
    """The text, and whether it opened in bold type. Asterisks that mask a word are left alone."""
    text = _FRAME.sub("", _PICTURE.sub("", line).strip()).strip()
    has_bold = text.startswith(("**", "__")) or text[:120].count("** ") == 1 == text[:120].count("**")
    return _ESCAPE.sub(r"\1", _BOLD.sub("", text) if has_bold else text).strip(), has_bold
