"""Slack: a workspace export, a channel's folder, one day's file, and slackdump's export and dump."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

from unbraid.core.errors import InputError
from unbraid.core.message import Message
from unbraid.formats.context import Context
from unbraid.formats.dates.times import from_epoch
from unbraid.formats.identity import amended
from unbraid.formats.inputs.source import Source
from unbraid.formats.parsing.json_stream import JsonCursor, first_record, head_keys, json_records
from unbraid.formats.parsing.spool import Spool
from unbraid.formats.readers.slack.markup import file_names, readable, written_text

_DAY_FILE = re.compile(r"\d{4}-\d\d-\d\d\.json")
_TS = re.compile(r'"ts"\s*:\s*"\d{9,11}\.\d+"')
_LISTS = ("users.json", "org_users.json", "channels.json", "groups.json", "mpims.json", "dms.json")
_NOT_CHANNELS = {"__avatars", "__uploads"}
_SYSTEM = re.compile(
    r"(?:channel|group|mpdm|huddle|sh_room|app_conversation|reminder|retention)_\w+|(?:un)?pinned_item"
    r"|bot_(?:add|remove|enable|disable)|joiner_notification\w*|ekm_access_denied|tabbed_canvas_updated"
)
_DELETED = "This message was deleted."


def recognises(source: Source) -> bool:
    if not source.files:
        return _holds_messages(source) or _is_archive(source)
    paths = [PurePosixPath(path) for path in source.files]
    if any(map(_is_archive, source.files.values())) or {"users.json", "channels.json"} <= {
        p.name for p in paths
    }:
        return True
    days = [path for path in paths if _DAY_FILE.fullmatch(path.name)]
    likely = (days or [path for path in paths if path.suffix == ".json" and path.name not in _LISTS])[:20]
    return any(_holds_messages(source.files[str(path)]) for path in likely)


def exports(folder: Source) -> Iterator[list[str]]:
    """Each list of channels marks one workspace. Of the files under it, only JSON and uploads are Slack's."""
    roots = {
        file.path.parent
        for file in folder.files.values()
        if file.path.name in _LISTS and not _is_upload(file, folder)
    }
    roots -= {root for root in roots if not roots.isdisjoint(root.parents)}  # An organisation has several.
    groups = defaultdict(list)
    for path, file in folder.files.items():
        root = next((parent for parent in file.path.parents if parent in roots), None)
        is_json = file.path.suffix == ".json"
        if _is_archive(file) or (
            is_json or _is_upload(file, folder) if root else is_json and _is_day_or_dump(file)
        ):
            groups[root].append(path)
    return (
        paths for paths in groups.values() if recognises(folder.holding({p: folder.files[p] for p in paths}))
    )


def _is_day_or_dump(file: Source) -> bool:
    holds_messages = _holds_messages(file) or (_DAY_FILE.fullmatch(file.path.name) and not first_record(file))
    file.forget_head()
    return bool(holds_messages)


def read(source: Source, context: Context) -> Iterator[Message]:
    workspace = _Workspace(source, context)
    channels = _channel_files(source, context) if source.files else {_channel_of(source): [source]}
    if (not channels and any(map(_is_archive, source.files.values()))) or _is_archive(source):
        raise source.error(
            "this is a slackdump archive. Turn it into an export with `slackdump convert -f export`, and "
            "give that."
        )
    spool = Spool()
    for name, files in channels.items():
        channel = workspace.channel(name)
        if source.files and not context.wants(channel):
            context.known_channels.add(channel)
            context.skip("files of other channels", len(files))
            continue
        workspace.unsearched = files
        yield from _channel_messages(channel, files, workspace, spool, context)


def _channel_messages(
    channel: str, files: list[Source], workspace: "_Workspace", spool: Spool, context: Context
) -> Iterator[Message]:
    changes: list[tuple[Source, dict[str, Any]]] = []

    def take(record: dict[str, Any]) -> None:
        if record.get("subtype") in ("message_changed", "message_deleted"):
            changes.append((file, record))
        elif record.get("ts"):
            _add(workspace.message(record, channel), spool, context)
        else:
            context.skip("records that are not messages")

    for file in files:
        with file.expecting("slack"):
            list(file.each(take, _with_replies(_records(file))))
        file.forget_head()
    for file, change in sorted(changes, key=lambda each: str(each[1].get("ts"))):
        list(file.each(lambda change: _apply(change, channel, workspace, spool, context), [change]))
    return spool.drain()


