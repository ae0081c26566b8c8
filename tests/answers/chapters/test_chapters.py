import io
import json
from dataclasses import replace

import pytest
from invented_meeting import ITEMS, captions

import unbraid
from unbraid.answers.chapters.agenda import read_agenda
from unbraid.core.errors import InputError, UnbraidError
from unbraid.core.message import AnalyzedMessage

TEXT, OPENED = captions()


@pytest.fixture(scope="module")
def transcript(tmp_path_factory):
    path = tmp_path_factory.mktemp("meeting") / "allotments.vtt"
    path.write_text(TEXT)
    return path


@pytest.fixture(scope="module")
def records(transcript):
    return unbraid.analyze(transcript, model="lite", tasks="topics").messages


def written(chapters, form):
    file = io.StringIO()
    unbraid.write_chapters(chapters, file, form)
    return file.getvalue()


def test_a_chapter_begins_inside_the_chairs_turn_and_its_topic_at_the_nearest_turn(records):
    chapters = list(unbraid.find_chapters(records))
    assert [chapter.start for chapter in chapters] == pytest.approx(OPENED, abs=4)
    assert [chapter.id for chapter in chapters] == list(dict.fromkeys(record.topic for record in records))
    assert [chapter.messages[0].speaker for chapter in chapters] == ["Orla", "Ines", "Tomo"]
    assert [message for chapter in chapters for message in chapter.messages] == records
    assert [chapter.end for chapter in chapters[:-1]] == [chapter.start for chapter in chapters[1:]]
    assert all(c.title.lower().startswith(item) for c, item in zip(chapters, ITEMS, strict=True))
    assert set(chapters[1].speakers) == {"Orla", "Ines", "Pia"}


def test_the_time_of_day_counts_from_the_first_word_and_no_times_are_estimated(records):
    by_the_clock = [replace(record, time=f"14{record.time[2:]}") for record in records]
    assert next(unbraid.find_chapters(by_the_clock)).start == 0
    untimed = list(unbraid.find_chapters(replace(record, time=None) for record in records))
    assert untimed[1].estimated and untimed[1].start == pytest.approx(OPENED[1] - OPENED[0], abs=4)


def test_an_agenda_names_the_chapters_and_what_was_not_discussed_is_reported(records, caplog):
    agenda = ["Water supply", "Election of a treasurer", "Summer fair", "Compost"]
    chapters = list(unbraid.find_chapters(records, agenda=agenda))
    assert [(c.title, c.agenda_item) for c in chapters] == [(agenda[n - 1], n) for n in (1, 3, 4)]
    assert "Election of a treasurer" in caplog.text


def test_items_may_be_taken_out_of_order(records):
    chapters = unbraid.find_chapters(records, agenda=["Compost delivery", "Water supply", "Summer fair"])
    assert [chapter.agenda_item for chapter in chapters] == [2, 3, 1]


def test_an_agenda_finds_a_start_that_the_topics_missed(records):
    merged = [replace(record, topic=records[0].id) for record in records]
    starts = [chapter.start for chapter in unbraid.find_chapters(merged, agenda=list(ITEMS))]
    assert starts == pytest.approx(OPENED, abs=5)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        "Water\r\n\r\nFair 2026\r\n",
        "# Agenda\nIn the shed, at seven.\n\n1. **Water** (10 min)\n   - [ ] [Fair 2026](https://example.org/a)",
        "Agenda\n19:00 Water\n19:10 - 19:30 Fair 2026 https://example.org",
    ],
)
def test_an_agenda_as_people_write_it(tmp_path, text, encoding):
    (path := tmp_path / "agenda.md").write_bytes(text.encode(encoding))
    assert read_agenda(path) == ["Water", "Fair 2026"]


def test_an_agenda_from_an_older_windows(tmp_path):
    (path := tmp_path / "agenda.txt").write_bytes("• Café\r\n• Fair 2026".encode("cp1252"))
    assert read_agenda(path) == ["Café", "Fair 2026"]


@pytest.mark.parametrize(
    ("content", "complaint"),
    [(b"\n \n", "no items"), (b"PK\xff\x00", "not text"), (b"a\n" * 10**6, "too long")],
    ids=range(3),
)
def test_a_bad_agenda_is_refused(tmp_path, content, complaint):
    (path := tmp_path / "agenda").write_bytes(content)
    with pytest.raises(InputError, match=complaint):
        unbraid.find_chapters([], agenda=path)


def test_every_form_keeps_a_title_as_text(records):
    first, *rest = unbraid.find_chapters(records)
    chapters = [replace(first, title="<b>a|b</b> --> \x1b"), *rest]
    assert written(chapters, "youtube").splitlines()[0] == r"0:00 ‹b›a|b‹/b› --› \x1b"
    assert "1\n00:00:00.000 --> 00:05:58" in (vtt := written(chapters, "vtt")) and "&lt;b&gt;a|b" in vtt
    assert vtt.count("-->") == 3
    assert r"| 0:20 | \<b\>a\|b\</b\>" in written(chapters, "markdown")
    assert "\x1b" not in written(chapters, "text")


def test_a_player_takes_one_meeting(records):
    both = [*records, *(replace(record, channel="other") for record in records)]
    with pytest.raises(UnbraidError, match="--channel"):
        written(unbraid.find_chapters(both), "vtt")


def test_only_a_long_thread_of_a_chat_has_chapters():
    def thread(size):
        time = "2025-03-01T10:{:02}".format
        return [
            AnalyzedMessage("the kiln", id=str(n), thread="0", topic=str(n // 20 * 20), time=time(n))
            for n in range(size)
        ]

    assert not list(unbraid.find_chapters(thread(25)))
    assert [(c.start, c.duration) for c in unbraid.find_chapters(thread(30))] == [(0, 1140), (1200, 540)]


def test_the_command_reads_the_chat_in_and_finds_the_same_chapters(transcript, records, command, tmp_path):
    (chat := tmp_path / "chat.txt").write_text("00:00:05\tBo:\thello\n00:08:00\tPia:\tnext up, the gazebo\n")
    status, output, _ = command(
        "chapters", transcript, chat, "--with-chat", "--model", "lite", "--to", "jsonl"
    )
    rows = list(map(json.loads, output.splitlines()))
    alone = list(unbraid.find_chapters(records))
    assert (status, [(row["start"], row["title"]) for row in rows]) == (
        0,
        [(c.start, c.title) for c in alone],
    )
    assert [len(row["messages"]) - len(c.messages) for row, c in zip(rows, alone, strict=True)] == [1, 1, 0]
