import pytest

from unbraid.core.message import Message
from unbraid.corpora.requests import Outcome, RequestLog
from unbraid.metrics.requests import Found, score_requests

LOG = RequestLog(
    "log",
    [Message("", speaker=speaker) for speaker in "zaabbcd"],
    first=1,
    requests={2: Outcome((3,), ()), 5: Outcome((), ())},
    parents={1: 1, 2: 1, 3: 2, 4: 3, 5: 5, 6: 6},
)
LISTING = {0: Found(True), 1: Found(False, 4), 5: Found(True), 6: Found(True)}


@pytest.mark.parametrize(("any_line", "requests", "answers"), [(False, 1, 0), (True, 2, 1)])
def test_scores(any_line, requests, answers):
    scores = score_requests([LOG], [LISTING], any_line)
    assert scores["request_precision"] == pytest.approx(100 * requests / 3)
    assert (scores["request_recall"], scores["answer_f1"]) == (50 * requests, 100 * answers)
    assert (scores["open_precision"], scores["open_recall"]) == (50, 100)


def test_two_lines_of_a_burst_do_not_both_count():
    assert (
        score_requests([LOG], [{1: Found(False), 2: Found(False)}], any_line=True)["request_precision"] == 50
    )
