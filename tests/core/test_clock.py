import numpy as np
import pytest

from unbraid.core.clock import seconds
from unbraid.core.message import Message


@pytest.mark.parametrize(
    ("times", "expected"),
    [
        (["23:59", "00:01"], [0, 120]),
        (["12:59", "01:00"], [0, 60]),
        (["10:05", "10:04", "10:06"], [0, 0, 60]),
        ([None, "10:00", None, "10:01"], [0, 0, 0, 60]),
        (["00:00:01.500", "25:00:01.500"], [0, 90000]),
        (["2024-03-09T17:00:00+01:00", "2024-03-09T16:01:00Z"], [0, 60]),
        (["2024-03-09T17:00", "soon", "2024-03-10T17:00"], [0, 0, 86400]),
    ],
)
def test_seconds_never_fall(times, expected):
    assert seconds([Message("", time=time) for time in times]).tolist() == expected


def test_unknown_times_stay_unknown():
    assert np.isnan(seconds([Message("a"), Message("b")])).all()
