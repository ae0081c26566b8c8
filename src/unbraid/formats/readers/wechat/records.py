"""WeChatMsg's two tables, and WeFlow's JSON."""

import re
from collections.abc import Iterator
from typing import Any

from unbraid.core.message import Message
from unbraid.formats.context import Context
from unbraid.formats.dates.calendars import Calendar
from unbraid.formats.inputs.source import Source
from unbraid.formats.parsing.documents import listed
from unbraid.formats.parsing.json_stream import first_record, head_keys
from unbraid.formats.parsing.quotations import Quotable
from unbraid.formats.parsing.table import Header, header_with, read_rows
from unbraid.formats.readers.wechat.content import described, without_quotation

_SENDER_PREFIX = re.compile(r"^wxid_\w+:\n")


def recognises(source: Source) -> bool:
    if first := first_record(source):
        is_weflows = "weflow" in first or head_keys(source) >= {"createTime", "senderUsername", "isSend"}
        return is_weflows and "messages" in first
    return _header(source) is not None


def read(source: Source, context: Context) -> Iterator[Message]:
    chat, first = _Chat(source, context), first_record(source)
    if header := None if first else _header(source):
        convert = chat.from_database if "StrContent" in header.names else chat.from_table
        return source.each(convert, read_rows(source, header, context))
    session = first.get("session") or {}
    name = session.get("displayName") or session.get("remark") or session.get("nickname") or ""
    chat.channel = context.channel(name, session.get("wxid") or "")
    return source.each(chat.from_weflow, listed(source, "messages"))


def _header(source: Source) -> Header | None:
    names = ("TalkerId", "Remark", "NickName", "Sender")
    older = header_with(source, "Type", "IsSender", "CreateTime", "StrContent", optional=names)
    return older or header_with(source, "类型", "发送人", "时间", "内容")


class _Chat:
    def __init__(self, source: Source, context: Context) -> None:
        self.channel = ""
        self._context, self._file_name = context, source.path.stem
        self._calendar = Calendar(source, context, tuple)
        self._earlier: dict[str, Quotable] = {}

    def from_database(self, row: dict[str, str]) -> Message:
        name = row.get("Remark") or row.get("NickName") or row.get("Sender")
        name = name or ("我" if row["IsSender"] == "1" else "对方")
        # A table of every chat tells them apart only by this number.
        self.channel = self._context.channel_within(row.get("TalkerId") or "", self._file_name)
        content = _SENDER_PREFIX.sub("", row["StrContent"], count=1)
        return self._message(
            str(int(float(row["Type"]))),
            content,
            name,
            row.get("Sender"),
            self._calendar.iso(row["CreateTime"]),
        )

    def from_table(self, row: dict[str, str]) -> Message:
        name = row.get("备注") or row.get("昵称") or row["发送人"]
        return self._message(row["类型"], row["内容"], name, row["发送人"], self._calendar.iso(row["时间"]))

    def from_weflow(self, record: dict[str, Any]) -> Message:
        id = record.get("senderUsername")
        name = record.get("senderDisplayName") or id
        time = self._calendar.iso(record["createTime"])
        return self._message(str(record.get("type") or ""), record.get("content") or "", name, id, time)

    def _message(
        self, type: str, content: str, name: str | None, id: str | None, time: str | None
    ) -> Message:
        content, quoted_name, quoted = without_quotation(content)
        text, kind = described(type, content)
        if self.channel not in self._earlier:
            self._earlier[self.channel] = Quotable()
        earlier, is_notice = self._earlier[self.channel], kind == "system"
        message = Message(
            text,
            channel=self.channel,
            speaker=None if is_notice else name,
            time=time,
            kind=kind,
            reply_to=earlier.parent(quoted, quoted_name),
            speaker_id=None if is_notice else id or None,
        )
        return earlier.add(message)