class _Workspace:
    """The names of people and channels, from the export's lists and from the messages themselves."""

    def __init__(self, source: Source, context: Context) -> None:
        self._context = context
        self._names = {"USLACKBOT": "Slackbot"}
        self._bots = {"USLACKBOT"}
        self._bot_names: dict[str, str] = {}
        self._channel_ids: dict[str, str] = {}
        self.unsearched: list[Source] = []
        """The channel's files, until they have been searched for the profiles of guests."""
        host = (context.options.workspace or "").removeprefix("https://").partition(".slack.com")[0]
        self._archives = host and f"https://{host}.slack.com/archives"
        for file in _lists(source):
            with file.expecting("slack"):
                for entry in json_records(file):
                    if file.path.name.endswith("users.json"):
                        self._names[entry["id"]] = _person(entry.get("profile") or {}, entry) or entry["id"]
                        if entry.get("is_bot"):
                            self._bots.add(entry["id"])
                    else:
                        self._note_channel(entry["id"], entry.get("name"))

    def channel(self, found: tuple[str, str]) -> str:
        id, name = found
        name = name or self._names.get(id) or id
        if id:
            self._note_channel(id, name)
        return self._context.channel(name, self._channel_ids.get(name, ""))

    def _note_channel(self, id: str, name: str | None) -> None:
        self._names[id] = name or id
        self._channel_ids[name or id] = id

    def _name_of(self, id: str) -> str | None:
        """Someone missing from the list may have a profile on any of their messages, even a later one."""
        if id not in self._names and not id.startswith("C"):
            files, self.unsearched = self.unsearched, []
            for file in (file.again() for file in files):
                with suppress(InputError), file.expecting("slack"):  # The main pass reports what is broken.
                    for record in _with_replies(_records(file)):
                        if name := _person(record.get("user_profile") or {}, {}):
                            self._names.setdefault(record.get("user") or "", name)
        return self._names.get(id)

    def message(self, record: dict[str, Any], channel: str) -> Message:
        ts, subtype = str(record["ts"]), record.get("subtype") or ""
        if not channel and isinstance(record.get("channel"), str):
            channel = self.channel((record["channel"], ""))
        user = record.get("user") or (record.get("comment") or {}).get("user")
        app = record.get("username") or (record.get("bot_profile") or {}).get("name")
        speaker_id = user or record.get("bot_id")
        if speaker_id and app and not user and self._bot_names.setdefault(speaker_id, app) != app:
            speaker_id += f"/{app}"  # A bridge speaks for many people under one id.
        text, files = readable(written_text(record), self._name_of), file_names(record)
        if subtype == "tombstone":
            kind = "deleted"
        elif _SYSTEM.fullmatch(subtype):
            kind = "system"
        elif (
            subtype == "bot_message"
            or user in self._bots
            or record.get("bot_id")
            or record.get("bot_profile")
        ):
            kind = "bot"
        else:
            kind = "media" if files and not text else "action" if subtype == "me_message" else "message"
        root = record.get("thread_ts")
        return Message(
            text or files,
            id=ts,
            channel=channel,
            speaker=(user and self._name_of(user)) or app or speaker_id,
            time=from_epoch(float(ts)),
            kind=kind,
            thread_root=str(root) if root else None,
            speaker_id=speaker_id,
            permalink=self._permalink(channel, ts, root) if self._archives else None,
        )

    def _permalink(self, channel: str, ts: str, root: str | None) -> str | None:
        id = self._channel_ids.get(channel)
        thread = f"?thread_ts={root}&cid={id}" if root and root != ts else ""
        return id and f"{self._archives}/{id}/p{ts.replace('.', '')}{thread}"


def _person(profile: dict[str, Any], user: dict[str, Any]) -> str | None:
    names = (entry.get(key) for key in ("display_name", "real_name", "name") for entry in (profile, user))
    return next(filter(None, names), None)


