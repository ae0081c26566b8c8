import pytest

import unbraid
from unbraid.formats.identity import fingerprint

SPEAKERS = ["Ann Marie Okafor", "bob_dev", "Will", "José", "田中", "+44 7700 900123"]


def rewritten(text):
    messages = [{"speaker": "zed", "text": text}, *({"speaker": name, "text": "hi"} for name in SPEAKERS)]
    return next(unbraid.pseudonymise(messages)).text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("thanks Ann Marie Okafor!", "thanks Person2!"),
        ("okafor's idea, and ANN's", "Person2's idea, and Person2's"),
        ("bob_dev: planning is annual", "Person3: planning is annual"),
        ("Will it work? I will ask Will, or @will", "Will it work? I will ask Person4, or @Person4"),
        ("ask jose", "ask Person5"),
        ("今日は田中さんと", "今日はPerson6さんと"),
        ("added +44 7700 900123 and +1 (555) 010-9999", "added +Person7 and [phone]"),
        ("mail ann@example.org or @stranger, @everyone", "mail [email] or @Person8, @everyone"),
        ("version 1.2.3 of 2025-03-09 costs 1200", "version 1.2.3 of 2025-03-09 costs 1200"),
    ],
)
def test_names_are_replaced_in_the_text(text, expected):
    assert rewritten(text) == expected


def test_no_other_field_gives_a_person_away():
    about = {"channel": "Chat with Ann", "time": "2025-01-01T09:00"}
    first = {
        "speaker": "Ann",
        "speaker_id": "U01234567",
        "text": "hi",
        "permalink": "https://x.example/1",
        **about,
    }
    derived = fingerprint("Ann", about["time"], "hi")
    one, two = unbraid.pseudonymise(
        [first, {"speaker": "Bob", "text": "<@U01234567>", "reply_to": derived, **about}]
    )
    assert (one.channel, one.speaker_id, one.permalink) == ("Chat with Person1", "Person1", None)
    assert derived != one.id == two.reply_to
    assert two.text == "<@Person1>"
