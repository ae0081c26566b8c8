import json
import shutil

import numpy as np
import pytest
from typer.testing import CliRunner

from unbraid.cli.main import build_app
from unbraid.core.errors import InputError, UnbraidError
from unbraid.core.message import Message
from unbraid.corpora.labelled import Arc, Dialogue
from unbraid.metrics.discourse import score_arcs
from unbraid.metrics.predicting import predict_arcs, predict_boundaries
from unbraid.metrics.segments import score_segments
from unbraid.models.loading import load_model
from unbraid.research.papers.mutual.dialogues import load_corpus
from unbraid.research.papers.mutual.study.analyses import by_distance, rhetorical_strength
from unbraid.research.papers.mutual.study.decodings import lexical_gaps, mean_of_gaps
from unbraid.research.papers.mutual.study.experiments import Experiments, gold_matrix
from unbraid.research.papers.mutual.study.gains import gain_row
from unbraid.research.papers.mutual.study.scoring import Benchmarks
from unbraid.training.fitting.run import Run


def study(*arguments):
    result = CliRunner().invoke(build_app(), ["study", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def tables(*arguments):
    found = json.loads(study(*arguments, "--json"))["tables"]
    return {
        table["name"]: {row["name"]: row["scores"] for row in table["rows"] if row["kind"] != "published"}
        for table in found
    }


def test_the_table_agrees_with_the_pipeline_and_resumes(trained, data, tmp_path, monkeypatch):
    command = ("mutual-table", "--model", trained.path, "--data", data, "-o", tmp_path, "--seeds", 1)
    found = tables(*command)
    model, row = load_model(trained.path), found["mutual"]["all four, unfused"]
    stac, tiage = (load_corpus(data, name, "test") for name in ("stac", "tiage"))
    assert row["stac_link_f1"] == score_arcs(stac, predict_arcs(model, stac))["link_f1"]
    assert row["tiage_pk"] == score_segments(tiage, predict_boundaries(model, tiage))["pk"]
    assert found["baselines"]["previous"]["stac_link_f1"] == pytest.approx(80)
    assert {"no-boundary", "random-matrix", "TIAGE, fused"} <= found["mutual"].keys()

    monkeypatch.delattr(Experiments, "_untrained")
    assert tables(*command) == found
    with pytest.raises(InputError, match="another model"):
        tables(*command, "--max-steps", 1)


@pytest.mark.parametrize(
    ("oracle", "fixed", "tuned"),
    [("gold_rhetoric", "rhetoric", "topic"), ("frozen_topics", "topic", "rhetoric")],
)
def test_an_oracle_trains_one_side_only(trained, data, tmp_path, oracle, fixed, tuned):
    experiments = Experiments(trained, Benchmarks(data, "test"), Run("mutual", data, tmp_path))
    getattr(experiments, oracle)()
    network, before = experiments._start
    moved = {name.split(".")[0] for name in before if not network.get_parameter(name).equal(before[name])}
    assert tuned in moved and fixed not in moved


def test_the_other_studies_run(trained, data, tiny, tmp_path):
    model = ("--model", trained.path, "--data", data)
    assert "STAC's gold arcs, fused" in tables("mutual-oracles", *model, "-o", tmp_path)["oracles"]
    assert tables("mutual-analyses", *model)["molweni-distance"]["3"]["arcs"] == 2
    encoder = tiny["rhetoric_encoder"]
    assert encoder in tables("mutual-attention", "stac", "--data", data, "--encoder", encoder)["attention"]
    rows = tables("mutual-ablation", "--data", data, "--seeds", 1, "--max-steps", 1)["ablation"]
    assert {"priors alone", "each taught by itself", "mutual-plus"} <= rows.keys()
    assert "gold" in study("mutual-case", "stac", *model, "-o", tmp_path / "case.svg")
    assert "Rhetoric-assisted topic, after" in (tmp_path / "case.svg").read_text()
    with pytest.raises(InputError, match="has 3 dialogues"):
        study("mutual-case", "stac", *model, "-o", tmp_path / "none.svg", "--dialogue", 3)


def test_significance_tells_a_real_gain_from_none(data):
    benchmarks = Benchmarks(data, "train", ["doc2dial"])
    right, wrong = {"doc2dial": [[3]] * 14}, {"doc2dial": [[1], [2]] * 7}
    assert benchmarks.significance("", [right], [wrong]).scores["doc2dial_pk"] < 0.01
    assert benchmarks.significance("", [right], [right]).scores["doc2dial_pk"] == 1


def test_the_measures_of_the_analyses():
    matrix = np.array([[1, 0.8, 0.1], [0, 1, 0.3], [0, 0, 1]])
    assert rhetorical_strength(matrix, [2]) == pytest.approx(0.8 - 0.2)
    assert mean_of_gaps(np.array([0.2, 0.6]))[0].tolist() == pytest.approx([0, 0.2, 0.4])
    messages = [Message(text) for text in ("bread", "bread", "guitar")]
    assert lexical_gaps(messages).tolist() == pytest.approx([0.5**0.5, 0])
    dialogue = Dialogue("", messages, [Arc(0, 1, ""), Arc(0, 2, "")])
    assert gold_matrix(dialogue, 3).tolist() == [[1, 1, 1], [1, 1, 0], [1, 0, 1]]
    near, far = by_distance("stac", [dialogue], {"chain": [[-1, 0, 1]]}).rows[:2]
    assert (near.scores["chain"], far.scores["chain"]) == pytest.approx((200 / 3, 0))


def test_the_controls_report_each_change_from_the_untrained_network(trained, data, tmp_path):
    found = tables(
        "mutual-controls", "--model", trained.path, "--data", data, "-o", tmp_path, "--row=topic-target"
    )
    after, before = (found["controls"][f"{row}, fused"] for row in ("topic-target", "untrained"))
    for key in ("stac_link_f1", "tiage_pk"):
        assert found["gains"]["topic-target, fused"][key] == pytest.approx(after[key] - before[key])


def test_the_controls_keep_runs_with_other_settings_apart(trained, data, tmp_path):
    command = ("mutual-controls", "--model", trained.path, "--data", data, "-o", tmp_path, "--corpus=stac")
    still = tables(*command, "--row=as-trained", "--set=learning_rate=0")["gains"]["as-trained, fused"]
    assert still == {"stac_link_f1": 0, "stac_link_f1_low": 0, "stac_link_f1_high": 0}
    assert not (tmp_path / "as-trained.42.test.json").exists()
    with pytest.raises(UnbraidError, match="can change only"):
        tables(*command, "--set=graph_heads=4")


def test_a_models_own_training_is_not_repeated_but_would_give_the_same(trained, data, tmp_path, monkeypatch):
    experiments = Experiments(trained, Benchmarks(data, "test"), Run("mutual", data, tmp_path))
    repeated = experiments._learn(experiments.run, experiments.settings)
    monkeypatch.delattr(Experiments, "_learn")
    assert experiments.variant("own", experiments.settings, 42) == repeated


def test_an_interval_tells_a_real_gain_from_none(data):
    benchmarks = Benchmarks(data, "train", ["molweni", "doc2dial"])
    right = {"molweni": [[-1, 0, 1, 0, 3, 4]] * 6, "doc2dial": [[3]] * 14}
    wrong = {"molweni": [[-1, 0, 1, 2, 3, 4]] * 6, "doc2dial": [[1], [2]] * 7}
    gains = gain_row(benchmarks, "", [right], [wrong]).scores
    assert gains["molweni_link_f1_low"] == pytest.approx(20)
    assert gains["doc2dial_pk_low"] <= gains["doc2dial_pk"] <= gains["doc2dial_pk_high"] < 0
    assert set(gain_row(benchmarks, "", [right], [right]).scores.values()) == {0}


def test_the_unseen_splits_lack_what_training_holds(data, tmp_path):
    copy = shutil.copytree(data, tmp_path / "data")
    for number in (17, 19):
        (copy / f"doc2dial/dialogue_{number}.txt").write_text("a new opening\nok")
    assert [each.name for each in load_corpus(copy, "doc2dial", "test-unseen")] == [
        "dialogue_17",
        "dialogue_19",
    ]
    path = copy / "molweni/DP/test.json"
    test = json.loads(path.read_text())
    test[0]["edus"][:2] = json.loads((copy / "stac/train.json").read_text())[0]["edus"][:2]
    path.write_text(json.dumps(test))
    assert [each.name for each in load_corpus(copy, "molweni", "test-unseen")] == ["test-1"]
