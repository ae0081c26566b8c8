"""Rows trained over one frozen encoder."""

from dataclasses import replace

import numpy as np
import pytest
import safetensors.torch

from unbraid.core.errors import UnbraidError
from unbraid.corpora import irc
from unbraid.metrics.predicting import Linking, predict_linkings
from unbraid.models.folder import ModelFolder
from unbraid.models.loading import load_model
from unbraid.research.evaluation.prediction_files import LINKS, read_predictions
from unbraid.research.papers.structural import vector_store
from unbraid.research.papers.structural.ablation import ablate
from unbraid.research.papers.structural.encoder_tuning import sample_candidates
from unbraid.research.papers.structural.gains import gain_table
from unbraid.training.fitting.run import Run
from unbraid.training.recipes import train

TINY = {"candidates": "4", "tuning_candidates": "3", "tuning_batch": "4", "batch": "8", "epochs": "8"}
TINY |= {"lstm_width": "8", "classifier_width": "16", "mixed_precision": "false", "dev_scorings": "1"}


@pytest.fixture(scope="module")
def run(tiny_bert, tiny_corpus, tmp_path_factory):
    overrides = TINY | {"encoder": tiny_bert}
    run = Run("structural-cached", tiny_corpus, tmp_path_factory.mktemp("rows"), overrides=overrides)
    ablate(run, ["baseline", "both"], seeds=2, split="test")
    return run


def test_predictions_from_the_stored_vectors_are_those_of_the_model_folder(run):
    logs = irc.load(run.data, "test")
    [cached] = read_predictions(run.output / "both.test.jsonl", LINKS, logs, {})
    [direct] = predict_linkings(load_model(run.output / "both"), logs)
    assert cached.parents == direct.parents
    assert cached.confidence == pytest.approx(direct.confidence, abs=1e-3)
    official = [f"log:{reply} {parent} -" for reply, [parent] in direct.parents.items()]
    assert (run.output / "both.test.txt").read_text().splitlines() == official


def test_a_start_weight_changes_the_decoding_and_keeps_the_plain_predictions(run):
    plain = (run.output / "both.test.txt").read_text()
    ablate(run, ["both"], split="test", start_weight=1e9)
    [found] = read_predictions(
        run.output / "both.start-1000000000.0.test.jsonl", LINKS, irc.load(run.data, "test"), {}
    )
    assert all(parents == [reply] for reply, parents in found.parents.items())
    assert (run.output / "both.test.txt").read_text() == plain
    with pytest.raises(UnbraidError, match="above 0"):
        ablate(run, ["both"], start_weight=0)


def test_rows_and_seeds_share_the_tuned_encoder_and_nothing_else(run):
    first, second, baseline = (
        safetensors.torch.load(ModelFolder.open(run.output / name).read("weights.safetensors"))
        for name in ("both", "both-seed-43", "baseline")
    )
    assert first["encoder.mark"].any()
    for name in first:
        assert first[name].equal(second[name]) == name.startswith("encoder.")
        assert not name.startswith("encoder.") or first[name].equal(baseline[name])


def test_a_further_row_needs_neither_tuning_nor_encoding(run, monkeypatch):
    monkeypatch.delattr(vector_store, "tune_encoder")
    monkeypatch.delattr(vector_store.VectorStore, "_encode")
    scores, gains, means = ablate(run, ["baseline", "lstm-only"], seeds=2, split="test")
    link_f1 = {row.name: row.scores.get("link_f1") for row in scores.rows}
    baseline, lstm = (row.scores["link_f1"] for row in means.rows)
    assert lstm == pytest.approx((link_f1["lstm-only"] + link_f1["lstm-only-seed-43"]) / 2)
    assert gains.rows[0].scores["link_f1"] == pytest.approx(lstm - baseline)
    with pytest.raises(UnbraidError, match="tuned with other settings"):
        ablate(replace(run, overrides=run.overrides | {"tokens": "20"}), ["speaker"])


def test_the_recipe_gives_the_ablations_model_and_leaves_no_vectors(run, tmp_path):
    folder = train(replace(run, output=tmp_path / "model"))
    assert folder.manifest.checksums == ModelFolder.open(run.output / "both").manifest.checksums
    assert list(tmp_path.iterdir()) == [folder.path]


def test_sampled_candidates_hold_the_message_and_its_parent_in_order():
    generator = np.random.default_rng(0)
    for size in (1, 3, 50):
        for gold in range(size):
            places = sample_candidates(size, gold, 7, generator).tolist()
            assert places == sorted({0, gold, *places}) and len(places) == min(size, 7)


def test_a_gains_interval_is_paired(tiny_corpus):
    logs = irc.load(tiny_corpus, "test")
    right = [Linking(dict(logs[0].parents))]
    alone = [Linking({position: [position] for position in logs[0].parents})]
    table = gain_table(logs, {"both": [right], "baseline": [alone], "speaker": [alone]})
    gains = {row.name: row.scores for row in table.rows}
    assert set(gains["speaker over baseline"].values()) == {0}
    assert gains["both over baseline"]["link_f1"] == pytest.approx(100 - 100 * 3 / 8)
