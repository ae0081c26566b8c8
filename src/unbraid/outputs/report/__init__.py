"""The report: one HTML file that needs nothing else and contacts nothing."""

import base64
import hashlib
import json
import re
from collections.abc import Iterable
from importlib.resources import files
from typing import TextIO

from jinja2 import Environment

from unbraid.core.message import AnalyzedMessage
from unbraid.outputs.report.content import report_content

_SCRIPTS = ("chat.js", "elements.js", "lazy-list.js", "threads.js", "stream.js", "timeline.js", "page.js")
_STYLES = ("page.css", "views.css")
# Without "<" nothing can end the script element. The others would upset a terminal or an encoder.
_ESCAPED = re.compile("[<\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def write_report(records: Iterable[AnalyzedMessage], file: TextIO) -> None:
    """What people wrote travels only as JSON, and the page only ever inserts it as text."""
    content = json.dumps(report_content(records), ensure_ascii=False, separators=(",", ":"))
    script = '"use strict";\n' + "\n".join(map(_asset, _SCRIPTS))
    style = "\n".join(map(_asset, _STYLES))
    page = Environment(autoescape=True, keep_trailing_newline=True).from_string(_asset("page.html"))
    file.writelines(
        page.generate(
            content=_ESCAPED.sub(lambda match: f"\\u{ord(match[0]):04x}", content),
            script=script,
            style=style,
            script_hash=_digest(script),
            style_hash=_digest(style),
        )
    )


def _asset(name: str) -> str:
    return files(__name__).joinpath("assets", name).read_text(encoding="utf-8")


def _digest(source: str) -> str:
    return base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
