"""Other languages' function words in English, so that one linker learns from chat in all of them.

Stored models depend on the glosses of the languages listed here, as they do on `words.py`.
"""

from functools import lru_cache

from unbraid.text.languages import japanese, russian

LANGUAGES = (russian, japanese)
"""Each has `SCRIPT`, a pattern that its text matches, and `gloss`."""


@lru_cache(maxsize=4096)
def gloss(text: str) -> str:
    if text.isascii():
        return text
    return next((language.gloss(text) for language in LANGUAGES if language.SCRIPT.search(text)), text)
