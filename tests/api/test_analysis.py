from datetime import UTC, datetime

import pandas
import pyarrow.parquet
import pytest

import unbraid
from unbraid.outputs import parquet

CHAT = [
    {"id": "a", "speaker": "ann", "time": "2025-03-01T10:00:00+01:00", "text": "how do I mount an iso?"},
    {"id": "b", "speaker": "bo", "time": "2025-03-01T09:01:30+00:00", "text": "=use mount", "reply_to": "a"},
    {"id": "c", "speaker": "cy", "time": "2025-03-02T09:00:00+00:00", "text": "agreed", "reply_to": "gone"},
]


@pytest.fixture(scope="module")
def analysis():
    return unbraid.analyze(CHAT, model=unbraid.load_model("lite"))


def test_an_analysis_goes_wherever_its_messages_do(analysis):
    assert list(unbraid.make_chunks(analysis)) == list(unbraid.make_chunks(analysis.messages)) != []
    assert unbraid.find_questions(analysis) == unbraid.find_questions(analysis.messages) != []


@pytest.mark.parametrize("name", ["a.jsonl", "a.csv", "a.parquet", "a"])
def test_what_is_saved_is_loaded(analysis, tmp_path, monkeypatch, name):
    monkeypatch.setattr(parquet, "_ROW_GROUP", 2)
    analysis.save(tmp_path / name)
    assert unbraid.load(tmp_path / name).messages == analysis.messages


def test_the_page_is_returned_and_written(analysis, tmp_path):
    page = analysis.to_html(tmp_path / "a.html")
    assert "mount an iso" in page
    assert (tmp_path / "a.html").read_bytes().decode() == page


def test_tables_have_real_timestamps(analysis, tmp_path):
    nine = datetime(2025, 3, 1, 9, tzinfo=UTC)
    assert analysis.to_dataframe().time[0] == CHAT[0]["time"]
    assert analysis.to_dataframe(timestamps=True).time[0] == nine
    threads, links = analysis.to_dataframe("threads"), analysis.to_dataframe("links")
    assert threads[["thread", "starter", "messages", "first_time", "seconds"]].values.tolist()[0] == [
        "a",
        "ann",
        2,
        nine,
        90,
    ]
    assert links[["id", "parent", "parent_speaker", "parent_time", "seconds"]].values.tolist()[0] == [
        "b",
        "a",
        "ann",
        nine,
        90,
    ]
    assert (links.parent[1], pandas.isna(links.parent_time[1])) == ("gone", True)
    analysis.save(tmp_path / "threads.parquet", table="threads")
    assert pyarrow.parquet.read_table(tmp_path / "threads.parquet")["first_time"][0].as_py() == nine


@pytest.mark.parametrize(
    ("time", "expected"), [("2025-03-01T10:00:00", datetime(2025, 3, 1, 10)), ("10:00", None)]
)
def test_no_zone_or_date_is_made_up(tmp_path, time, expected):
    unbraid.Analysis([unbraid.AnalyzedMessage("hi", id="a", thread="a", time=time)]).save(
        tmp_path / "a.parquet"
    )
    (row,) = pyarrow.parquet.read_table(tmp_path / "a.parquet").to_pylist()
    assert (row["time"], row["time_text"]) == (expected, time)


def test_a_table_that_is_no_analysis_is_refused(analysis, tmp_path):
    analysis.save(tmp_path / "links.parquet", table="links")
    (tmp_path / "cut.parquet").write_bytes((tmp_path / "links.parquet").read_bytes()[:200])
    for name, problem in [("links.parquet", "no 'text'"), ("cut.parquet", "not a whole Parquet")]:
        with pytest.raises(unbraid.InputError, match=problem):
            unbraid.load(tmp_path / name)
    with pytest.raises(unbraid.UnbraidError, match="names no form"):
        analysis.save(tmp_path / "links.html", table="links")
