import json
import random
from dataclasses import replace

import pytest

import unbraid
from unbraid.cli.main import main
from unbraid.core.errors import InputError
from unbraid.core.message import Message
from unbraid.outputs.records import as_dict
from unbraid.training.adapting.corrections import read_corrections
from unbraid.training.adapting.labels import Label, label_channels

CHAT = [
    Message("is it down?", id="a", speaker="ann"),
    Message("lunch?", id="b", speaker="bo", thread_root="b"),
    Message("yes", id="c", speaker="cy", reply_to="a"),
    Message("at one", id="d", speaker="ann", thread_root="b"),
    Message("good", id="e", speaker="bo", thread_root="b"),
    Message("what?", id="f", speaker="cy", reply_to="gone"),
]


def corrections(tmp_path, content):
    (path := tmp_path / "links.txt").write_text(content, encoding="utf-8")
    return read_corrections(path)


def test_only_recorded_links_are_labels_and_the_model_does_not_see_them():
    (channel,) = label_channels(CHAT, [])
    assert channel.labels == [
        Label(2, (0,), True, is_reply=True),
        Label(3, (1,), True),
        Label(4, (1, 3), True),
    ]
    assert not any(message.reply_to or message.thread_root for message in channel.messages)


@pytest.mark.parametrize(
    "content",
    [
        "id,parent\nb,\nc,b\n",
        "\ufeffChecked links\r\nID;Text;Parent\r\nb;x;\r\n\r\nc;y;b\r\n",
        '{"id": "b", "parent": null}\n{"id": "c", "parent": "b", "channel": ""}\n',
    ],
)
def test_a_correction_overrides_the_platform_and_may_start_a_thread(tmp_path, content):
    (channel,) = label_channels(CHAT, corrections(tmp_path, content))
    assert channel.labels[:2] == [Label(1, (1,), False), Label(2, (1,), False)]


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("id,parent\nz,a\n", "line 2: the input has no message with the id 'z'"),
        ("id,parent\nb,a\nc,e\n", "line 3: the parent 'e' is not an earlier message"),
        ("a,b\n", "no header names `id` and `parent`"),
        ('{"id": "b"}\n', "line 1: the record lacks"),
        ("id,parent\n", "there are no links"),
    ],
)
def test_a_bad_correction_is_located(tmp_path, content, complaint):
    with pytest.raises(InputError, match=complaint):
        label_channels(CHAT, corrections(tmp_path, content))


def odd_community(size):
    """Here "yes" answers the last "btw", and people follow up on their own messages without a link."""
    rng, messages = random.Random(0), []
    while len(messages) < size:
        announcer, *others, reader = rng.sample(["ann", "bo", "cy", "dee", "eve", "fay"], 4)
        notice = str(len(messages))
        lines = [(announcer, "btw sorry", None)]
        lines += [(other, "anyone know how?", None) for other in others[: rng.randint(1, 2)]]
        lines += [(reader, "yes", notice), (reader, "and also that too", None)]
        for speaker, text, parent in lines:
            messages.append(Message(text, id=str(len(messages)), speaker=speaker, reply_to=parent))
    return messages


def adapt(tmp_path, capsys, messages, *options):
    export = tmp_path / "export.jsonl"
    export.write_text("".join(json.dumps(as_dict(message)) + "\n" for message in messages))
    with pytest.raises(SystemExit) as ending:
        main(["adapt", str(export), "-o", str(tmp_path / "mine"), "--model", "lite", *options])
    return ending.value.code, "".join(capsys.readouterr())


def test_adapting_learns_the_habit_but_not_the_bias(tmp_path, capsys):
    messages = odd_community(600)
    status, printed = adapt(tmp_path, capsys, messages)
    assert status == 0
    assert "Adapting helped" in printed

    def shares(model):
        hidden = [replace(message, reply_to=None) for message in messages]
        pairs = list(zip(messages, unbraid.analyze(hidden, model=model).messages, strict=True))
        replies = [record.parent == message.reply_to for message, record in pairs if message.reply_to]
        own = [
            record.parent == str(int(record.id) - 1) for _, record in pairs if record.text.startswith("and")
        ]
        return sum(replies) / len(replies), sum(own) / len(own)

    (replies_before, own_before), (replies_after, own_after) = shares("lite"), shares(tmp_path / "mine")
    assert replies_after > replies_before + 0.3
    assert own_after > own_before - 0.05 > 0.5


def test_too_little_data_is_said_plainly(tmp_path, capsys):
    status, printed = adapt(tmp_path, capsys, odd_community(50))
    assert status == 1
    assert "Too little data" in printed
    assert not (tmp_path / "mine").exists()
