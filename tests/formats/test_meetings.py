import pytest

from unbraid.core.errors import InputError
from unbraid.formats import read

UUID = "3f2a9c10-aaaa-bbbb-cccc-0123456789ab"


def cues(*texts, heading="WEBVTT\n\n", point="."):
    timing = "{0}\n00:00:{0:02}{1}000 --> 00:00:{0:02}{1}900\n"
    return heading + "".join(
        timing.format(number, point) + f"{text}\n\n" for number, text in enumerate(texts, 1)
    )


def test_teams_joins_the_parts_of_an_utterance(fields):
    transcript = (
        f"WEBVTT\n\nNOTE a remark\n\n"
        f"{UUID}/15-0\n0:0:4.900 --> 0:0:8.500 align:start\n<v Ines Varga>Shall\nwe</v>\n\n"
        f"{UUID}/16-0\n00:05.000 --> 00:06.000\n<v.loud Tomo>Q&amp;A &lt;b&gt; <v Bo>Mm.\n\n"
        f"{UUID}/15-1\n00:08.500 --> 00:09.000\n<v Ines Varga>start?</v>\n"
    )
    assert fields(transcript, "speaker time text single_thread") == [
        ("Ines Varga", "00:00:04.900", "Shall we start?", True),
        ("Tomo", "00:00:05", "Q&A <b>", True),
        ("Bo", "00:00:05", "Mm.", True),
    ]


def test_zoom_names_must_behave_like_names(fields):
    transcript = cues(
        "Ines Varga: One.", "Ines Varga: Two.", "The plan is this: wait.", "Note: none.", "Bo: Yes."
    )
    assert fields(transcript, "speaker text") == [
        ("Ines Varga", "One. Two."),
        (None, "The plan is this: wait."),
        (None, "Note: none."),
        ("Bo", "Yes."),
    ]


def test_speakerless_teams_form(fields):
    transcript = (
        "0:0:0.0 --> 0:0:1.5\n\nShall we\n\n0:0:2.0 --> 0:0:3.0\n\nstart?\n\n0:0:4.0 --> 0:0:5.0\n\nYes.\n"
    )
    assert fields(transcript, "text") == ["Shall we start?", "Yes."]


def test_rolling_captions_say_each_line_once(fields):
    assert fields(cues("One.", "One.\nTwo.", "Two.\nThree.", "Three."), "text") == [
        "One.",
        "Two.",
        "Three.",
        "Three.",
    ]


def test_srt_habits(fields):
    subtitles = cues(
        "[Ines] <i>Café</i>", "at one?", "- Yes.\n- No.", ">> TOMO: Fine.", heading="", point=","
    )
    assert fields(subtitles.encode("cp1252"), "speaker text") == [
        ("Ines", "Café at one?"),
        (None, "Yes."),
        (None, "No."),
        ("TOMO", "Fine."),
    ]


def test_a_cut_timing_is_reported(fields):
    with pytest.raises(InputError, match="line 8"):
        fields(cues("One.") + "2\n00:00:02.000 --> 00:", "text")


@pytest.mark.parametrize(
    "transcript",
    [
        "Weekly Sync: March\nAttendees\nInes Varga, Tomo\nTranscript\n00:05:00\n"
        "Ines Varga: Start?\nTomo: Yes.\nInes Varga: Go.\nMeeting ended after 00:30:00\n",
        "## Weekly\n### 00:05:00 {#00:05:00}\n**Ines Varga:** Start?  \n**Tomo:** Yes\\.\n"
        "**Ines Varga:** Go.\n*This editable transcript was computer generated.*",
        "Ines Varga  5:00\nStart?\n\nTomo  5:02\nYes.\n\nInes Varga  5:04\nGo.\n",
        "[00:05:00] Ines Varga: Start?\n[00:05:02] Tomo: Yes.\n[00:05:04] Ines Varga: Go.\n",
        "Ines Varga (05:00): Start?\nTomo (05:02): Yes.\nInes Varga (05:04): Go.\n",
    ],
)
def test_plain_transcripts(fields, transcript):
    assert fields(transcript, "speaker text") == [
        ("Ines Varga", "Start?"),
        ("Tomo", "Yes."),
        ("Ines Varga", "Go."),
    ]
    assert fields(transcript, "time")[0] == "00:05:00"


