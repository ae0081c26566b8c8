"""Find the chats in a folder or archive, and account for every other file in it."""

import re
from collections import defaultdict
from pathlib import PurePath
from posixpath import commonpath, dirname

from unbraid.core.errors import InputError
from unbraid.core.files import is_being_written, is_own_output
from unbraid.formats.context import Context
from unbraid.formats.inputs.archives import unpacked
from unbraid.formats.inputs.claims import Input, generic_format, proven_format, why_unreadable
from unbraid.formats.inputs.media import is_media
from unbraid.formats.inputs.source import Source
from unbraid.formats.registry import format_names, reader_named

_MEDIA_FOLDER = re.compile(r"(?:^|/)(?:files|photos|stickers|images)/")
_ATTACHMENT = re.compile(r"<[^<>:：]{2,25}[:：]\s?([^<>]{1,255})>$|: \u200e?([^:]{1,255}) \([^()]{1,40}\)$")


def inputs_within(folder: Source, context: Context) -> list[Input]:
    for reason, count in folder.left_out.items():
        context.skip(reason, count)
    for file in folder.files.values():
        file.encoding = file.encoding or context.options.encoding
    inputs, rest = _whole_exports(folder, context)
    has_media_folders = any(file.path.name in ("result.json", "export.json") for file in rest.values())
    unknown: dict[Source, str] = {}
    outputs: list[Source] = []
    for path, file in rest.items():
        if "_Files/" in path or (has_media_folders and _MEDIA_FOLDER.search(path)) or is_media(file.path):
            context.skip("media files")
            continue
        try:
            with file.open() as stream:
                is_output = is_own_output(stream)
            if is_output:
                outputs.append(file)
            else:
                inputs += _inputs_of(file, context)
        except InputError as error:
            unknown[file] = str(error)
        file.forget_head()
    if inputs:
        context.skip("files that unbraid wrote (name one to read it)", len(outputs))
    else:
        inputs = _stored_messages(outputs, context)
    if not inputs:
        hint = next(iter(unknown.values()), "").removeprefix(folder.name).lstrip("/\\")
        raise folder.error(f"no chat export was found in it. {hint}".strip())
    attached = _attached(inputs, list(unknown))
    context.skip("media files", len(attached))
    if reasons := [reason for file, reason in unknown.items() if file not in attached]:
        others = f" and {len(reasons) - 1:,} more. The first" if len(reasons) > 1 else ""
        context.warn(f"Skipped a file{others}", reasons[0])
        context.skip("files in no known format", len(reasons))
    return [each for each in inputs if each.source not in attached]


def _whole_exports(folder: Source, context: Context) -> tuple[list[Input], dict[str, Source]]:
    """The exports that take up several files, and the files that are part of none."""
    inputs, rest = [], folder
    for format in [context.options.format] if context.options.format else format_names():
        reader = reader_named(format)
        if not rest.files or not reader.recognises(rest):
            continue
        left = dict(rest.files)
        for paths in reader.exports(rest) if hasattr(reader, "exports") else [rest.files]:
            if files := {path: left.pop(path) for path in paths if path in left}:
                inputs.append(Input.of(_part_of(folder, files), format))
        rest = folder.holding(left)
    return inputs, rest.files


def _part_of(folder: Source, files: dict[str, Source]) -> Source:
    """Named after its own subfolder, unless it is all that there is."""
    within = commonpath([dirname(path) for path in files]) if len(files) < len(folder.files) else ""
    return Source(f"{folder.name}/{within}" if within else folder.name).holding(files)


def _inputs_of(file: Source, context: Context) -> list[Input]:
    file = unpacked(file)
    if file.files:
        return inputs_within(file, context)
    file.encoding = file.encoding or context.options.encoding
    format = proven_format(file, context) or (generic_format(file) if context.options.columns else None)
    if format is None:
        raise file.error(why_unreadable(file))
    return [Input.of(file, format)]


def _stored_messages(outputs: list[Source], context: Context) -> list[Input]:
    """A folder of nothing but unbraid's output was given on purpose."""
    inputs = []
    for file in outputs:
        if "single_thread" not in file.head or (format := proven_format(file, context)) is None:
            context.skip("files that unbraid wrote (name one to read it)")
        elif file.location and is_being_written(file.location):
            raise InputError(f"{file.name} is also an input. Name another file with -o.")
        else:
            inputs.append(Input.of(file, format))
    return inputs


def _attached(inputs: list[Input], unknown: list[Source]) -> set[Source]:
    """WhatsApp puts the files that people sent beside the chat, which names them."""
    beside: dict[PurePath, dict[str, Source]] = defaultdict(dict)
    for file in [each.source for each in inputs] + unknown:
        beside[file.path.parent][file.path.name] = file
    attached: set[Source] = set()
    for chat in (each.source for each in inputs if each.format == "whatsapp"):
        files = beside[chat.path.parent]
        for line in chat.lines() if len(files) > 1 and chat not in attached else ():
            if line.endswith((")", ">")) and (named := _ATTACHMENT.search(line[-320:])):
                attached |= {files.get(named[1] or named[2], chat)} - {chat}
        chat.forget_head()
    return attached
