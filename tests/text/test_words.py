from unbraid.text.words import encoder_text, read_words


def test_tokenised_corpora_read_like_what_people_type():
    assert read_words("i ca n't boot , it 's stuck ?") == read_words("I can’t boot, it's stuck?")


def test_the_encoder_sees_neither_address_nor_link_nor_ending():
    assert encoder_text("stranger: See https://example.org/a?b=c  NOW!!") == "see url now"


def test_content_words_meet_in_their_stems():
    assert read_words("the drivers installed").content == read_words("installing a driver").content
