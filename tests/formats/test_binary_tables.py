import zipfile
from datetime import datetime

import openpyxl
import pytest

from unbraid import InputError, UnbraidError
from unbraid.formats import read

HEADER = ["id", "author", "time", "text", "reply_to"]
NOON = datetime(2024, 6, 2, 12)


@pytest.fixture
def workbook(tmp_path):
    def workbook(**sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "chat.xlsx")
        return tmp_path / "chat.xlsx"

    return workbook


def test_a_sheet_under_a_title_with_gaps(workbook, fields):
    rows = [["Choir"], [], HEADER, [1, "Pia", NOON, "one_x000D_\ntwo"], [], [2, None, NOON, 40, 1]]
    assert fields(workbook(log=rows), "id speaker time text reply_to") == [
        ("1", "Pia", "2024-06-02T12:00:00", "one\ntwo", None),
        ("2", None, "2024-06-02T12:00:00", "40", "1"),
    ]


def test_sheets_are_channels_and_the_others_are_counted(workbook, save_zip):
    chat = [HEADER, [1, "Pia", NOON, "hello"]]
    path = workbook(altos=chat, fees=[["who", "euros"], ["Pia", 5]], basses=chat)
    reading = read(save_zip({"chat.xlsx": path.read_bytes()}))
    assert [message.channel for message in reading] == ["altos", "basses"]
    assert reading.summary.skipped == {"sheets with no column of text": 1}


def test_a_workbook_with_other_names_asks_for_the_column(workbook, fields):
    path = workbook(log=[["Wer", "Gesagt"], ["Pia", "hallo"]])
    with pytest.raises(InputError, match="--column text=NAME"):
        fields(path, "text")
    assert fields(path, "text", columns={"text": "Gesagt"}) == ["hallo"]


def test_a_damaged_workbook(workbook, save_zip):
    with zipfile.ZipFile(workbook(log=[HEADER])) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with pytest.raises(InputError, match="workbook is damaged"):
        list(read(save_zip(members | {"xl/workbook.xml": "<cut"})))


@pytest.fixture
def parts(tmp_path):
    pyarrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    for number, parent in enumerate([float("nan"), 0.0]):
        time = pyarrow.array([1717322400_000000001], pyarrow.timestamp("ns", "UTC"))
        table = pyarrow.table({"id": [number], "text": [f"t{number}"], "time": time, "parent_id": [parent]})
        parquet.write_table(table, tmp_path / f"part-{number}.parquet")
    return tmp_path


def test_the_parts_of_a_parquet_data_set_are_one_table(parts, fields):
    assert fields(parts, "channel text time reply_to") == [
        ("chat", "t0", "2024-06-02T10:00:00+00:00", None),
        ("chat", "t1", "2024-06-02T10:00:00+00:00", "0"),
    ]


def test_tables_of_something_else_do_not_stop_a_folder(parts, workbook):
    pyarrow = pytest.importorskip("pyarrow")
    pyarrow.parquet.write_table(pyarrow.table({"euros": [5]}), parts / "fees.parquet")
    workbook(fees=[["who", "euros"], ["Pia", 5]])
    reading = read(parts)
    assert [message.text for message in reading] == ["t0", "t1"]
    assert reading.summary.skipped == {"files in no known format": 2}


def test_parquet_that_is_cut_short(parts, fields):
    with pytest.raises(InputError, match="damaged or cut short"):
        fields((parts / "part-0.parquet").read_bytes()[:-20], "text")


def test_parquet_without_its_library(parts, fields, monkeypatch):
    monkeypatch.setattr("unbraid.core.errors.find_spec", lambda _: None)
    with pytest.raises(UnbraidError, match=r"pip install .*parquet"):
        fields(parts, "text")
