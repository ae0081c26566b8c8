from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from unbraid import Message
from unbraid.models.heads.features.chat import Chat
from unbraid.models.heads.features.similarity import SIMILARITY_FEATURES, similarity_features
from unbraid.models.heads.features.turns import Turns

WIDTH = 4


def echoes(texts, embed=None):
    chat = Chat.of([Message(text, speaker=f"speaker{n % 2}") for n, text in enumerate(texts)], embed)
    return chat, similarity_features(chat, Turns(chat), WIDTH)


@given(st.lists(st.text("ab é好", max_size=8), min_size=1, max_size=7))
def test_the_share_of_runs_in_common_matches_brute_force(texts):
    chat, features = echoes(texts)
    padded = [f" {text} ".encode() for text in chat.texts]
    runs = [{text[at : at + 4] for at in range(len(text) - 3)} for text in padded]
    uses = Counter(run for own in runs for run in own)

    def weight(some):
        return sum(uses[run] ** -0.5 for run in some)

    expected = np.zeros((len(texts), WIDTH))
    for row, own in enumerate(runs):
        for distance in range(1, min(WIDTH, row + 1)):
            expected[row, distance] = 3 * weight(own & runs[row - distance]) / (weight(own) + 2)
    assert features.shape == (len(texts), WIDTH, SIMILARITY_FEATURES)
    assert np.isfinite(features).all()
    np.testing.assert_allclose(features[:, :, 0], expected, atol=1e-5)


def test_what_all_messages_have_in_common_is_no_echo():
    def embed(texts):
        return np.float32([[9, text == "disk", text == "wifi"] for text in texts])

    _, features = echoes(["disk", "wifi", "wifi", "disk"], embed)
    np.testing.assert_allclose(features[3, 1:, 6], [-2, -2, 2], atol=0.01)
