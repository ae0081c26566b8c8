import json
from dataclasses import replace

import numpy as np
import pytest
import torch

from unbraid.core.errors import InputError
from unbraid.core.message import Message
from unbraid.corpora.labelled import TangledLog
from unbraid.models.rules import RULES
from unbraid.research.papers.encoders import load_pretrained
from unbraid.research.papers.structural import buckets
from unbraid.research.papers.structural.applications import reading_corpora, selection_corpora
from unbraid.research.papers.structural.applications.base import ApplicationSettings, Outcome
from unbraid.research.papers.structural.applications.comparison import compare, gain_interval
from unbraid.research.papers.structural.applications.metrics import score_answer, score_ranking
from unbraid.research.papers.structural.applications.reading import (
    LONGEST_ANSWER,
    NO_ANSWER,
    Reader,
    best_span,
)
from unbraid.research.papers.structural.applications.selection import Selector, same_thread
from unbraid.training.fitting.run import Run

TINY = ApplicationSettings(tokens=48, message_tokens=8, dropout=0.0)
TURNS = [("ann", "how do i mount a disk"), ("cat", "my wifi is down"), ("bob", "use the tool")]
DSTC7 = {
    "example-id": 7,
    "messages-so-far": [{"speaker": speaker, "utterance": text} for speaker, text in TURNS],
    "options-for-next": [
        {"candidate-id": text[0], "utterance": text} for text in ("who", "thanks", "reboot")
    ],
    "options-for-correct-answers": [{"candidate-id": "t", "utterance": "thanks"}],
}
MOLWENI = {
    "edus": [{"speaker": speaker, "text": text} for speaker, text in TURNS],
    "qas": [
        {"id": "a", "question": "what is down ?", "answers": [{"text": "my wifi", "answer_start": 32}]},
        {"id": "b", "question": "who is dan ?", "answers": [], "is_impossible": True},
    ],
}
FRIENDSQA = {
    "utterances:": [{"speakers": ["dan", speaker], "utterance": text} for speaker, text in TURNS],
    "qas": [
        {
            "id": text,
            "question": question,
            "answers": [
                {"answer_text": text, "utterance_id": 2, "inner_start": start, "is_speaker": start < 0}
            ],
        }
        for question, text, start in [("use what ?", "the tool", 1), ("who ?", "bob", -1)]
    ],
}


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content))


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    data = tmp_path_factory.mktemp("applications")
    for split, short in [("train", "trn"), ("dev", "dev")]:
        write(data / f"dstc7/ubuntu_{split}_subtask_1.json", [DSTC7])
        write(data / f"molweni/MRC/{split}.json", {"data": {"dialogues": [MOLWENI]}})
        write(
            data / f"friendsqa/friendsqa_{short}.json", {"data": [{"title": "s", "paragraphs": [FRIENDSQA]}]}
        )
    return data


@pytest.mark.parametrize("task", ["dstc7", "molweni", "friendsqa"])
def test_each_application_overfits_with_and_without_threads(task, data, tiny_bert, tmp_path):
    settings = {"encoder": tiny_bert, "tokens": "48", "message_tokens": "8", "dropout": "0", "batch": "2"}
    settings |= {"epochs": "40", "learning_rate": "0.01", "dev_scorings": "1"}
    table = compare(Run(task, data, tmp_path / "out", overrides=settings), RULES["previous"](), "dev")

    assert [next(iter(row.scores.values())) for row in table.rows if row.kind == "model"] == [100, 100]
    lines = (tmp_path / f"out/{task}.dev.with-threads.jsonl").read_text().splitlines()
    expected = {"dstc7": ["thanks"], "molweni": ["my wifi", ""], "friendsqa": ["the tool", "bob"]}
    assert [json.loads(line)["prediction"] for line in lines] == expected[task]


def test_the_selector_heeds_threads_and_ignores_its_batch(data, tiny_bert, monkeypatch):
    selector, (item,) = (
        Selector(load_pretrained(tiny_bert), TINY).eval(),
        selection_corpora.load_dstc7(data, "dev"),
    )
    short = replace(item, messages=item.messages[:1])
    cases = [(item, [0, 1, 2]), (item, [0, 1, 0]), (short, [0])]
    excerpts = [
        selector._excerpts(*selector.prepare(case, np.array(parents)), ["who"])[0] for case, parents in cases
    ]
    together = selector(excerpts)
    assert not torch.isclose(together[0], together[1])
    torch.testing.assert_close(together, torch.cat([selector([excerpt]) for excerpt in excerpts]))
    monkeypatch.setattr(buckets, "_CPU_BUCKET_VALUES", 1)
    torch.testing.assert_close(together.flip(0), selector(excerpts[::-1]))


def test_threads_are_the_components_of_the_links():
    assert same_thread(np.array([0, 1, 0, 2])).astype(int).tolist()[3] == [1, 0, 1, 1]


def test_a_predicted_reply_changes_the_logits_of_its_two_messages_alone(data, tiny_bert):
    reader, (passage,) = (
        Reader(load_pretrained(tiny_bert), TINY).eval(),
        reading_corpora.load_molweni(data, "dev"),
    )
    alone, linked = (
        reader.prepare(passage, np.array(p))[0].stretches[0].excerpt for p in ([0, 1, 2], [0, 1, 0])
    )
    changed = ~torch.isclose(reader([alone]), reader([linked]))[0].all(dim=-1)
    assert {alone.owners[token] for token in changed.nonzero().flatten()} == {0, 2}


