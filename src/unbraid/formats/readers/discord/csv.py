"""Discord, as DiscordChatExporter writes it in CSV: no message ids and no replies."""

from collections.abc import Iterator

from unbraid.core.message import Message
from unbraid.formats.context import Context
from unbraid.formats.dates.calendars import Calendar, date_within
from unbraid.formats.inputs.source import Source
from unbraid.formats.parsing.records import plain_name
from unbraid.formats.parsing.spool import in_time_order
from unbraid.formats.parsing.table import Header, find_header, read_rows
from unbraid.formats.readers.discord.markup import channel_name, file_labels, kind_from_text, readable

_COLUMNS = {"author", "date", "content", "attachments"}


def recognises(source: Source) -> bool:
    return "attachments" in source.head[:4000].lower() and _header(source) is not None


def read(source: Source, context: Context) -> Iterator[Message]:
    found = _header(source)
    if found is None:
        raise source.error("there is no header with Author, Date, Content and Attachments. Try --format csv.")
    header = Header(found.line, found.delimiter, [plain_name(name) for name in found.names])
    source.title = channel_name(source.path, context)
    calendar = Calendar(
        source, context, lambda: filter(None, (date_within(row["date"]) for row in read_rows(source, header)))
    )
    names: dict[str, str] = {}

    def message(row: dict[str, str]) -> Message:
        speaker, speaker_id = row["author"].strip(), row.get("authorid", "").strip()
        names[speaker_id] = speaker
        text, media = readable(row["content"], names), file_labels(row["attachments"].split(","))
        return Message(
            text or media,
            speaker=speaker or None,
            time=calendar.iso(row["date"]),
            kind=kind_from_text(text, media),
            speaker_id=speaker_id or None,
        )

    return in_time_order(source.each(message, read_rows(source, header, context)))


def _header(source: Source) -> Header | None:
    def is_discords(names: list[str]) -> bool:
        return _COLUMNS <= set(map(plain_name, names)) <= _COLUMNS | {"authorid", "reactions", ""}

    return find_header(source, is_discords)
