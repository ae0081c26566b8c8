"""The page as one piece of HTML, with a chat embedded in it or with none."""

import base64
import hashlib
import json
import re
from collections.abc import Iterator
from importlib.resources import files
from typing import Any

from jinja2 import Environment

from unbraid.core.relations import PLAIN_NAMES
from unbraid.outputs.report.modules import join_modules
from unbraid.text.languages.english import FUNCTION_WORDS

_STYLES = ("base", "frame", "views", "reader", "small")
# Without "<" nothing can end the script element. The others would upset a terminal or an encoder.
_ESCAPED = re.compile("[<\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def render_page(name: str, chat: dict[str, Any] | None) -> Iterator[str]:
    """With no chat, the page asks the server that sent it; with one, it may contact nothing.

    What people wrote travels only as JSON, and the page only ever inserts it as text.
    """
    unsearched = sorted(FUNCTION_WORDS) if chat is None else []
    settings = {"name": name, "relations": PLAIN_NAMES, "unsearched": unsearched, "chat": chat}
    written = json.dumps(settings, ensure_ascii=False, separators=(",", ":"))
    script = join_modules("scripts/main.js", _asset)
    style = "\n".join(_asset(f"styles/{each}.css") for each in _STYLES)
    policy = (
        f"default-src 'none'; script-src '{_digest(script)}'; style-src '{_digest(style)}'; img-src data:; "
        "base-uri 'none'; form-action 'none'" + ("; connect-src 'self'" if chat is None else "")
    )
    page = Environment(autoescape=True, keep_trailing_newline=True).from_string(_asset("page.html"))
    return page.generate(
        settings=_ESCAPED.sub(lambda match: f"\\u{ord(match[0]):04x}", written),
        script=script,
        style=style,
        policy=policy,
    )


def _asset(path: str) -> str:
    return files("unbraid.outputs.report").joinpath("assets", *path.split("/")).read_text(encoding="utf-8")


def _digest(source: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
