from pathlib import Path

import pytest

import unbraid
from unbraid.errors import UnbraidError
from unbraid.training.recipes import train
from unbraid.training.run import Run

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
