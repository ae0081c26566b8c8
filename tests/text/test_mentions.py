import pytest

from unbraid.core.message import Message
from unbraid.text.mentions import NOBODY, find_mentions

PEOPLE = ["Ines Varga", "tomo_", "blakdog", "help", "[bo]", "Zoë"]


def read(text):
    messages = [*(Message("hi", speaker=name) for name in PEOPLE), Message(text, speaker="me")]
    mentions = find_mentions(messages)
    addressee = mentions.addressees[-1]
    named = [name for name, is_named in zip(PEOPLE, mentions.named[-1], strict=False) if is_named]
    return None if addressee == NOBODY else PEOPLE[addressee], named, mentions.texts[-1]


@pytest.mark.parametrize(
    ("text", "addressee", "rest"),
    [
        ("tomo_: did it boot?", "tomo_", "did it boot?"),
        ("TOMO, did it boot?", "tomo_", "did it boot?"),
        ("@Ines Varga did it boot?", "Ines Varga", "did it boot?"),
        ("Ines, did it boot?", "Ines Varga", "did it boot?"),
        ("ask @zoë about it", "Zoë", "ask about it"),
        ("blackdog: a slip of the pen", "blakdog", "a slip of the pen"),
        ("bla: cut short", "blakdog", "cut short"),
        ("!grub | [bo]", "[bo]", "!grub |"),
        ("help: you are a person here", "help", "you are a person here"),
    ],
)
def test_ways_of_addressing_someone(text, addressee, rest):
    assert read(text) == (addressee, [addressee], rest)


def test_a_name_in_passing_is_a_mention_but_no_address():
    assert read("do what tomo said and reboot")[:2] == (None, ["tomo_"])


@pytest.mark.parametrize("text", ["can you help with this", "tomorrow is fine", "me: note to self"])
def test_what_is_not_a_mention(text):
    assert read(text) == (None, [], text)


def test_people_are_told_apart_by_id_and_followed_through_a_change_of_nick():
    messages = [
        Message("a", speaker="Sam", speaker_id="1"),
        Message("b", speaker="Sam", speaker_id="2"),
        Message("c", speaker="Kim"),
        Message("d", speaker="kim_away", speaker_id="Kim"),
        Message("e"),
        Message("f"),
    ]
    assert find_mentions(messages).speakers.tolist() == [0, 1, 2, 2, 3, 4]
