"""Folders, archives, encodings and merging: every file is read or accounted for."""

import bz2
import gzip
import io
import lzma
import os
import sys
import tarfile
import zipfile

import pytest

from unbraid.core.errors import InputError
from unbraid.formats import read

SHED = "speaker,text\nInes,who has the key?\nTomo,I do\n"
POND = "speaker,text\nBo,the pump is off\nWren,since when?\n"


def texts_and_skipped(source, **options):
    reading = read(source, **options)
    return [message.text for message in reading], dict(reading.summary.skipped)


def tar_of(members):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, text in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    return packed.getvalue()


@pytest.mark.parametrize("compress", [bytes, gzip.compress, bz2.compress, lzma.compress])
def test_a_tar_is_read_like_its_folder(save, compress):
    packed = compress(tar_of({"x/shed.csv": SHED, "x/a.png": "PNG", "../pond.csv": POND, "x/.lock": ""}))
    texts, skipped = texts_and_skipped(save(packed))
    assert sorted(texts) == ["I do", "since when?", "the pump is off", "who has the key?"]
    assert skipped == {"hidden files and folders": 1, "media files": 1}


def test_a_cut_tar_is_damaged(save):
    with pytest.raises(InputError, match="damaged or cut short"):
        list(read(save(tar_of({"shed.csv": SHED * 50})[:1000])))


