import json
import shutil
import sys

import numpy as np
import pytest
import safetensors.torch
import torch

from unbraid.cli.main import main
from unbraid.core.errors import UnbraidError
from unbraid.models.folder import ModelFolder
from unbraid.research.papers.structural import ablation, recipe
from unbraid.research.papers.structural.examples import gold_candidate, shuffled
from unbraid.research.papers.structural.settings import RECIPES
from unbraid.training import recipes
from unbraid.training.fitting.run import Run

TINY = {"candidates": "4", "tokens": "32", "lstm_width": "8", "classifier_width": "16", "dropout": "0"}


def command(capsys, *arguments):
    with pytest.raises(SystemExit) as stop:
        main([str(argument) for argument in arguments])
    sys.stdout.flush()
    output = capsys.readouterr()
    assert stop.value.code == 0, output.err
    return output.out


def options(**settings):
    return [f"--set={name}={value}" for name, value in (TINY | settings).items()]


def test_a_tiny_model_overfits_a_tiny_log_and_its_folder_stands_alone(
    tiny_bert, tiny_corpus, tmp_path, capsys
):
    encoder, model = shutil.copytree(tiny_bert, tmp_path / "encoder"), tmp_path / "model"
    settings = options(encoder=encoder, batch=8, epochs=50, learning_rate=3e-3, dev_scorings=1)
    command(capsys, "train", "structural-small", "--data", tiny_corpus, "-o", model, *settings)
    shutil.rmtree(encoder)

    scores = json.loads(command(capsys, "evaluate", "irc", "--data", tiny_corpus, "--model", model, "--json"))
    assert scores["scores"]["link_f1"] == scores["scores"]["exact_f1"] == 100
    log = tiny_corpus / "irc/test/log.ascii.txt"
    lines = command(capsys, "analyze", log, "--model", model, "--tasks", "threads", "--to", "jsonl")
    records = [json.loads(line) for line in lines.splitlines()]
    ids = [record["id"] for record in records]
    assert [ids.index(record["thread"]) for record in records] == [0, 1, 2, 0, 1, 0, 1, 0]


def test_accumulating_uneven_parts_gives_the_gradient_of_the_whole_batch(tiny_bert, tiny_corpus, tmp_path):
    folders = []
    for at_once in ("2", "5"):
        overrides = TINY | {
            "encoder": tiny_bert,
            "batch": "5",
            "at_once": at_once,
            "mixed_precision": "false",
        }
        folders.append(
            recipes.train(Run("structural-small", tiny_corpus, tmp_path / at_once, 1, 0, "cpu", overrides))
        )
    parts, whole = (safetensors.torch.load(folder.read("weights.safetensors")) for folder in folders)
    assert folders[0].manifest.training == folders[1].manifest.training
    # Adam's first step is 5e-4 times each gradient's sign, which magnifies the rounding of those near zero.
    name = "classifier.score.0.weight"
    torch.testing.assert_close(parts[name], whole[name], atol=1e-4, rtol=0)


def test_the_ablation_keeps_finished_rows_and_refuses_to_mix_budgets(
    tiny_bert, tiny_corpus, tmp_path, capsys
):
    arguments = ["study", "ablation", "structural-small", "--data", tiny_corpus, "-o", tmp_path, "--json"]
    arguments += ["--max-steps=2", *options(encoder=tiny_bert), "--row=baseline"]
    command(capsys, *arguments)
    written = (tmp_path / "baseline/manifest.json").stat().st_mtime_ns
    rows = json.loads(command(capsys, *arguments, "--row=speaker"))["tables"][0]["rows"]

    assert [row["name"] for row in rows if row["kind"] == "model"] == ["baseline", "speaker"]
    assert (tmp_path / "baseline/manifest.json").stat().st_mtime_ns == written
    weights = safetensors.torch.load(ModelFolder.open(tmp_path / "baseline").read("weights.safetensors"))
    assert {name.split(".")[0] for name in weights} == {"encoder", "classifier"}
    longer = Run("structural-small", tiny_corpus, tmp_path, 3, overrides=TINY | {"encoder": tiny_bert})
    with pytest.raises(UnbraidError, match="other settings"):
        ablation.ablate(longer, ["baseline"])


def test_the_structural_recipe_has_the_papers_settings():
    paper = RECIPES["structural"]
    assert (paper.candidates, paper.tokens, paper.learning_rate) == (50, 128, 4e-6)
    assert paper.encoder.endswith("/bert-base-uncased")


@pytest.mark.parametrize(
    "name, value", [("pooling", "mean"), ("candidates", "1"), ("epochs", "nan"), ("dropout", "1")]
)
def test_a_senseless_setting_is_named(name, value, tmp_path):
    with pytest.raises(UnbraidError, match=name):
        recipe.settings_of(Run("structural", tmp_path, tmp_path, overrides={name: value}))


@pytest.mark.parametrize(("parents", "slot"), [([100], 0), ([90, 97], 3), ([51], 49), ([50], 0)])
def test_the_label_is_the_nearest_parent_within_the_window(parents, slot):
    assert gold_candidate(100, parents, 50) == slot


def test_batches_cover_each_epoch_once():
    drawn = np.concatenate([shuffled(start, start + 3, 7, seed=1) for start in range(0, 21, 3)]).reshape(3, 7)
    assert (np.sort(drawn) == np.arange(7)).all()
    assert (drawn[0] != drawn[1]).any()
