"""Pasted code and logs, of which a title quotes only the line that says what went wrong."""

import re

from unbraid.text.languages.english_titles import FAILURE, NAMED_ERROR

_FENCED = re.compile(r"```(.*?)(?:```|\Z)", re.DOTALL)
_FOLDERS = re.compile(r"""(?<![^\s'"(])[^\s'"(]{0,200}[/\\][^\s/\\]{1,80}[/\\]""")
_LANGUAGE = re.compile(r"\A\w{1,12}\n")
_SHORT = 60
"""Characters. A fence around less, on one line, is a word of its sentence."""


def without_pastes(text: str) -> str:
    def spared(block: re.Match[str]) -> str:
        return block[1] if len(block[1]) < _SHORT and "\n" not in block[1].strip() else "\n"

    return _FENCED.sub(spared, text)


def first_pasted_line(text: str) -> str:
    block = _FENCED.search(text)
    lines = _LANGUAGE.sub("", block[1]).strip().splitlines() if block else []
    return lines[0] if lines else ""


def error_line(text: str) -> str:
    """From the error's name to the end of its first sentence, with files in place of their paths."""
    found = NAMED_ERROR.search(text) or FAILURE.search(text)
    return " ".join(_FOLDERS.sub("", found[0]).partition(". ")[0].replace("`", "").split()) if found else ""
