import numpy as np
import pytest

from unbraid.corpora import invented
from unbraid.text.mentions import NOBODY
from unbraid.training.heads.links.examples import LinkedChat
from unbraid.training.heads.variation import among_regulars


@pytest.mark.parametrize("seed", range(5))
def test_regulars_take_over_parts_but_two_people_in_a_thread_stay_two(tmp_path, seed):
    (log,) = [log for log in invented.load(tmp_path, "train") if log.name == "programming-general"]
    before = LinkedChat.from_log(log, None)
    after = among_regulars(before, np.random.default_rng(seed)).chat
    assert len(set(after.speakers)) < len(set(before.chat.speakers))
    for thread in set(before.threads):
        old, new = (chat.speakers[before.threads == thread] for chat in (before.chat, after))
        assert np.array_equal(old[:, None] == old, new[:, None] == new)
    cast = dict(zip(before.chat.speakers, after.speakers, strict=True))
    for old, new in zip(before.chat.addressees, after.addressees, strict=True):
        assert new in (NOBODY, cast.get(old))