def test_word_document(save_zip, fields):
    paragraphs = "".join(f"<p><r><t>{name}: </t></r><r><t>hi</t></r></p>" for name in ("Ines", "Tomo"))
    body = f'<document xmlns="http://schemas.openxmlformats.org/wordprocessingml/2006/main">{paragraphs}</document>'
    assert fields(save_zip({"word/document.xml": body}), "speaker text") == [("Ines", "hi"), ("Tomo", "hi")]


def test_teams_text_directly_above_the_next_timing_is_not_an_identifier(fields):
    transcript = "00:00:00.000 --> 00:00:02.000\n\nReady?\n00:00:03.000 --> 00:00:04.000\n\nYes.\n"
    assert fields(transcript, "text") == ["Ready?", "Yes."]


def test_teams_names_on_a_line_of_their_own(fields):
    turns = [("Varga, Ines", "Shall we start?"), ("Tomo Ng", "Yes."), ("Tomo Ng", "Go on.")]
    transcript = "".join(f"0:0:{n}.0 --> 0:0:{n}.460\n{who}\n{text}\n" for n, (who, text) in enumerate(turns))
    assert fields(transcript, "speaker text") == [turns[0], ("Tomo Ng", "Yes. Go on.")]


def test_a_long_meeting_name_that_keeps_coming_back_is_a_name(fields):
    name = "Dr. Bo Li, PhD | Acme Corp - Head of Research"
    assert fields(cues(*[f"{name}: Yes.", "Ines: No."] * 5), "speaker") == [name, "Ines"] * 5


def test_a_time_in_brackets_is_no_speaker(save):
    with pytest.raises(InputError, match="not recognised"):
        list(read(save("[2024-03-09 17:01:30] started\n[2024-03-09 17:01:31] stopped\n")))


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("<v Bo>From\n10:30 -> 11:00.</v>", [("Bo", "From 10:30 -> 11:00.")]),
        ("<v  Bo   Li>Yes.</v>\nA bell rings.", [("Bo Li", "Yes."), (None, "A bell rings.")]),
        ("<v Bo><ruby>池<rt>いけ</rt></ruby>です</v>", [("Bo", "池です")]),
    ],
)
def test_what_a_cue_may_hold(fields, said, expected):
    assert fields(cues(said), "speaker text") == expected


def with_identifiers(*pairs):
    return "WEBVTT\n\n" + "".join(
        f"{id}\n00:0{n}.000 --> 00:0{n}.900\n{text}\n\n" for n, (id, text) in enumerate(pairs)
    )


def test_identifiers(fields):
    takes = with_identifiers(
        ("a/1-1", "<v Bo>One."), ("a/1-2", "<v Al>Two."), ("gap", ""), ("a/1-3", "<v Bo>Three.")
    )
    assert fields(takes, "text") == ["One.", "Two.", "Three."]
    named = with_identifiers(("Speaker 1", "One."), ("Speaker 2", "Two."), ("Speaker 1", "Three."))
    assert fields(named, "speaker") == ["Speaker 1", "Speaker 2", "Speaker 1"]
    assert fields(with_identifiers(('1 "Bo Li" (4021)', "One.")), "speaker text") == [("Bo Li", "One.")]


def test_speech_may_start_with_note_where_there_is_no_header(fields):
    assert fields("0:0:0.0 --> 0:0:1.5\n\nNOTE the gap.\n\n", "text") == ["NOTE the gap."]


@pytest.mark.parametrize(
    ("layout", "time"),
    [
        ("(1:02:03 PM) {}: {}\n", "13:02:03"),
        ("[00:01:02 - 00:01:05] {}: {}\n", "00:01:02"),
        ("**{}** (1:02): {}\n", "00:01:02"),
        ("1:02 - {}\n  {}\n", "00:01:02"),
        ("{}  1:02 PM\n{}\n", "13:02"),
    ],
)
def test_where_a_transcript_may_put_its_times(fields, layout, time):
    turns = [("Ines Varga", "Shall we start?"), ("Bo", "Go on."), ("Ines Varga", "Good.")]
    transcript = "".join(layout.format(*turn) for turn in turns)
    assert fields(transcript, "speaker text time") == [(*turn, time) for turn in turns]
