from dataclasses import replace
from pathlib import Path

import pytest

import unbraid
from unbraid import Message
from unbraid.core.relations import RELATIONS
from unbraid.core.window import Window
from unbraid.corpora import irc
from unbraid.metrics.predicting import predict_links
from unbraid.metrics.threads import score_threads
from unbraid.models.card import render_card
from unbraid.models.heads.model import Heads
from unbraid.models.loading import SHIPPED, load_model, open_folder

EXAMPLE = Path(__file__).parents[2] / "examples" / "help-channel.log"
TRACE = "Traceback (most recent call last):\n" + '  File "a.py", line 1, in f\n    f()\n' * 3000
AWKWARD = {
    "one message": [Message("hello")],
    "one speaker": [Message(f"note {n}", speaker="ann", time="10:00") for n in range(12)],
    "no speakers or times": [Message(f"is it number {n}?") for n in range(12)],
    "empty": [Message("", speaker=name) for name in "abababab"],
    "emoji": [Message("🎉" * n, speaker=f"p{n % 3}") for n in range(1, 9)],
    "a stack trace": [Message(text, speaker=text[:2]) for text in ["why?", TRACE, "recursion"] * 3],
    "other languages": [Message(text, speaker=text[0]) for text in ["你好吗？", "مرحبا", "İyi, ya sen?"] * 3],
    "only system lines": [Message("someone joined", kind="system") for _ in range(8)],
}


@pytest.fixture(params=SHIPPED)
def model(request):
    if request.param != "lite":
        request.getfixturevalue("needs_encoder")
    return request.param


def test_the_example_comes_apart_into_its_five_conversations(model):
    threads = [t for t in unbraid.analyze(EXAMPLE, model=model).threads if t.messages[0].kind != "system"]
    assert [(thread.messages[0].speaker, len(thread.messages)) for thread in threads] == [
        ("marisol", 12),
        ("tk421", 10),
        ("fenwick", 7),
        ("quillon", 1),
        ("pavo", 7),
    ]
    assert all(len(thread.topics) == 1 for thread in threads)
    assert threads[2].messages[1].relation == "question-answer_pair"


def test_a_change_of_subject_is_found_and_detail_moves_the_count(model):
    threads = [t.messages for t in unbraid.analyze(EXAMPLE, model="lite").threads if len(t.messages) > 6]
    talk = [
        {"text": m.text.split(": ", 1)[-1], "speaker": f"p{n % 2}"} for t in threads for n, m in enumerate(t)
    ]

    def topics(detail):
        return unbraid.analyze(talk, model=model, single_thread=True, topic_detail=detail).threads[0].topics

    openings = [topic.messages[0].text.split()[0] for topic in topics(1)]
    assert "ssh" in openings
    if model not in ("lite", "multilingual"):
        # The first thread holds a stray question, "the installer...", whose boundary is a near tie.
        assert [word for word in openings if word != "the"] == ["hi,", "how", "is", "ssh"]
    assert len(topics(0.001)) < len(topics(1)) < len(topics(1000))


@pytest.mark.parametrize("single_thread", [False, True])
@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_chat_gets_a_valid_structure(model, name, single_thread):
    seen = {}
    for record in unbraid.analyze(AWKWARD[name], model=model, single_thread=single_thread).messages:
        seen[record.id] = record
        assert 0 <= record.confidence <= 1
        assert seen[record.topic].thread == record.thread
        if record.parent is None:
            assert (record.thread, record.relation) == (record.id, None)
        else:
            assert record.parent != record.id
            assert seen[record.parent].thread == record.thread
            assert record.relation in RELATIONS
    assert len(seen) == len(AWKWARD[name])


def test_a_flood_of_system_lines_changes_no_link():
    spoken = [message for message in unbraid.read(EXAMPLE) if message.kind != "system"]
    joins = [
        Message("someone joined", id=f"join{n}", channel=spoken[0].channel, kind="system") for n in range(80)
    ]
    flooded = unbraid.analyze(spoken[:3] + joins + spoken[3:], model="lite").messages
    plain = unbraid.analyze(spoken, model="lite").messages
    assert [r.parent for r in flooded if r.kind != "system"] == [r.parent for r in plain]


def test_a_native_link_draws_the_follow_up_after_it():
    lines = ["ann:is the build red?", "bo:is the wiki down?", "cy:yes", "cy:since noon"]
    chat = [
        Message(line.split(":")[1], id=str(n), speaker=line.split(":")[0]) for n, line in enumerate(lines)
    ]
    for question in "01":
        chat[2] = replace(chat[2], reply_to=question)
        assert unbraid.analyze(chat, model="lite").messages[3].thread == question


@pytest.mark.parametrize("name", SHIPPED)
def test_the_card_is_that_of_the_manifest_and_credits_only_free_corpora(name):
    folder = open_folder(name)
    assert (folder.path / "README.md").read_text(encoding="utf-8") == render_card(folder.manifest)
    assert not {"stac", "dialseg711", "slack", "friendsqa"} & set(folder.manifest.training_data)


def test_the_code_still_gives_the_weights_their_recorded_score(corpora):
    logs = irc.load(corpora, "dev")
    score = score_threads(logs, predict_links(load_model("lite"), logs))["link_f1"]
    assert score == pytest.approx(open_folder("lite").manifest.scores["Ubuntu IRC link F1"], abs=0.2)


@pytest.mark.parametrize("has_reply", [False, True])
def test_only_chat_with_no_recorded_reply_takes_the_second_temperature(has_reply):
    messages = list(unbraid.read(EXAMPLE))
    messages[-1] = replace(messages[-1], reply_to=messages[-2].id if has_reply else None)
    head = load_model("lite").heads["threads"]

    def sureness(unlinked_temperature):
        settings = head.settings | {"unlinked_temperature": unlinked_temperature}
        model = Heads("", {"threads": replace(head, settings=settings)}, None)
        return model.link(Window.whole(messages)).max(axis=1).mean()

    assert sureness(2) == sureness(1) if has_reply else sureness(2) < sureness(1) - 0.05
