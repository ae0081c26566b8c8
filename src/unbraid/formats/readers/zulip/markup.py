"""A Zulip message's words and the message that it quotes, from Markdown or from HTML."""

import re

from unbraid.formats.parsing.markup import readable

_MENTION = re.compile(r"@_?\*\*([^*|\n]{1,100}+)(?:\|\d++)?\*\*|@_?\*([^*\n]{1,100}+)\*")
_STREAM = re.compile(r"#\*\*([^*\n]{1,200}+)\*\*")
_FENCED_QUOTE = re.compile(r"@_\*\*[^\n]{1,600}/near/(\d+)\)[^\n]{0,300}\n(`{3,20}+|~{3,20}+) ?quote\n")
_SAID = re.compile(r"[^\n]{1,600}/near/(\d+)\)[^\n]{0,300}:\n(?:>[^\n]*+(?:\n|$))++")


def from_markdown(content: str) -> tuple[str, str | None]:
    content, parent = content.replace("\r\n", "\n"), None
    if quote := _FENCED_QUOTE.match(content):
        _, fence, rest = content[quote.end() :].partition(f"\n{quote[2]}")
        parent = quote[1]
        content = rest if fence and rest.strip() else content
    content = _MENTION.sub(lambda found: f"@{found[1] or found[2]}", content)
    return _STREAM.sub(r"#\1", content).strip(), parent


def from_html(content: str) -> tuple[str, str | None]:
    text = readable(content)
    quote = _SAID.match(text)
    return (text[quote.end() :].strip() or text, quote[1]) if quote else (text, None)
