import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from unbraid.core.message import Message
from unbraid.models.heads.topics.chaptering import FILE, LONGEST, SHORTEST, Chapterer, choose_starts
from unbraid.models.heads.topics.speech import Speech
from unbraid.models.loading import SHIPPED, open_folder
from unbraid.text.languages.english_chairing import opening_strength
from unbraid.text.speech import is_speech, split_sentences, spoken_sentences


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("scale", [1e-4, 1])
def test_no_chapter_is_too_short_or_too_long_whatever_the_evidence(seed, scale):
    rng = np.random.default_rng(seed)
    seconds = rng.uniform(2, 10, 1500).cumsum()
    lengths = np.diff(seconds[[0, *choose_starts(scale * rng.random(1500), seconds, 0.2, LONGEST), -1]])
    assert lengths.min() >= SHORTEST and lengths.max() <= LONGEST


def test_the_shipped_models_share_one_chapterer():
    assert len({open_folder(name).read(FILE) for name in SHIPPED}) == 1


@given(st.lists(st.text(max_size=60) | st.just("so " * 100), min_size=1, max_size=6))
def test_any_speech_has_chances(texts):
    speech = Speech.of([Message(text) for text in ["yes", *texts]])
    assert np.isfinite(Chapterer.load(open_folder("lite").read(FILE)).chances(speech)).all()
    assert np.all(np.diff(speech.seconds) >= 0)


@given(st.text(max_size=200) | st.just("a. " * 500))
def test_sentences_lose_nothing(text):
    assert "".join("".join(split_sentences(text)).split()) == "".join(text.split())


def test_an_honorific_ends_no_sentence():
    assert split_sentences("Over to Dr. Okafor. Thank you.") == ["Over to Dr. Okafor.", "Thank you."]


def test_to_move_on_to_a_person_opens_no_item():
    assert opening_strength("We 'll move on to the budget.") == 3
    assert opening_strength("We'll move on now to Mrs. Okafor.") == 0


def test_turns_that_share_a_stamp_share_the_time_until_the_next():
    turns = [Message("one two three.", time=time) for time in ("00:00:00", "00:00:00", None, "00:00:06")]
    assert [sentence.seconds for sentence in spoken_sentences(turns)] == pytest.approx([0, 2, 4, 6])


@pytest.mark.parametrize(("step", "expected"), [(4, True), (50, False)])
def test_speech_is_told_from_typing_by_its_pace(step, expected):
    turns = [Message("word " * 10, time=f"00:{n * step // 60:02}:{n * step % 60:02}") for n in range(40)]
    assert is_speech(turns) == expected
