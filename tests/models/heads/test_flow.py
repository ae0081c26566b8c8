import numpy as np
import pytest

from unbraid import Message
from unbraid.models.heads.features.bursts import Bursts
from unbraid.models.heads.features.chat import Chat
from unbraid.models.heads.features.flow import FLOW_FEATURES, FLOW_PAIR_FEATURES, flow_features
from unbraid.models.heads.features.turns import Turns


def test_a_burst_ends_with_another_speaker_or_a_pause():
    said = [("ann", "10:00"), ("ann", "10:01"), ("bo", "10:01"), ("bo", "10:30"), ("bo", "10:30")]
    bursts = Bursts(Turns(Chat.of([Message("x", speaker=who, time=when) for who, when in said], None)))
    assert bursts.first.tolist() == [0, 0, 2, 3, 3]
    assert bursts.last.tolist() == [1, 1, 2, 4, 4]
    assert bursts.total(np.arange(5)).tolist() == [1, 1, 2, 7, 7]


@pytest.mark.parametrize("size", [1, 2, 7, 60])
@pytest.mark.parametrize("time", [None, "2024-01-01T10:00:00"])
def test_any_chat_has_finite_features(size, time):
    chat = Chat.of([Message("" if n % 2 else "is it on?", time=time) for n in range(size)], None)
    own, pairs = flow_features(chat, Turns(chat), 12)
    assert (own.shape, pairs.shape) == ((size, FLOW_FEATURES), (size, 12, FLOW_PAIR_FEATURES))
    assert np.isfinite(own).all()
    assert np.isfinite(pairs).all()
