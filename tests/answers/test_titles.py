import pytest
from hypothesis import given
from hypothesis import strategies as st

from unbraid.answers.threads import Thread
from unbraid.answers.titles import MAX_LENGTH, title
from unbraid.core.message import AnalyzedMessage, Message


def said(*lines):
    return [Message(text, speaker=speaker) for speaker, text in lines]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (
            [
                ("ann", "hi all"),
                ("ann", "quick question: how do I mount an NTFS drive???"),
                ("bo", "ntfs-3g"),
            ],
            "How do I mount an NTFS drive?",
        ),
        (
            [("ann", "My printer jams on every page. Any ideas?"), ("bo", "which printer?")],
            "My printer jams on every page",
        ),
        ([("ann", "bo: the deploy failed"), ("bo", "looking")], "The deploy failed"),
        ([("ann", "```\nTraceback: KeyError\n```\nwhy does the import fail?")], "Why does the import fail?"),
        ([("ann", "打印机为什么不工作？我试过重启。")], "打印机为什么不工作？"),
        ([("ann", "gm all"), ("bo", "good morning!")], "(small talk)"),
        ([("ann", "@bo does anyone know why the kiln trips the fuse lol")], "Why the kiln trips the fuse"),
        (
            [("ann", "https://example.org/glazes/celadon?ref=1"), ("bo", "nice")],
            "Link: example.org/glazes/celadon",
        ),
        (
            [
                (
                    "ann",
                    "the kiln controller shows F3 after every bisque firing, but the shop had not seen it",
                )
            ],
            "The kiln controller shows F3 after every bisque firing",
        ),
        ([("ann", "🎉")], "🎉"),
        ([("ann", "")], "(no text)"),
    ],
)
def test_title_is_the_central_sentence(lines, expected):
    assert title(said(*lines)) == expected


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (
            ["My glaze keeps cracking. I use Orton cones, Laguna porcelain, tenmoku and a Skutt kiln."],
            "My glaze keeps cracking",
        ),
        (
            ["Thanks for the lovely kiln workshop! The wheel pedal sticks at full throttle."],
            "The wheel pedal sticks at full throttle",
        ),
        (
            ["I spent last week on it, and ran into a problem where the kiln relay welds shut at cone 6"],
            "The kiln relay welds shut at cone 6",
        ),
        (["@Ana Lindqvist the raku tongs are missing"], "The raku tongs are missing"),
        (["Where is the raku kiln?Is it still outside"], "Where is the raku kiln?"),
        (["why do I get pinholes", "with my tenmoku"], "Why do I get pinholes with my tenmoku"),
        (["how do I run https://github.com/example/kilnlog on a Pi?"], "How do I run kilnlog on a Pi?"),
        (
            ["can this get a look? https://github.com/example/kilnlog/pull/12"],
            "Can this get a look? (kilnlog PR #12)",
        ),
        (["@bo https://github.com/example/kilnlog/issues/7"], "Link: kilnlog issue #7"),
        (["[file: firing-schedule.pdf]"], "File: firing-schedule.pdf"),
        (["[file: IMG_2041.jpg]", "nice"], "(small talk)"),
        (["how are you all doing today?"], "(small talk)"),
        (["it doesn't work, I can't get in"], "It doesn't work, I can't get in"),
    ],
)
def test_title_states_the_subject(texts, expected):
    assert title(said(*(("ann", text) for text in texts))) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "```python\nimport kilnlog.sensors.thermocouple\nramp = 5\n```\nwhy is the probe slow?",
            "Why is the probe slow?",
        ),
        (
            "any idea?\n```\nLoading Skutt firing profile\nValueError: ramp exceeds cone 10\n```",
            "ValueError: ramp exceeds cone 10",
        ),
        (
            "```\nERROR: LoadError: ParseError: bad ramp in '/home/ana/bisque.toml'. See docs\n```",
            "ParseError: bad ramp in 'bisque.toml'",
        ),
        (
            "```\n12:01 [relay] Failed to reach the thermocouple\n12:02 exit",
            "Failed to reach the thermocouple",
        ),
        ("does ```kilnlog sync``` need wifi?", "Does kilnlog sync need wifi?"),
        ("```sh\nkilnlog fire --cone 6\nkilnlog watch\n```", "Code: kilnlog fire --cone 6"),
    ],
)
def test_only_the_error_is_quoted_from_a_paste(text, expected):
    assert title([Message(text)]) == expected


def test_a_long_sentence_loses_an_opening_that_names_nothing():
    text = "Has it ever been suggested to have a separate shelf for raku glazes in the damp cupboard"
    assert title([Message(text)]) == "Separate shelf for raku glazes in the damp cupboard"


def test_a_cut_quotation_does_not_pass_for_whole():
    text = 'The kiln controller tells studio potters "leave the lid for venting or cooling overnight" daily'
    found = title([Message(text)])
    assert found.count('"') != 1 or found.endswith("…")


def test_a_shared_article_is_the_subject_of_the_remarks_on_it():
    lines = [("ann", "https://example.org/2024/salt-firing-at-home.html"), ("bo", "my landlord would faint")]
    assert title(said(*lines)) == "Link: salt firing at home (example.org)"


@pytest.mark.parametrize(
    ("opening", "expected"),
    [
        ("Okay, um, everybody sitting?", "Remote control: battery life"),
        (
            "Okay, next up, let's talk about the, um, packaging design.",
            "Packaging design: remote control and battery life",
        ),
    ],
)
def test_speech_is_named_and_not_quoted(opening, expected):
    lines = [opening, *["So the remote control is big.", "Yeah.", "And what of the battery life?"] * 8]
    assert title(Message(line, single_thread=True) for line in lines) == expected


def test_a_chapter_is_named_for_what_sets_it_apart():
    def topic(name, subject, times):
        lines = [f"The pottery studio could really do with a {subject}, as I see it."]
        lines = [*lines, "It is a shame about the pottery studio."] * times
        return [AnalyzedMessage(line, thread="a", topic=name, single_thread=True) for line in lines]

    meeting = Thread("a", topic("a", "pug mill", 6) + topic("b", "slab roller", 60))
    assert meeting.topics[0].title.startswith("Pug mill")
    assert title(meeting.topics[0].messages).startswith("Pottery studio")


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("Crazing at cone 6", "Crazing at cone 6"),
        ("help", "My glaze cracks on every mug"),
        ("my glaze cra", "My glaze cracks on every mug"),
    ],
)
def test_the_platforms_title_is_used_if_it_says_something(given, expected):
    assert (
        title([Message("my glaze cracks on every mug"), Message("too thick", thread_title=given)]) == expected
    )


def test_a_later_topic_has_a_title_of_its_own():
    rows = [("1", "my glaze cracks"), ("2", "where do you buy kiln shelves?")]
    messages = [
        AnalyzedMessage(text, id=id, thread="1", topic=id, thread_title="Crazing") for id, text in rows
    ]
    titles = [topic.title for topic in Thread("1", messages).topics]
    assert titles == ["Crazing", "Where do you buy kiln shelves?"]


def test_a_bot_does_not_name_the_thread():
    messages = [Message("Welcome! Have you read the server rules?", kind="bot"), Message("lunch at noon")]
    assert title(messages) == "Lunch at noon"


@given(st.lists(st.text(max_size=300), max_size=5))
def test_title_is_always_one_short_line(texts):
    found = title([Message(text) for text in texts])
    assert 0 < len(found) <= MAX_LENGTH
    assert found.splitlines() == [found]