@pytest.mark.parametrize("tokens", range(17, 24))
def test_stretches_cover_a_long_transcript_and_locate_its_answers(tokens, data, tiny_bert):
    reader = Reader(load_pretrained(tiny_bert), replace(TINY, tokens=tokens, message_tokens=4))
    (passage,) = reading_corpora.load_friendsqa(data, "dev")
    for query in reader.prepare(passage, np.arange(3)):
        covered = {offset for stretch in query.stretches for offset in stretch.offsets}
        assert covered == set(reader.tokenizer.encode_whole(passage.transcript).offsets)
        spans = [(stretch.excerpt.pair.ids, stretch.span_of(query.question)) for stretch in query.stretches]
        found = {tuple(ids[span[0] : span[1] + 1]) for ids, span in spans if span != NO_ANSWER}
        assert found == {tuple(*reader.tokenizer.encode([query.question.answers[0].text]))}


def test_the_best_span_is_that_of_brute_force():
    for seed in range(5):
        logits = torch.randn(70, 2, generator=torch.Generator().manual_seed(seed))
        starts, ends = logits.T.tolist()
        spans = [(i, j) for i in range(70) for j in range(i, min(70, i + LONGEST_ANSWER))]
        assert best_span(logits)[1:] == max(spans, key=lambda span: starts[span[0]] + ends[span[1]])


@pytest.mark.parametrize(
    ("predicted", "answers", "em", "f1"),
    [
        ("The Tool.", ["disk", "tool"], 1, 1),
        ("mount my disk", ["my wifi"], 0, 0.4),
        ("", [], 1, 1),
        ("wifi", [], 0, 0),
        ("", ["wifi"], 0, 0),
    ],
)
def test_answers_are_scored_as_in_squad(predicted, answers, em, f1):
    assert score_answer(predicted, answers) == {"em": em, "f1": pytest.approx(f1)}


def test_a_tie_counts_against_the_answer():
    assert score_ranking([0.1, 0.9, 0.5], 1) == {"r_at_1": 1, "mrr": 1}
    assert score_ranking([0.5, 0.9, 0.5, 0.1], 0) == {"r_at_1": 0, "mrr": 1 / 3}


def test_the_interval_of_a_gain_is_paired():
    before = [[Outcome("", "", {"f1": score})] for score in np.linspace(0, 0.9, 20)]
    after = [[Outcome("", "", {"f1": outcome.scores["f1"] + 0.1})] for (outcome,) in before]
    assert gain_interval(before, after, "f1") == pytest.approx((10, 10))


@pytest.mark.parametrize(
    "text", ["\ufeff" + json.dumps([DSTC7] * 2, indent=1), f"{json.dumps(DSTC7)}\r\n" * 2]
)
def test_dstc7_is_read_as_a_list_or_a_record_a_line(text, tmp_path):
    (tmp_path / "dev.json").write_text(text, encoding="utf-8")
    _, item = selection_corpora.load_dstc7(tmp_path, "dev")
    assert (item.name, item.options[item.answer]) == ("7", "thanks")
    assert [(message.speaker, message.text) for message in item.messages] == TURNS


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (json.dumps([DSTC7, DSTC7 | {"options-for-correct-answers": []}]), "record 2.*0 correct"),
        (json.dumps([{"example-id": 1}]), "record 1.*options-for-next"),
        (json.dumps([DSTC7])[:-20], "dev.json is not as published"),
    ],
)
def test_a_bad_dstc7_file_is_named(text, problem, tmp_path):
    (tmp_path / "dev.json").write_text(text)
    with pytest.raises(InputError, match=problem):
        selection_corpora.load_dstc7(tmp_path, "dev")


def test_the_irc_task_hides_names_and_draws_wrong_options_from_other_logs():
    def log(topic):
        messages = [Message(f"{topic}?", speaker="annie"), Message("dan has joined", kind="system")]
        messages += [Message(f"annie: {topic} {number}", speaker="bob") for number in range(10)]
        return TangledLog(topic, messages, {}, {position: [0] for position in range(2, 12)} | {0: [0]})

    selections = selection_corpora.selections_from_logs([log("disk"), log("wifi")], options=5)
    assert len(selections) == 2 * selection_corpora.IRC_CONTEXT
    for number, item in enumerate(selections[:8]):
        assert item.options.pop(item.answer) == f"disk {number}"
        assert len({option for option in item.options if option.startswith("wifi")}) == 4
        assert len(item.messages) == number + 1


@pytest.mark.parametrize("load", [reading_corpora.load_molweni, reading_corpora.load_friendsqa])
def test_every_published_dev_answer_is_where_the_loader_says(load, corpora):
    answers = [(p.transcript, a) for p in load(corpora, "dev") for q in p.questions for a in q.answers]
    assert len(answers) > 1000
    assert all(text[answer.start :].lower().startswith(answer.text.lower()) for text, answer in answers)