def test_zip_members_of_one_name_are_all_read(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive, pytest.warns(UserWarning, match="Duplicate"):
        for text in (SHED, POND, "text\nthird\n"):
            archive.writestr("chat.csv", text)
    assert len({message.channel for message in read(tmp_path / "a.zip")}) == 3


def test_what_an_archive_may_hold(save_zip, fields):
    assert fields(save_zip({"shed.csv.gz": gzip.compress(SHED.encode())}), "speaker") == ["Ines", "Tomo"]
    with pytest.raises(InputError, match="archive inside an archive"):
        list(read(save_zip({"inner.zip": save_zip({"shed.csv": SHED}).read_bytes()})))


def test_damaged_lzma_data_is_damage(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_LZMA) as archive:
        archive.writestr("a.csv", SHED)
    data = bytearray((tmp_path / "a.zip").read_bytes())
    data[44:60] = b"\xff" * 16
    (tmp_path / "a.zip").write_bytes(data)
    with pytest.raises(InputError, match="damaged"):
        list(read(tmp_path / "a.zip"))


def test_linked_folders_are_read_once_and_hidden_ones_counted(save):
    folder = save(SHED, "chats/shed.csv").parent
    save(SHED, "chats/.old/shed.csv")
    (folder / "more").symlink_to(save(POND, "elsewhere/pond.csv").parent)
    (folder / "loop").symlink_to(folder.parent)
    (folder / "gone").symlink_to("nowhere")
    texts, skipped = texts_and_skipped(folder)
    assert len(texts) == 4
    assert sorted(skipped.values()) == [1, 1, 1]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have only Unicode names")
def test_a_latin_1_file_name_is_readable(save, fields):
    save(SHED, "chats/shed.csv")
    assert set(fields(save(POND, os.fsdecode(b"chats/caf\xe9.csv")).parent, "channel")) == {"café", "shed"}


def test_an_export_does_not_hide_the_chat_beside_it(save, fields):
    save('{"id": "1", "conversation_id": "1", "text": "corpus"}', "all/corpus/utterances.jsonl")
    for name in ("one", "two"):
        save([{"id": f"C{name.upper()}", "name": "general"}], f"all/{name}/channels.json")
        save(
            [{"type": "message", "ts": "1710000000.000100", "text": name}],
            f"all/{name}/general/2024-03-09.json",
        )
    assert sorted(fields(save("text\nbeside\n", "all/one/notes.csv").parent.parent, "text channel")) == [
        ("beside", "notes"),
        ("corpus", "corpus"),
        ("one", "general"),
        ("two", "general (CTWO)"),
    ]


@pytest.mark.parametrize("name", ["all.jsonl", "all.csv"])
def test_an_earlier_output_in_the_folder_is_no_input(save, command, fields, name):
    folder = save(SHED, "chats/shed.csv").parent
    assert command("convert", folder, "-o", folder / name)[0] == 0
    save("speaker,text\nInes,alone\n", "chats/shed.csv")
    status, _, errors = command("convert", folder, "-o", folder / name)
    assert status == 0 and "unbraid wrote" in errors
    assert fields(folder / name, "text") == ["alone"]
    (folder / "shed.csv").unlink()
    assert fields(folder, "text") == ["alone"]
    assert "also an input" in command("convert", folder, "-o", folder / name)[2]


def test_no_file_of_an_input_folder_is_overwritten(save, command):
    shed, pond = save(SHED, "chats/shed.csv"), save(POND, "elsewhere/pond.csv")
    (shed.parent / "more").symlink_to(pond.parent)
    for output in (shed, pond):
        assert "also an input" in command("convert", shed.parent, "-o", output)[2]
    assert (shed.read_text(), pond.read_text()) == (SHED, POND)
    assert "is a file, not a folder" in command("convert", shed, "-o", pond / "out.jsonl")[2]


@pytest.mark.parametrize("text", ["café", "it’s £5 – “ok”", "Søren"])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16-le", "utf-32"])
def test_a_letter_far_into_a_file(fields, text, encoding):
    assert fields(("text\n" + f"{'plain ' * 4000}\n" * 3 + text).encode(encoding), "text")[-1] == text


@pytest.mark.parametrize("place", [0, 1, 2])
@pytest.mark.parametrize("stray", [b"\xff", b"\xe9", b"\xf0\x9f"])
def test_a_stray_byte_spoils_nothing_else(fields, caplog, place, stray):
    texts = ["café", "привет"]
    lines = [text.encode() for text in texts]
    lines.insert(place, b"a" + stray + b"b")
    texts.insert(place, "a\ufffdb")
    assert fields(b"\n".join([b"text", *lines]), "text") == texts
    assert "some bytes are not utf-8" in caplog.text


def test_pasted_mojibake_leaves_a_file_windows_1252(fields):
    texts = ["café", "itâ€™s", "Søren", "£5", "it’s"]
    assert fields("\n".join(["text", *texts]).encode("cp1252"), "text") == texts


def test_another_encoding_can_be_named(save, command, fields):
    path = save("speaker,text\n森川,こんにちは\n".encode("cp932"), "chats/a.csv")
    assert "--encoding" in command("convert", path)[2]
    assert "こんにちは" in command("convert", path, "--encoding", "cp932")[1]
    assert fields(path.parent, "speaker", encoding="cp932") == ["森川"]
    with pytest.raises(InputError, match="--encoding 'zip'"):
        read(path, encoding="zip")


def android(*lines):
    return "".join(f"19/03/2024, {line}\n" for line in lines)


@pytest.mark.parametrize("shared", [1, 4])
def test_chats_that_open_alike_stay_apart(save, fields, shared):
    opening = [f"09:0{n} - Desk: notice {n}" for n in range(shared)]
    save(android(*opening, "10:00 - Ines: one", "10:05 - Ines: two"), "chats/a.txt")
    folder = save(android(*opening, "10:01 - Bo: three", "10:02 - Bo: four"), "chats/b.txt").parent
    assert fields(folder, "channel") == ["a"] * (shared + 2) + ["b"] * (shared + 2)


def test_namesakes_that_run_at_the_same_time_stay_apart(save, fields):
    name = "WhatsApp Chat with Family.txt"
    save(android("09:00 - Ines: one", "18:00 - Ines: two"), f"chats/hers/{name}")
    save(android("19:00 - Ines: later"), f"chats/hers again/{name}")
    folder = save(android("10:00 - Bo: three", "17:00 - Bo: four"), f"chats/his/{name}").parent.parent
    assert dict(fields(folder, "speaker channel")) == {"Ines": "Family", "Bo": "Family (his)"}


@pytest.mark.parametrize("row", ["2024-05-01T10:00,Bo,yes", "2024-03-09T10:00,Bo,no"])
def test_one_id_for_two_people_is_an_error(save, row):
    header = "channel,id,time,speaker,text\nops,1,"
    with pytest.raises(InputError, match="duplicate id"):
        list(read([save(header + "2024-03-09T10:00,Ines,yes", "a"), save(header + row, "b")]))
