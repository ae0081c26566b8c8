"""The readable text of a Slack message."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

_ANGLED = re.compile(r"<([^<>|]+)(?:\|([^<>]*))?>")
_ACCESS_TOKEN = re.compile(r"[?&](?:amp;)?(?:t|token)=xox[\w%-]+")
_MARKUP_OF = {
    "user": "<@{user_id}>",
    "channel": "<#{channel_id}>",
    "broadcast": "<!{range}>",
    "emoji": ":{name}:",
}


def readable(text: str, name_of: Callable[[str], str | None]) -> str:
    """Resolve mentions and links. `name_of` gives the name for the id of a person, bot or channel."""

    def resolve(found: re.Match[str]) -> str:
        target, label = found.groups()
        sign, id = target[0], target[1:]
        if sign in "@#":
            return sign + (name_of(id) or label or id)
        if sign == "!":
            return (label or "") if id.startswith("date^") else "@" + (label or id.split("^")[-1]).lstrip("@")
        if ":" not in target:
            return found[0]
        if target.startswith(("mailto:", "tel:")):
            return label or target.partition(":")[2]
        return target if not label or label in target else f"{label} ({target})"

    if "<" in text:
        text = _ANGLED.sub(resolve, text)
    if "xox" in text:
        text = _ACCESS_TOKEN.sub("", text)
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def written_text(record: Mapping[str, Any]) -> str:
    """What was said, still in markup. Apps and shared messages leave `text` empty."""
    text = record.get("text") or "\n".join(filter(None, map(_block_text, record.get("blocks") or ())))
    attachments = [each for each in record.get("attachments") or () if not text or each.get("is_share")]
    return "\n".join(filter(None, [text, *_attachment_lines(attachments)]))


def file_names(record: Mapping[str, Any]) -> str:
    files = record.get("files") or ([record["file"]] if record.get("file") else ())
    return " ".join(f"[file: {file.get('name') or file.get('title') or 'removed'}]" for file in files)


def _attachment_lines(attachments: Any) -> Iterator[str]:
    for attachment in attachments:
        lines = [attachment.get(key) for key in ("pretext", "title", "text")]
        lines += [f"{field.get('title')}: {field.get('value')}" for field in attachment.get("fields") or ()]
        lines += map(_block_text, attachment.get("blocks") or ())
        text = "\n".join(filter(None, lines)) or attachment.get("fallback")
        if text:
            yield "> " + text.replace("\n", "\n> ") if attachment.get("is_share") else text


def _block_text(block: Any) -> str:
    if not isinstance(block, dict):
        return block or ""
    type = block.get("type")
    if type in _MARKUP_OF:
        return _MARKUP_OF[type].format_map(block)
    if type == "link":
        return f"<{block['url']}|{block.get('text') or ''}>"
    parts = [block.get("text"), *(block.get("fields") or ()), *(block.get("elements") or ())]
    inline = type in ("rich_text_section", "rich_text_quote", "rich_text_preformatted")
    return ("" if inline else "\n").join(filter(None, map(_block_text, parts)))
