from dataclasses import replace

import pytest
from invented_archives import Apart, dated_chat, index, said, stored, tables

import unbraid
from unbraid.training.adapting.corrections import archived_corrections

ASKED = said(
    "ann: how do I mount the antenna on a chimney?",
    "bob: lunch is here",
    ">cy: great",
    "dee: use a lashing kit",
)


def threads(archive):
    return [[m.id for m in archive.messages("radio", each.id)] for each in archive.threads(sort="oldest")]


@pytest.fixture
def archive(path):
    unbraid.index(ASKED, path, model=Apart())
    with unbraid.Archive(path) as opened:
        yield opened


def test_a_message_takes_its_replies_along_and_the_latest_correction_stands(archive):
    first = archive.relink("radio", "1.1", "1.0")
    assert threads(archive) == [["1.0", "1.1", "1.2"], ["1.3"]]
    assert archive.search("lunch")[0].thread == "1.0"
    second = archive.split("radio", "1.1")
    assert threads(archive) == [["1.0"], ["1.1", "1.2"], ["1.3"]]
    archive.undo(second.number)
    assert archive.corrections() == [first]
    assert threads(archive) == [["1.0", "1.1", "1.2"], ["1.3"]]


def test_undoing_everything_restores_every_table(path):
    index(dated_chat(700), path)
    before = stored(path), tables(path)
    with unbraid.Archive(path) as archive:
        free = [record.id for record in before[0] if not record.reply_to and not record.thread_root]
        made = [archive.split("room0", free[20]), archive.relink("room0", free[500], free[21])]
        assert stored(path) != before[0]
        for correction in made:
            archive.undo(correction.number)
    assert (stored(path), tables(path)) == before


def test_corrections_survive_imports_edits_and_other_models(path):
    messages = [replace(m, id="", reply_to=None, permalink=None) for m in ASKED]
    unbraid.index(messages, path, model=Apart())
    archive = unbraid.Archive(path)
    ids = [record.id for record in stored(path)]
    archive.relink("radio", ids[3], ids[0])
    messages[0] = replace(messages[0], text="how do I mount a dipole on a chimney?")
    unbraid.index([*messages, *said("eve: morning", day=2)], path, model="previous")
    records = stored(path)
    assert records[0].id != ids[0]
    assert (records[3].parent, records[3].source, records[3].confidence) == (records[0].id, "corrected", 1)
    (correction,) = archived_corrections(unbraid.read(path))
    assert (correction.id, correction.parent) == (ids[3], records[0].id)


@pytest.mark.parametrize(("mark", "statuses"), [("solved", ["answered"]), ("no-request", [])])
def test_a_marked_request_stays_marked_until_undone(path, mark, statuses):
    later = said("eve: morning", day=2)
    unbraid.index([ASKED[0], *later], path, model=Apart())
    archive = unbraid.Archive(path)
    correction = archive.mark("radio", "1.0", mark)
    unbraid.index(said("eve: evening", day=3), path, model=Apart())
    assert [request.status for request in archive.requests(None)] == statuses
    assert archive.digest().waiting_count == 0
    archive.undo(correction.number)
    assert [request.message.id for request in archive.requests("open")] == ["1.0"]


@pytest.mark.parametrize(
    ("call", "problem"),
    [
        (lambda archive: archive.split("radio", "1.2"), "never overridden"),
        (lambda archive: archive.relink("radio", "1.1", "1.3"), "only to an earlier"),
        (lambda archive: archive.relink("radio", "1.1", "nothing"), "has no message"),
        (lambda archive: archive.mark("radio", "1.2", "solved"), "not listed as a request"),
        (lambda archive: archive.undo(7), "no correction"),
    ],
)
def test_what_cannot_be_corrected_is_explained(archive, call, problem):
    with pytest.raises(unbraid.UnbraidError, match=problem):
        call(archive)
    assert archive.corrections() == []
