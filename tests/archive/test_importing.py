import random
from dataclasses import replace
from itertools import pairwise

import pytest
from invented_archives import by_channel, dated_chat, index, stored, tables
from invented_chat import Scatter, write_chat

import unbraid


def analyzed(source, **options):
    return by_channel(unbraid.stream(source, model=Scatter(), **options))


def texts(path):
    return [record.text for record in stored(path)]


@pytest.mark.parametrize(
    ("seed", "ids", "single"), [(0, True, False), (1, True, False), (2, False, False), (3, True, True)]
)
def test_exports_in_any_order_give_the_analysis_of_everything(path, seed, ids, single):
    rng = random.Random(seed)
    messages = dated_chat(1000, channels=1 + seed % 2, seed=seed, ids=ids)
    cuts = [0, *sorted(rng.sample(range(1000), 3)), 1000]
    exports = [messages[start : stop + rng.choice((0, 1, 60))] for start, stop in pairwise(cuts)]
    rng.shuffle(exports)
    for export in [rng.choice(exports)[::2], *exports] if ids else exports:
        index(export, path, single_thread=single)
    assert stored(path) == analyzed(messages, single_thread=single)
    index(messages, path.with_name("once.db"), single_thread=single)
    assert tables(path) == tables(path.with_name("once.db"))


def test_only_the_windows_that_changed_are_analysed(path):
    messages = dated_chat(2500)
    assert index(messages[:2480], path).analyzed == 2480
    assert index(messages[:2480], path).analyzed == 0
    report = index(messages, path)
    assert (report.added, report.known) == (20, 2480)
    assert 20 <= report.analyzed < 420
    messages[700] = replace(messages[700], text="second thoughts")
    report = index(messages, path)
    assert report.edited == 1
    assert 0 < report.analyzed < 1100
    assert stored(path) == analyzed(messages)


@pytest.mark.parametrize("ids", [True, False])
@pytest.mark.parametrize("later_first", [True, False])
def test_the_later_export_decides_edits_and_deletions(path, ids, later_first):
    older = dated_chat(50, ids=ids, native=0)
    later = dated_chat(60, ids=ids, native=0)
    for at in (0, 20, 49):
        later[at] = replace(later[at], text=f"edited {at}")
    later[30] = replace(later[30], text="", kind="deleted")
    for export in [later, older] if later_first else [older, later, older]:
        index(export, path)
    assert stored(path) == analyzed(later)


def test_an_edit_without_ids_appears_once_when_the_exports_come_together(path, tmp_path):
    later = dated_chat(40, ids=False)
    older = write_chat(tmp_path / "older.jsonl", later[:30])
    later[20] = replace(later[20], text="edited")
    index([write_chat(tmp_path / "later.jsonl", later), older], path)
    assert stored(path) == analyzed(later)


def test_an_edit_is_not_undone_by_an_export_that_ends_at_the_same_time(path):
    before = dated_chat(9)
    after = [*before[:4], replace(before[4], text="edited"), *before[5:]]
    for export in (before, after, before):
        index(export, path)
    assert stored(path) == analyzed(after)


def test_a_message_that_is_merely_absent_stays(path):
    messages = dated_chat(40, ids=False)
    index(messages[:30], path)
    index(messages[:10] + messages[11:], path)
    assert stored(path) == analyzed(messages)


def test_two_messages_of_one_minute_in_exports_that_only_touch_are_not_an_edit(path):
    said = [{"speaker": "ann", "time": "2025-01-01T12:00", "text": text} for text in ("step 1", "step 2")]
    index(said[:1], path)
    index(said[1:], path)
    assert texts(path) == ["step 1", "step 2"]


def test_a_renamed_contact_does_not_double_their_messages(path):
    messages = dated_chat(40, ids=False)
    renamed = [replace(m, speaker="Ann") if m.speaker == "user1" else m for m in messages]
    index(messages[:30], path)
    index(renamed, path)
    assert stored(path) == analyzed(renamed)


def test_logs_without_dates_are_aligned_by_their_lines(path):
    lines = [
        {"speaker": "ab"[n % 2], "text": "yes" if n % 3 == 0 else f"line {n}", "channel": "c"}
        for n in range(40)
    ]
    index(lines[10:25], path)
    index(lines[17:], path)
    index(lines[:16], path)
    assert texts(path) == [line["text"] for line in lines]


def test_a_repeated_line_in_another_undated_log_is_new(path):
    for day in (["hi", "lunch?", "yes", "bye"], ["hi", "dinner?", "yes", "see you"]):
        index([{"speaker": "ann", "text": text, "channel": "c"} for text in day], path)
    assert texts(path) == ["hi", "lunch?", "yes", "bye", "hi", "dinner?", "yes", "see you"]


def test_meetings_without_names_stay_apart_and_are_known_again(path, tmp_path):
    for name in ("monday", "friday", "friday", "monday"):
        turns = [unbraid.Message(f"{name} item {n}", speaker="ann", single_thread=True) for n in range(5)]
        index(write_chat(tmp_path / f"{name}.jsonl", turns), path)
    assert [(c.name, c.messages) for c in unbraid.Archive(path).status().channels] == [
        ("chat", 5),
        ("friday", 5),
    ]


def test_a_renamed_channel_is_known_by_its_permalinks(path):
    messages = [replace(m, permalink=f"https://chat.example/7/{m.id}") for m in dated_chat(30)]
    index(messages[:20], path)
    index([replace(message, channel="lobby") for message in messages], path)
    assert stored(path) == analyzed(messages)


def test_another_chat_with_the_same_ids_is_refused(path):
    index(dated_chat(10), path)
    with pytest.raises(unbraid.InputError, match="different message with the id"):
        index(dated_chat(20, seed=1), path)
    assert stored(path) == analyzed(dated_chat(10))


def test_the_archive_keeps_its_model_until_another_is_named(path):
    messages = dated_chat(60)
    unbraid.index(messages[:30], path, model="previous", tasks="threads")
    unbraid.index(messages, path)
    assert stored(path) == list(unbraid.stream(messages, model="previous", tasks="threads"))
    assert index(messages[:5], path).analyzed == 60
    assert stored(path) == analyzed(messages)
