from pathlib import Path

import pytest

import unbraid
from unbraid.core.errors import UnbraidError
from unbraid.training.fitting.checkpoint import Checkpoint
from unbraid.training.fitting.run import Run
from unbraid.training.heads import recipe as shipped
from unbraid.training.recipes import train

EXAMPLE = Path(__file__).parents[2] / "examples" / "help-channel.log"


def test_a_short_run_gives_a_model_for_all_three_tasks(corpora, needs_encoder, tmp_path):
    folder = train(Run("lite", corpora, tmp_path / "model", max_steps=2))
    records = unbraid.analyze(EXAMPLE, model=folder.path, single_thread=True).messages
    assert all(record.parent and record.relation and record.topic for record in records[1:])
    assert not {"stac", "dialseg711", "slack", "friendsqa"} & set(folder.manifest.training_data)
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


@pytest.mark.parametrize(
    ("recipe", "options", "complaint"),
    [
        ("fast", {}, "Choose one of: default"),
        ("lite", {"device": "tpu9"}, "cannot use --device tpu9"),
        ("lite", {"overrides": {"heads": "tails"}}, "there is no head 'tails'"),
        ("lite", {"overrides": {"base": "default"}}, "its encoder is not that of lite"),
        ("lite", {}, "irc"),
    ],
)
def test_a_run_that_cannot_work_stops_at_once(tmp_path, recipe, options, complaint):
    with pytest.raises(UnbraidError, match=complaint):
        train(Run(recipe, tmp_path, tmp_path / "model", **options))


@pytest.mark.parametrize(("progress", "is_first"), [({}, True), ({"edition": 2}, False), (None, False)])
def test_a_run_resumes_with_the_defaults_that_it_began_with(tmp_path, monkeypatch, progress, is_first):
    run, seen = Run("default", tmp_path, tmp_path / "model"), []
    if progress is not None:
        Checkpoint({}, progress).save(run.checkpoints / "threads-2.safetensors")

    def interrupted(stage):
        seen.append(stage.settings)
        raise KeyboardInterrupt

    monkeypatch.setitem(shipped._TRAINERS, "threads", interrupted)
    with pytest.raises(KeyboardInterrupt):
        train(run)
    assert (seen[0].teachers, seen[0].muon, seen[0].echoes) == (
        (2, False, False) if is_first else (4, True, True)
    )
    assert seen[0].topic_muon == (progress is None)
