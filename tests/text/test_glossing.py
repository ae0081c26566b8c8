import pytest

from unbraid.text.glossing import LANGUAGES, gloss
from unbraid.text.words import COMMON_WORDS, read_words


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_gloss_is_a_word_that_the_linker_knows(language):
    assert {word for english in language.GLOSSES.values() for word in english.split()} <= set(COMMON_WORDS)


@pytest.mark.parametrize(
    ("text", "english"),
    [("Привет, как запустить?", "hi, how launch?"), ("ありがとうございます！", "thanks!")],
)
def test_a_gloss_has_the_cues_of_its_translation(text, english):
    assert read_words(gloss(text)).cues == read_words(english).cues


def test_inflections_and_unspaced_words_are_matched():
    assert read_words(gloss("библиотеку")).content == read_words(gloss("в библиотеке")).content
    assert read_words(gloss("図書館でコーヒーを")).content == {"図書館", "コーヒー"}


def test_other_text_is_left_alone():
    assert gloss("Café? 图书馆") == "Café? 图书馆"
