from collections import Counter

import pytest
from invented_archives import dated_chat, index

import unbraid

MESSAGES = dated_chat(900, channels=2)


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    path = tmp_path_factory.mktemp("browsing") / "chat.db"
    index(MESSAGES[300:], path)
    index(MESSAGES[:300], path)
    with unbraid.Archive(path) as opened:
        yield opened


@pytest.mark.parametrize(
    ("filters", "wanted"),
    [
        ({}, lambda thread: True),
        ({"channel": "#ROOM1"}, lambda thread: thread.channel == "room1"),
        ({"person": "User3"}, lambda thread: any(m.speaker == "user3" for m in thread.messages)),
        ({"min_size": 4}, lambda thread: len(thread.messages) >= 4),
        (
            {"since": "2025-01-02", "until": "2025-01-02"},
            lambda thread: (
                thread.messages[0].time < "2025-01-03" and thread.messages[-1].time >= "2025-01-02"
            ),
        ),
    ],
)
def test_threads_are_filtered_sorted_and_paged(archive, filters, wanted):
    threads = sorted(
        filter(wanted, unbraid.load(archive).threads), key=lambda t: t.messages[-1].time, reverse=True
    )
    pages = archive.threads(**filters, limit=5) + archive.threads(**filters, limit=999, offset=5)
    assert [(t.id, t.title, t.size) for t in pages] == [(t.id, t.title, len(t.messages)) for t in threads]
    assert archive.count_threads(**filters) == len(threads)
    assert archive.threads(**filters, sort="size")[0].size == max(len(t.messages) for t in threads)


def test_a_thread_and_its_surroundings_can_be_read(archive):
    analysis = unbraid.load(archive)
    thread = max(analysis.threads, key=lambda thread: len(thread.topics))
    channel, last = thread.channel, thread.messages[-1]
    assert archive.thread(channel, last.id).id == thread.id
    assert archive.messages(channel, thread.id, offset=1, limit=999) == thread.messages[1:]
    assert [(t.id, t.title) for t in archive.topics(channel, thread.id)] == [
        (t.id, t.title) for t in thread.topics
    ]
    stream = [record for record in analysis if record.channel == channel]
    assert archive.offset(channel, stream[9].id) == 9
    assert archive.around(channel, stream[9].id, before=2, after=1) == stream[7:11]
    assert archive.messages(channel, offset=7, limit=4) == stream[7:11]


def test_counts_agree_with_the_messages(archive):
    assert archive.activity() == sorted(Counter(m.time[:10] for m in MESSAGES).items())
    assert dict(archive.people()) == Counter(m.speaker for m in MESSAGES)
    status = archive.status()
    assert (status.messages, status.threads) == (900, len(unbraid.load(archive).threads))
    assert status.requests["open"] == archive.count_requests() == len(archive.requests(limit=999))


def test_the_stored_requests_are_those_of_the_records(archive):
    found = unbraid.find_questions(unbraid.load(archive), model="lite")
    assert found
    assert archive.requests(None, limit=999) == sorted(
        found, key=lambda each: each.message.time, reverse=True
    )
    theirs = {each.message.id for each in found if each.message.speaker == "user1"}
    assert {each.message.id for each in archive.requests(None, person="user1", limit=999)} == theirs


def test_a_selection_from_an_archive_is_that_from_its_export(archive):
    for options in (
        {"since": "12h"},
        {"since": "2025-01-03", "channels": ["room0"]},
        {"until": "2025-01-01"},
    ):
        chosen = {message.id for message in unbraid.read(MESSAGES, **options)}
        assert {record.id for record in unbraid.stream(unbraid.read(archive, **options))} == chosen
