import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import unbraid
from unbraid.core.files import open_output
from unbraid.core.message import AnalyzedMessage
from unbraid.outputs.forms import write_records
from unbraid.text.escaping import for_spreadsheet, from_spreadsheet

TEXTS = ["", "=1+1", "'=quoted", "@ann hi", 'a,"b"\r\nc', "\u2028\x85\x1b[2J\0", "-12", "x" * 200_000]
RECORDS = [
    AnalyzedMessage(
        text, id=f"-{i}", thread="-0", speaker="+44 77", confidence=0.25, single_thread=i % 2 == 0
    )
    for i, text in enumerate(TEXTS)
]


def written(form):
    file = io.StringIO(newline="")
    write_records(RECORDS, file, form)
    return file.getvalue()


@pytest.mark.parametrize("form", ["jsonl", "csv"])
def test_a_stored_analysis_loads_as_it_was(tmp_path, form):
    with open_output(tmp_path / "stored") as file:
        write_records(RECORDS, file, form)
    assert unbraid.load(tmp_path / "stored").messages == RECORDS


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_table_saved_by_a_spreadsheet_loads(tmp_path, encoding):
    path = tmp_path / "stored.csv"
    path.write_text("ID;Text;Thread;Confidence;Notes\r\n\r\n1;né;1;0,5;mine\r\n;;;;\r\n", encoding)
    assert unbraid.load(path).messages == [AnalyzedMessage("né", id="1", thread="1", confidence=0.5)]


def test_a_json_record_is_one_line_by_any_rule():
    assert [json.loads(line)["text"] for line in written("jsonl").splitlines()] == TEXTS


def test_no_cell_is_a_formula():
    rows = list(csv.DictReader(io.StringIO(written("csv")[:5000], newline="")))
    assert [row["text"] for row in rows[1:4]] == ["'=1+1", "''=quoted", "'@ann hi"]
    assert (rows[1]["id"], rows[1]["speaker"]) == ("-1", "'+44 77")


@given(st.text("'=-+@ \t1a", max_size=5))
def test_guarding_a_cell_can_be_undone(text):
    assert from_spreadsheet(for_spreadsheet(text)) == text


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ('{"id":"1","text":"a","thread":"1"}\n{"id":', "line 2: it is not valid JSON"),
        ('{"id":"1","text":"a"}', "line 1: the record has no 'thread'"),
        ('{"id":"1","text":"a","thread":"1","version":2}', "Upgrade"),
        ("[10:00] <ann> hello", "use `analyze`"),
    ],
)
def test_other_files_are_refused(tmp_path, content, problem):
    (tmp_path / "stored").write_text(content)
    with pytest.raises(unbraid.InputError, match=problem):
        unbraid.load(tmp_path / "stored")
