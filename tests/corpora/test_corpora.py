import json

import pytest
from invented_corpora import PARSED, write, write_irc

from unbraid.core.errors import InputError
from unbraid.core.message import Message
from unbraid.core.relations import RELATIONS
from unbraid.corpora import corpus_module, load_corpus
from unbraid.corpora.labelled import Arc, TangledLog
from unbraid.corpora.mentions import without_mentions
from unbraid.metrics.parents import addressed_replies, replies_to_others


@pytest.mark.parametrize("folder", ["irc/dev", "dev", "data/dev"])
def test_irc_is_found_as_people_have_it(tmp_path, folder):
    write_irc(tmp_path / folder, "monday")
    [log] = load_corpus("irc", tmp_path, "dev")
    assert (log.name, len(log.messages)) == ("monday", 8)
    assert log.threads == {2: 0, 3: 1, 4: 0, 5: 2, 6: 2, 7: 2}
    assert addressed_replies(log) == {2: [0], 4: [0], 5: [1], 6: [5]}
    assert replies_to_others(log) == {2: [0], 4: [0], 5: [1], 6: [5]}
    assert replies_to_others(without_mentions(log)) == replies_to_others(log)


def test_gitter_threads_are_merged_by_time(data):
    [log] = load_corpus("gitter", data, "dev")
    assert [message.speaker for message in log.messages] == ["ada", "cy", "bo", "dee"]
    assert log.messages[0].text == "the build fails:\nerror on line 3"
    assert list(log.threads.values()) == [0, 1, 0, 1]


def test_slack_dev_is_the_first_third(data):
    [dev], [test] = (load_corpus("slack", data, split) for split in ("dev", "test"))
    assert len(dev.messages) == 3
    assert [message.text for message in dev.messages + test.messages] == [f"line {n}" for n in range(9)]


def test_relations_are_renamed_and_impossible_arcs_dropped(tmp_path):
    stray = [{"x": 1, "y": 1, "type": "Comment"}, {"x": 1, "y": 9, "type": "Comment"}]
    record = PARSED | {"relations": PARSED["relations"][:1] + stray}
    write(tmp_path / "MRC(withDiscourse)/train.json", {"data": {"dialogues": [record]}})
    [dialogue] = load_corpus("molweni", tmp_path, "train")
    assert dialogue.arcs == [Arc(0, 1, "question-answer_pair")]
    assert all(message.single_thread and message.id for message in dialogue.messages)


def test_a_meeting_loses_its_markup_and_opens_a_topic_at_each_span(tmp_path):
    meeting = {
        "meeting_transcripts": [{"speaker": "Chair", "content": "So {disfmarker} next {gap}"}] * 8,
        "topic_list": [
            {"relevant_text_span": [["0", "3"], ["6", "7"]]},
            {"relevant_text_span": [["2", "4"]]},
        ],
    }
    for file in ("Academic/val.jsonl", "Committee/jsonl/val.jsonl", "Product/val/one.json"):
        write(tmp_path / "data" / file, json.dumps(meeting))
    meetings = load_corpus("qmsum", tmp_path, "test")
    assert [(each.messages[0].text, each.boundaries) for each in meetings] == [("So next", [2, 6])] * 3


@pytest.mark.parametrize(
    ("corpus", "split", "file", "content", "complaint"),
    [
        ("irc", "dev", "irc/dev/monday.annotation.txt", "0 2 -\nwhat\n", "annotation.txt, line 2"),
        ("irc", "dev", "irc/dev/monday.annotation.txt", "0 99 -\n", "does not fit the 8 lines"),
        ("irc", "valid", "unused", "", "no split 'valid'. Choose one of: train, dev"),
        ("msdc", "test", "unused", "", "msdc is not in"),
        (
            "stac",
            "test",
            "stac/test.json",
            '[{"id": "game"}]',
            "test.json is not as published .it lacks 'edus'",
        ),
        ("stac", "test", "stac/test.json", "[{", "test.json is not as published"),
        ("slack", "dev", "slack/training.annot", "one\ntwo\nthree\n", "annot, line 1"),
        ("gitter", "dev", "gitter/docker.txt", "", "empty"),
    ],
)
def test_a_damaged_corpus_is_named(data, corpus, split, file, content, complaint):
    write(data / file, content)
    with pytest.raises(InputError, match=complaint):
        load_corpus(corpus, data, split)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ada: try this", "try this"),
        ("ask @ada or [bo]_, please", "ask or please"),
        ("thanks ada", "thanks"),
        ("adapt /home/ada/notes", "adapt /home/ada/notes"),
        ("help: I can help, I think", "I can help, I think"),
        ("ask @help", "ask"),
        ("wine, is wine slow?", "is wine slow?"),
    ],
)
def test_mentions_are_deleted(text, expected):
    others = [Message("does wine run it?", speaker=name) for name in ("ada", "[bo]_", "help", "wine")]
    log = TangledLog("log", [*others, Message(text, speaker="cy")], {})
    assert without_mentions(log).messages == [*others, Message(expected, speaker="cy")]


@pytest.mark.parametrize(
    ("corpus", "sizes"),
    [
        ("stac", {"train": 936, "dev": 150, "test": 111}),
        ("msdc", {"train": 277, "dev": 30, "test": 100}),
        ("qmsum", {"dev": 26, "test": 35}),
    ],
)
def test_real_splits_have_their_sizes_and_share_no_dialogue(corpora, corpus, sizes):
    splits = {split: load_corpus(corpus, corpora, split) for split in sizes}
    assert {split: len(dialogues) for split, dialogues in splits.items()} == sizes
    texts = [
        {tuple(m.text for m in d.messages) for d in split if len(d.messages) > 3} for split in splits.values()
    ]
    assert len(set().union(*texts)) == sum(map(len, texts))
    assert {arc.relation for split in splits.values() for d in split for arc in d.arcs} <= set(RELATIONS)


def test_model_links_are_withheld_from_a_log_that_is_not_the_published_one(data, caplog):
    [log] = load_corpus("slack-links", data, "dev")
    assert not log.parents
    assert "slack-dev is not as published" in caplog.text


@pytest.mark.parametrize("corpus", ["gitter-links", "slack-links"])
def test_model_links_stay_within_the_threads_that_people_labelled(corpora, corpus):
    for log in [log for split in corpus_module(corpus).SPLITS for log in load_corpus(corpus, corpora, split)]:
        assert len(log.parents) == len(log.messages)
        assert all(0 <= to <= at and log.threads[to] == log.threads[at] for at, [to] in log.parents.items())


def test_invented_chats_link_backwards_and_each_is_in_one_split(tmp_path):
    splits = [load_corpus("invented", tmp_path, split) for split in ("train", "dev", "test")]
    assert [len(logs) for logs in splits[1:]] == [6, 6]
    logs = [log for logs in splits for log in logs]
    assert len({log.name for log in logs}) == len(logs)
    for log in logs:
        assert all(0 <= parent <= at for at, [parent] in log.parents.items())
        assert [m.time for m in log.messages] == sorted(m.time for m in log.messages)


def test_a_stac_game_holds_each_of_its_dialogues_once(tmp_path):
    other = {"edus": [{"speaker": "bo", "text": "ore?"}, {"speaker": "cy", "text": "brb"}], "relations": []}
    write(tmp_path / "stac/test.json", [{"id": "game", **dialogue} for dialogue in (PARSED, PARSED, other)])
    [log] = load_corpus("stac-games", tmp_path, "test")
    assert log.parents == {0: [0], 1: [0], 2: [0], 3: [2], 4: [4], 5: [5]}
