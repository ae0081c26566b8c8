"""A digest as text, Markdown, HTML or JSON."""

from dataclasses import asdict
from typing import TextIO

from unbraid.answers.digest.content import VERSION, Digest
from unbraid.outputs.digest.outline import outline
from unbraid.outputs.digest.page import as_page
from unbraid.outputs.digest.plain import as_markdown, as_text
from unbraid.outputs.records import json_line

FORMS = ("text", "markdown", "html", "json")


def write_digest(digest: Digest, file: TextIO, form: str) -> None:
    if form == "json":
        file.write(json_line({**asdict(digest), "version": VERSION}))
    elif form == "html":
        file.write(as_page(digest))
    else:
        file.write({"text": as_text, "markdown": as_markdown}[form](outline(digest)))