def _add(message: Message, spool: Spool, context: Context) -> None:
    key = f"{message.channel} {message.id}"
    seconds, _, fraction = message.id.partition(".")
    if not spool.add(key, (message.channel, int(seconds + fraction.ljust(6, "0")[:6])), message):
        spool.replace(key, message)
        context.skip("repeated messages")


def _apply(
    change: dict[str, Any], channel: str, workspace: _Workspace, spool: Spool, context: Context
) -> None:
    """An edit or a deletion that was logged apart from its message."""
    before = change.get("original") or change.get("previous_message") or {}
    ts = change.get("deleted_ts") or change.get("original_ts") or before.get("ts") or change["ts"]
    record = {"user": change.get("user"), **before, "ts": ts}
    if change["subtype"] == "message_deleted":
        record |= {"subtype": "tombstone", "text": _DELETED, "files": None}
    else:
        record |= change.get("message") or {"text": change.get("text")}
    changed = workspace.message(record, channel)
    key = f"{changed.channel} {changed.id}"
    if target := spool.get(key):
        kind = "deleted" if changed.kind == "deleted" else target.kind
        spool.replace(key, amended(target, text=changed.text, kind=kind))
        context.skip("edits, applied to their messages")
    else:
        _add(changed, spool, context)


def _holds_messages(file: Source) -> bool:
    if not _TS.search(file.head):
        return False
    first = first_record(file)
    is_slacks = first.get("type") == "message" or {"subtype", "client_msg_id", "user_profile"} & first.keys()
    is_day = _DAY_FILE.fullmatch(file.path.name) and "ts" in head_keys(file)
    return bool("messages" in first or is_slacks or is_day)


def _is_archive(file: Source) -> bool:
    return bool(
        re.fullmatch(r"slackdump\.sqlite|(?:[CDG][A-Z0-9]{8,}|channels|workspace)\.json\.gz", file.path.name)
    )


def _lists(source: Source) -> list[Source]:
    """The lists of people and channels: in the export, or beside the part of it that was given."""
    inside = [file for file in source.files.values() if file.path.name in _LISTS]
    if inside:
        return [file for file in inside if not _is_upload(file, source)]
    folders = [source.path.parent] if source.files else [source.path.parent, source.path.parent.parent]
    beside = [Path(folder, name) for folder in folders for name in _LISTS]
    found = [Source.on_disk(str(path), path) for path in beside if path.is_file()]
    return [file for file in found if re.fullmatch(r"[UWCGD][A-Z0-9]+", str(first_record(file).get("id")))]


def _is_upload(file: Source, export: Source) -> bool:
    *folders, name = file.name.removeprefix(export.name).replace("\\", "/").split("/")
    return bool(_NOT_CHANNELS & set(folders)) or ("attachments" in folders and not _DAY_FILE.fullmatch(name))


def _channel_files(export: Source, context: Context) -> dict[tuple[str, str], list[Source]]:
    """Each channel's files, by its id and its name as far as either is known."""
    channels = defaultdict(list)
    for path, file in export.files.items():
        folder = PurePosixPath(path).parent.name or export.path.name.removesuffix(".zip")
        if _is_upload(file, export):
            context.skip("media files")
        elif _DAY_FILE.fullmatch(file.path.name):
            channels["", folder].append(file)
        elif file.path.suffix == ".json" and _holds_messages(file):
            found = _channel_of(file)
            channels[found if any(found) else ("", folder)].append(file)
        elif file.path.name not in _LISTS:
            context.skip("files that hold no Slack messages")
        file.forget_head()
    return channels


def _channel_of(file: Source) -> tuple[str, str]:
    first = first_record(file)
    if "messages" in first:
        return first.get("channel_id") or "", first.get("name") or ""
    in_export = _DAY_FILE.fullmatch(file.path.name) and _lists(file)
    return "", file.path.parent.name if in_export else ""


def _records(file: Source) -> Iterator[dict[str, Any]]:
    if "messages" in first_record(file):
        cursor = JsonCursor(file)
        yield from cursor.records_under("messages")
        cursor.finish()
    else:
        yield from json_records(file)


def _with_replies(records: Iterable[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    for record in records:
        yield record
        for reply in record.get("slackdump_thread_replies") or ():
            yield {"thread_ts": record["ts"], **reply}
