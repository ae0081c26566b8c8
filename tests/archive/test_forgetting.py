from dataclasses import replace

import pytest
from invented_archives import Apart, dated_chat, index, said, stored

import unbraid


def test_a_person_leaves_no_trace_and_does_not_come_back(path):
    secret = {"speaker": "Zelphine", "text": "my xylocarp is broken, can anyone help?"}
    messages = [replace(m, **secret) if m.speaker == "user2" else m for m in dated_chat(700, channels=2)]
    others = [m.id for m in sorted(messages, key=lambda m: m.channel) if m.speaker != "Zelphine"]
    index(messages[:600], path)
    with unbraid.Archive(path) as archive:
        assert archive.search("xylocarp")
        assert archive.forget(person="zelphine") == sum(m.speaker == "Zelphine" for m in messages[:600])
        assert archive.search("xylocarp") == []
        records = stored(path)
        held = {(record.channel, record.id) for record in records}
        assert all((r.channel, r.thread) in held for r in records)
        assert all((r.channel, r.parent) in held for r in records if r.parent and r.source == "inferred")
        assert sum(thread.size for thread in archive.threads(limit=1000)) == len(records)
        assert sum(count for _, count in archive.activity()) == archive.status().messages == len(records)
        assert index(messages, path).left_out == len(messages) - len(others)
        assert [record.id for record in stored(path)] == others
        content = b"".join(file.read_bytes() for file in path.parent.iterdir()).lower()
    assert b"xylocarp" not in content
    assert b"zelphin" not in content


def test_a_thread_stays_whole_without_the_person_who_began_it(path):
    unbraid.index(said("ann: one", "bob: two", "ann: three", "cy: four"), path, model="previous")
    unbraid.Archive(path).forget(person="ann")
    assert [(r.id, r.parent, r.thread) for r in stored(path)] == [("1.1", None, "1.1"), ("1.3", "1.1", "1.1")]


def test_notices_about_a_person_go_too(path, tmp_path):
    log = tmp_path / "#radio.log"
    log.write_text(
        "=== ann [~ann@host.example] has joined #radio\n[10:00] <ann> hi\n[10:01] <bob> annual fees\n"
    )
    unbraid.index(log, path, model=Apart())
    assert unbraid.Archive(path).forget(person="ann") == unbraid.index(log, path, model=Apart()).left_out == 2
    assert [record.text for record in stored(path)] == ["annual fees"]


def test_an_id_tells_namesakes_apart_and_outlasts_a_new_name(path):
    messages = [replace(m, speaker_id=f"u{n}") for n, m in enumerate(said("sam: one", "sam: two"))]
    unbraid.index(messages, path, model=Apart())
    archive = unbraid.Archive(path)
    with pytest.raises(unbraid.UnbraidError, match="u0, u1"):
        archive.forget(person="sam")
    archive.forget(person="u0")
    unbraid.index([replace(messages[0], speaker="samuel"), messages[1]], path, model=Apart())
    assert [record.text for record in stored(path)] == ["two"]


def test_a_channel_goes_and_stays_away(path):
    messages = said("ann: the rota") + said("bob: quokka", channel="#Private")
    unbraid.index(messages, path, model=Apart())
    with unbraid.Archive(path) as archive:
        assert archive.forget(channel="private") == 1
        unbraid.index(messages, path, model=Apart())
        assert [channel.name for channel in archive.status().channels] == ["radio"]
        with pytest.raises(unbraid.UnbraidError, match="Nobody called"):
            archive.forget(person="bob")
    assert b"quokka" not in path.read_bytes()


def test_pseudonyms_last_across_imports_and_no_name_is_stored(path):
    first = said("Zelphine Quill: hello", "Bartholomew: hi Zelphine")
    unbraid.index(first, path, model=Apart(), pseudonymise=True)
    unbraid.index(said("Cornelius: ask Quill or @bartholomew", day=2), path, model=Apart())
    assert unbraid.index(first, path, model=Apart()).known == 2
    assert [f"{r.speaker}: {r.text}" for r in stored(path)] == [
        "Person1: hello",
        "Person2: hi Person1",
        "Person3: ask Person1 or @Person2",
    ]
    assert not any(name in path.read_bytes().lower() for name in (b"zelphin", b"quill", b"bartholomew"))
    assert unbraid.Archive(path).forget(person="Zelphine Quill") == 1
    assert unbraid.index(first, path, model=Apart()).left_out == 1


def test_an_archive_with_real_names_is_not_half_pseudonymised(path):
    unbraid.index(said("ann: hello"), path, model=Apart())
    with pytest.raises(unbraid.UnbraidError, match="already holds real names"):
        unbraid.index(said("ann: hello"), path, model=Apart(), pseudonymise=True)
