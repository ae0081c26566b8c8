"""The chat of a Twitch broadcast, as TwitchDownloader writes it in JSON."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from unbraid.core.message import Message
from unbraid.formats.context import Context
from unbraid.formats.inputs.source import Source
from unbraid.formats.parsing.cues import offset_time
from unbraid.formats.parsing.documents import listed
from unbraid.formats.parsing.json_stream import first_record, head_keys, json_values
from unbraid.formats.readers.twitch.phrases import kind_of

_SPEECH = (None, "", "highlighted-message", "skip-subs-mode-message", "announcement")
_MENTION = re.compile(r"@(\w+)", re.ASCII)


def recognises(source: Source) -> bool:
    first = first_record(source).keys()
    return head_keys(source) >= {"commenter", "content_offset_seconds"} or first >= {"FileInfo", "streamer"}


def read(source: Source, context: Context) -> Iterator[Message]:
    first = first_record(source)
    records = json_values(source) if "commenter" in first else listed(source, "comments")
    video = first["video"] if isinstance(first.get("video"), dict) else {}
    return source.each(_Broadcast(video, context).message, records)


class _Broadcast:
    def __init__(self, video: dict[str, Any], context: Context) -> None:
        self._context = context
        self._title, self._id = str(video.get("title") or ""), str(video.get("id") or "")
        self._names: dict[str, str] = {}
        """Display names by login, where the two differ by more than case."""

    def message(self, record: dict[str, Any]) -> Message:
        commenter, body = record.get("commenter") or {}, record["message"]
        login = commenter.get("name") or ""
        speaker = (commenter.get("display_name") or login).strip()
        if speaker.lower() != login:
            self._names[login] = speaker
        text = body.get("body") or "".join(part["text"] for part in body.get("fragments") or ())
        notice = body.get("user_notice_params") or {}
        kind = kind_of(text, speaker) if notice.get("msg_id", notice.get("msg-id")) in _SPEECH else "system"
        video, offset = self._id or str(record.get("content_id") or ""), int(record["content_offset_seconds"])
        link = f"https://www.twitch.tv/videos/{video}?t={offset // 3600}h{offset // 60 % 60}m{offset % 60}s"
        written = record.get("created_at")
        return Message(
            _MENTION.sub(lambda found: "@" + self._names.get(found[1].lower(), found[1]), text),
            id=str(record.get("_id") or ""),
            channel=self._context.channel(self._title, video),
            speaker=speaker or None,
            time=datetime.fromisoformat(written).isoformat() if written else offset_time(offset),
            kind="action" if kind == "message" and body.get("is_action") else kind,
            speaker_id=str(commenter.get("_id") or "") or None,
            permalink=link if video.isdigit() else None,
        )
