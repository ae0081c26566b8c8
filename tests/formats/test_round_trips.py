"""Invented conversations, written in each format and read back."""

import random
import re
from dataclasses import asdict
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from invented_exports import EXPORTS, Said, write_lines

from unbraid.core.errors import InputError
from unbraid.formats import read

PEOPLE = ["Ines Varga", "Tomo", "Bo O'Neil", "Zoë Ng"]
PIECES = [
    "port",
    "8081?",
    "a,b",
    'say "no"',
    "x;y",
    "<b>",
    "&amp;",
    "é",
    "日本語",
    "👩\u200d🔧",
    "\\n",
    "{",
    "a\u2028b",
    "5:01",
]
each_export = pytest.mark.parametrize("name", EXPORTS)


def conversation(chance, length, multiline):
    time, chat = datetime(2024, 3, 13, 9, tzinfo=UTC), []
    for number in range(1, length + 1):
        time += timedelta(seconds=chance.choice([0, 1, 45, 600]))
        lines = [" ".join(["so", *chance.choices(PIECES, k=chance.randint(1, 5))]) for _ in range(3)]
        text = "\n".join(lines[: chance.randint(1, 3) if multiline else 1])
        speaker = chance.choice([name for name in PEOPLE if not chat or name != chat[-1].speaker])
        chat.append(Said(number, speaker, time, text, chance.choice([None, *range(1, number)])))
    return chat


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("round-trips")


def sample(name, length=12):
    return conversation(random.Random(1), length, "lines" in EXPORTS[name].keeps)


@each_export
@settings(max_examples=15)
@given(chance=st.randoms(use_true_random=True), length=st.integers(5, 25))
def test_what_was_written_is_read_back(folder, name, chance, length):
    export = EXPORTS[name]
    chat = conversation(chance, length, "lines" in export.keeps)
    reading = read(export.save(folder / "chat", chat))
    messages = list(reading)
    assert list(reading.summary.formats) == [export.format]
    assert not reading.summary.skipped
    assert len({(message.channel, message.id) for message in messages}) == length
    for message, said in zip(messages, chat, strict=True):
        spoken = export.format in ("webvtt", "srt")
        assert message.text == (" ".join(said.text.split()) if spoken else said.text)
        assert message.speaker == (said.speaker if "names" in export.keeps else said.nick)
        assert message.kind == "message"
        if "dates" in export.keeps:
            assert message.time.startswith(f"{said.time:%Y-%m-%dT%H:%M}")
        if "replies" in export.keeps:
            assert message.reply_to == (said.parent and str(said.parent))


@each_export
def test_a_longer_export_keeps_the_ids(tmp_path, name):
    chat = sample(name, 30)
    short = [message.id for message in read(EXPORTS[name].save(tmp_path / "x", chat[:19]))]
    assert short == [message.id for message in read(EXPORTS[name].save(tmp_path / "y", chat))][:19]


@each_export
@pytest.mark.parametrize("order", [1, -1])
def test_overlapping_exports_merge_into_the_whole(tmp_path, name, order):
    export, chat = EXPORTS[name], sample(name, 39)
    parts = [export.save(tmp_path / "a", chat[:29]), export.save(tmp_path / "b", chat[9:])][::order]
    merged, whole = list(read(parts)), list(read(export.save(tmp_path / "whole", chat)))
    if export.format == "roles":
        assert set(merged) == set(whole) and len(merged) == len(whole)
    else:
        assert [(m.id, m.text) for m in merged] == [(m.id, m.text) for m in whole]
        assert len({message.channel for message in merged}) == 1


@each_export
def test_converted_messages_read_back_the_same(tmp_path, name):
    messages = list(read(EXPORTS[name].save(tmp_path / "chat", sample(name))))
    with (tmp_path / "converted").open("w", encoding="utf-8") as file:
        write_lines(file, map(asdict, messages))
    assert list(read(tmp_path / "converted")) == messages


@each_export
@pytest.mark.parametrize(
    ("encoding", "line_end"),
    [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-16-be", "\n"), ("utf-8", "\r")],
)
def test_encoding_and_line_ends_make_no_difference(tmp_path, name, encoding, line_end):
    clean = EXPORTS[name].save(tmp_path / "clean", sample(name))
    (tmp_path / "saved").write_bytes(re.sub(r"\r?\n", line_end, clean.read_bytes().decode()).encode(encoding))
    assert list(read(tmp_path / "saved")) == list(read(clean))


DEBRIS = [
    b"",
    b"\n",
    b'"',
    b"\xff",
    b"\x00",
    b"[",
    b"}",
    b"null",
    b"99",
    b":",
    b"<div>",
    b"-",
    b"\t",
    b"\\ud83d",
    b"{}",
]


@each_export
def test_damaged_files_give_messages_or_a_clear_error(tmp_path, name):
    chance = random.Random(name)
    clean = EXPORTS[name].save(tmp_path / "clean", sample(name, 6)).read_bytes()
    values = [found.span() for found in re.finditer(rb'(?<=": )(?:"[^"]*"|\d+)', clean)]
    for _ in range(100):
        data = bytearray(clean)
        if values and chance.random() < 0.5:
            data[slice(*chance.choice(values))] = chance.choice(
                [b"null", b"7", b"[1]", b'{"a": 1}', b"true", b"1e99"]
            )
        else:
            for start in chance.choices(range(len(data)), k=chance.randint(1, 4)):
                data[start : start + chance.choice([0, 1, 8, len(data)])] = chance.choice(DEBRIS)
        (tmp_path / "damaged").write_bytes(data)
        try:
            messages = list(read(tmp_path / "damaged", format=chance.choice([None, EXPORTS[name].format])))
        except InputError as error:
            assert str(error).startswith(str(tmp_path / "damaged"))
            continue
        assert messages
        for message in messages:
            assert message.id and message.channel
            values_read = [value for value in asdict(message).values() if value is not None][:-1]
            assert "".join(values_read).encode()
            if message.time:
                datetime.fromisoformat(
                    message.time if message.time[4] == "-" else f"2000-01-01T{message.time}"
                )
