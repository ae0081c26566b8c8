from collections import defaultdict

import pytest
from invented_chat import chat

from unbraid.core.window import AHEAD, BEHIND
from unbraid.engine import cutting
from unbraid.engine.cutting import LONGEST_CORE, SHORTEST_CORE, Cutter


def cut(messages, whole=False):
    return list(Cutter(lambda _: whole).cut(messages))


@pytest.mark.parametrize("channels", [1, 3, 400])
@pytest.mark.parametrize("patience", [500, 20_000])
def test_each_message_is_in_one_core_amid_its_own_channel(channels, patience, monkeypatch):
    monkeypatch.setattr(cutting, "PATIENCE", patience)
    messages = chat(3000, channels=channels)
    expected, cores = defaultdict(list), defaultdict(list)
    for message in messages:
        expected[message.channel].append(message)
    for stretch in cut(messages):
        channel = stretch.core[0].channel
        assert stretch.core == [messages[position] for position in stretch.positions]
        first = len(cores[channel]) - stretch.start
        assert stretch.start == min(BEHIND, len(cores[channel]))
        assert stretch.messages == expected[channel][first : first + len(stretch.messages)]
        cores[channel] += stretch.core
    assert cores == expected


def test_cores_are_bounded_and_have_their_look_ahead():
    *full, _ = cut(chat(5000))
    assert all(SHORTEST_CORE <= len(stretch.core) <= LONGEST_CORE for stretch in full)
    assert all(len(each.messages) - each.start - len(each.core) == AHEAD for each in full)


@pytest.mark.parametrize("skipped", [1, 100, 777])
def test_an_export_that_starts_later_falls_into_step(skipped):
    messages = chat(6000)
    early, late = ([each.messages for each in cut(part)] for part in (messages, messages[skipped:]))
    assert early[-8:] == late[-8:]


@pytest.mark.parametrize("channels", [2, 30, 2000])
def test_nothing_waits_or_is_kept_beyond_the_limits(channels, monkeypatch):
    monkeypatch.setattr(cutting, "PATIENCE", 300)
    monkeypatch.setattr(cutting, "IDLE_CONTEXT", 200)
    cutter, waiting = Cutter(lambda _: False), set()
    for position, message in enumerate(chat(3000, channels=channels)):
        waiting.add(position)
        for stretch in cutter.add(message):
            waiting -= set(stretch.positions)
        assert position - min(waiting, default=position) <= 300
    assert sum(len(channel.messages) for channel in cutter._idle.values()) <= 200


def test_a_finished_channel_is_cut_as_if_it_were_alone(monkeypatch):
    monkeypatch.setattr(cutting, "PATIENCE", 1000)
    first = chat(700)
    later = [message for message in chat(3000, channels=2) if message.channel == "room1"]
    stretches = cut(first + later)
    assert stretches[-1].core[0].channel == "room1"
    assert [each for each in stretches if each.core[0].channel == "room0"] == cut(first)


def test_a_whole_dialogue_is_not_cut_while_it_goes_on(monkeypatch):
    monkeypatch.setattr(cutting, "PATIENCE", 300)
    assert [len(stretch.core) for stretch in cut(chat(1000), whole=True)] == [1000]
