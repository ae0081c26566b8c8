import shutil
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import pytest
from invented_chat import Scatter, chat

from unbraid.engine.options import AnalysisOptions
from unbraid.engine.pipeline import Pipeline
from unbraid.engine.resuming import Journal
from unbraid.models import loading

MESSAGES = chat(2000)


def attempt(folder, messages=MESSAGES, *, fingerprint="same", die_after=None):
    """The records, and how many windows the model was asked about."""
    model = Scatter()
    pipeline = Pipeline([model])
    journal = Journal(folder / "out.jsonl", fingerprint, lambda windows: map(pipeline.decide, windows))
    with suppress(KeyboardInterrupt), journal:
        records = list(islice(pipeline.run(messages, journal), die_after))
        if die_after:
            raise KeyboardInterrupt
    return records, model.calls.count("link")


def test_resuming_twice_repeats_no_work_and_leaves_nothing_behind(tmp_path):
    expected, windows = attempt(tmp_path)
    _, first = attempt(tmp_path, die_after=500)
    _, second = attempt(tmp_path, die_after=1200)
    assert attempt(tmp_path) == (expected, windows - first - second)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("lost_bytes", [1, 30])
def test_a_half_written_entry_is_redone(tmp_path, lost_bytes):
    expected, windows = attempt(tmp_path)
    _, first = attempt(tmp_path, die_after=900)
    (notes,) = tmp_path.iterdir()
    notes.write_bytes(notes.read_bytes()[:-lost_bytes])
    _, second = attempt(tmp_path, die_after=1400)
    assert attempt(tmp_path) == (expected, windows - first - second + 1)


def test_other_settings_start_afresh(tmp_path):
    expected = attempt(tmp_path)
    attempt(tmp_path, fingerprint="other", die_after=900)
    assert attempt(tmp_path) == expected


def test_changed_input_is_decided_anew(tmp_path):
    edited = [replace(each, text="edited") if each.id == "600" else each for each in MESSAGES]
    expected, _ = attempt(tmp_path, edited)
    attempt(tmp_path, die_after=1500)
    assert attempt(tmp_path, edited)[0] == expected


def test_a_shipped_model_is_known_by_its_manifest(tmp_path, monkeypatch):
    options = AnalysisOptions.of("lite", "threads", False, 1.0, "cpu")
    before = options.fingerprint()
    manifest = shutil.copytree(loading.SHIPPED_MODELS / "lite", tmp_path / "lite") / "manifest.json"
    monkeypatch.setattr(loading, "SHIPPED_MODELS", tmp_path)
    assert options.fingerprint() == before
    manifest.write_text(manifest.read_text().replace('"name": "lite"', '"name": "retrained"'))
    assert options.fingerprint() != before
