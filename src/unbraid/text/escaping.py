"""Keep what people wrote as text, in a terminal and in a spreadsheet."""

import re

# Control characters but tab and newline, direction overrides, and halves of surrogate pairs.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_FORMULA = re.compile(r"'*(?:\s*[=+\-@＝＋－＠]|[\t\r\n])")
_MARKUP = re.compile(r"[\\`*_\[\]<>&|~$#!]")
_NUMBER = re.compile(r"-\d+(?:\.\d+)?")


def for_terminal(text: str) -> str:
    """Spell out the characters that a terminal would obey. Tabs and newlines stay."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def for_terminal_line(text: str) -> str:
    """The same, on one line."""
    return for_terminal(" ".join(text.split()))


def for_markdown(text: str) -> str:
    """On one line, and with nothing that would make a link, an image, a tag or emphasis."""
    return _MARKUP.sub(r"\\\g<0>", for_terminal_line(text))


def for_spreadsheet(text: str) -> str:
    """Put an apostrophe before a cell that a spreadsheet would run as a formula."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def from_spreadsheet(cell: str) -> str:
    """Undo `for_spreadsheet`."""
    return cell[1:] if cell.startswith("'") and for_spreadsheet(cell[1:]) == cell else cell
