import pytest

from unbraid.core.errors import InputError
from unbraid.formats import read, read_lines

UBUNTU = """\
[12:59] <ines> tomo: did it boot?
[01:00]  * tomo shrugs
=== tomo looks again
=== bo [n=bo@example.org]  has joined #shed
=== tomo is now known as tomo_away
[01:01] <ubottu> See the wiki
[01:01] <tomo_away> ok
[01:01] <tomo_away> ok
"""


def test_ubuntu_log(fields):
    assert fields(UBUNTU, "kind speaker time text")[:6] == [
        ("message", "ines", "12:59", "tomo: did it boot?"),
        ("action", "tomo", "01:00", "shrugs"),
        ("action", "tomo", None, "looks again"),
        ("system", None, None, "bo [n=bo@example.org]  has joined #shed"),
        ("system", None, None, "tomo is now known as tomo_away"),
        ("bot", "ubottu", "01:01", "See the wiki"),
    ]
    assert fields(UBUNTU, "speaker_id")[-1] == "tomo"
    assert len(set(fields(UBUNTU, "id"))) == 8


@pytest.mark.parametrize(
    ("log", "time"),
    [
        ("--- Log opened Sat Mar 09 17:00:00 2024\n17:01 <@ines> hi", "2024-03-09T17:01"),
        ("--- Day changed Sun Mar 10 2024\n00:01 < ines> hi", "2024-03-10T00:01"),
        ("2024-03-09 17:01:30\t+ines\thi", "2024-03-09T17:01:30"),
        (
            "**** BEGIN LOGGING AT Tue Dec 31 23:00:00 2024\n\njanv. 01 00:01:30 <ines>\thi",
            "2025-01-01T00:01:30",
        ),
        ("2024-03-09T17:01:30  <ines> hi", "2024-03-09T17:01:30"),
        ("[2024-03-09 17:01:30] <ines> hi", "2024-03-09T17:01:30"),
        ("[19.03.2024 17:01] <ines> hi", "2024-03-19T17:01"),
        ("[09 Mar 17:01] <ines!i@host> hi", "17:01"),
        ("shed 2024-03-09 [17:01:30] <ines>\t hi ", "2024-03-09T17:01:30"),
        ("[17:01] <\x0304ines\x0f> \x02hi\x1d", "17:01"),
        ("[17:01] <matrixbridge> <ines> hi", "17:01"),
    ],
)
def test_clients(fields, log, time):
    assert fields(log, "speaker time text")[-1] == ("ines", time, "hi")


@pytest.mark.parametrize(
    "line",
    [
        "17:03 -!- tomo [~t@host] has quit [Ping timeout]",
        "[17:03:00] *** Joins: tomo (~t@host)",
        "2024-03-09 17:03:00\t-->\ttomo (~t@host) has joined #shed",
        "Mar 09 17:03:00 *\ttomo (~t@host) has joined",
        "Mar 09 17:03:00 *\ttomo has quit (Ping timeout)",
    ],
)
def test_events(fields, line):
    assert fields(line, "kind speaker") == [("system", None)]


def test_daily_logs_take_their_date_and_channel_from_the_path(save, fields):
    save("[09:00:00] <ines> morning\n", "#shed/2024-03-10.log")
    folder = save("[09:00:00] <ines> morning\n", "#shed/2024-03-09.log").parent
    assert fields(folder, "channel time") == [("#shed", f"2024-03-{day}T09:00:00") for day in ("09", "10")]


def test_encoding_varies_by_line(fields):
    log = "[17:01] <a> café\n".encode() + "[17:02] <b> café\n".encode("cp1252")
    assert fields(log, "text") == ["café", "café"]


def test_an_unknown_line_is_kept_with_a_warning(fields, caplog):
    assert fields(UBUNTU + "garbled\n", "kind text")[-1] == ("system", "garbled")
    assert "line 9" in caplog.text


@pytest.mark.parametrize("log", [UBUNTU, '{"text": "a"}\n{"text": "a"}\n{"text": "b", "id": 4}\n'])
def test_live_lines_give_the_same_messages_without_looking_ahead(save, log):
    lines = log.encode().splitlines(keepends=True)
    waiting = iter(lines)
    for count, (live, stored) in enumerate(zip(read_lines(waiting), read(save(log)), strict=True), 1):
        assert live == stored
        assert waiting.__length_hint__() == len(lines) - count


def test_other_formats_cannot_be_followed():
    with pytest.raises(InputError, match="line by line"):
        list(read_lines([b"speaker,text\n", b"ines,hi\n"]))


def test_corpus_logs_give_one_record_a_line(corpora):
    for folder in ("dev", "channel-two", "new-domains"):
        log = min((corpora / "irc" / folder).glob("*.ascii.txt"))
        assert len(list(read(log))) == log.read_bytes().count(b"\n")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("17:01 <   @tomo> padded", ("message", "tomo")),
        ("[2024-03-09 17:01:30] ⇐ bo quit (~b@host): Ping timeout", ("system", None)),
        ("Mar 09 17:00:01 *\tChannel #ops modes: +nt", ("system", None)),
        ("Mar 09 17:00:01 *\tines sets mode +m on #ops", ("system", None)),
        ("Mar 09 17:00:01 *\tines sets sail", ("action", "ines")),
    ],
)
def test_padded_nicks_and_the_notices_of_clients(fields, line, expected):
    assert fields(line + "\n", "kind speaker") == [expected]


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("17:02 <@ines:@#shed> text", "message"),
        ("17:02  * ines:#shed text", "action"),
        ("17:02  * ines is now known as the boss", "action"),
        ("[17:02:00] -ines- text", "message"),
        ("17:02 -ines(i@host)- text", "bot"),
        ("2024-03-09 17:02:00\t--\tNotice(ines) -> #shed: text", "message"),
        ("2024-03-09 17:02:00\t--\tMsg(ines) -> @#shed: text", "message"),
    ],
)
def test_other_ways_to_speak(fields, line, kind):
    assert fields(f"17:01 <ines> hi\n{line}\n", "kind speaker")[1] == (kind, "ines")


@pytest.mark.parametrize("name", ["{}/#help/2024-03-09.log", "irc.{}.#help.weechatlog", "{}/#help.log"])
def test_one_channel_name_on_two_networks(save, fields, tmp_path, name):
    for network in ("alpha", "beta"):
        save(f"[09:00:00] <{network}> hi\n", "logs/" + name.format(network))
    assert fields(tmp_path / "logs", "channel") == ["#help", "#help (beta)"]
