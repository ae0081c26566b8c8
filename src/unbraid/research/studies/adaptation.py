"""Does adapting help where every link is known, but only a biased part of them is revealed?"""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from unbraid.core.message import Message
from unbraid.corpora import stac_games
from unbraid.models.loading import load_model
from unbraid.models.rules import PreviousOther
from unbraid.outputs.tables import Row, Table
from unbraid.training.adapting.labels import Label, LabelledChannel, label_channels
from unbraid.training.adapting.outcome import measure
from unbraid.training.adapting.tuning import HELD_OUT_FROM, adapt


def study_adaptation(data: Path, base: str, revealed: float, seed: int) -> Table:
    """STAC's games as channels. As on a platform, only replies to someone else ever get a native link."""
    games = _games(data)
    rng = np.random.default_rng(seed)
    export: list[Message] = []
    unseen = []
    for game in games:
        seen = game.part(0, HELD_OUT_FROM).labels
        recorded = {
            label.position: game.messages[label.parents[-1]].id
            for label in seen
            if _kind(game, label) == "others" and rng.random() < revealed
        }
        export += [
            replace(m, reply_to=recorded.get(at))
            for at, m in enumerate(game.messages[: seen[-1].position + 1])
        ]
        unseen += game.part(HELD_OUT_FROM, 1).stretches()
    kinds = np.array([_kind(stretch, label) for stretch in unseen for label in stretch.labels])

    with tempfile.TemporaryDirectory() as scratch:
        adaptation = adapt(label_channels(export, []), Path(scratch) / "adapted", base=base, seed=seed)
        models = [load_model(base), load_model(adaptation.folder.path), PreviousOther()]
    rows = []
    for model in models:
        outcome = measure(model, unseen)
        scores = {kind: float(100 * outcome.hits[kinds == kind].mean()) for kind in ("others", "own")}
        scores |= {"all": outcome.accuracy, "starts": outcome.starts, "follow_ups": outcome.follow_ups}
        rows.append(Row(model.name, scores, "rule" if model is models[-1] else "model"))
    columns = {
        "all": "Right parent",
        "others": "in replies to others",
        "own": "in own follow-ups",
        "starts": "Predicted starts",
        "follow_ups": "Predicted follow-ups",
    }
    title = f"STAC as chat: all {len(kinds):,} links in the last fifth of each game"
    return Table(
        "adaptation", title, columns, rows, [f"Adapted on {adaptation.links:,} links from before it."]
    )


def _games(data: Path) -> list[LabelledChannel]:
    return [
        LabelledChannel(
            game.messages,
            [Label(unit, tuple(heads), is_native=False) for unit, heads in game.parents.items()],
        )
        for game in stac_games.load(data, "train")
    ]


def _kind(channel: LabelledChannel, label: Label) -> str:
    if label.parents[-1] == label.position:
        return "start"
    own = channel.messages[label.parents[-1]].speaker == channel.messages[label.position].speaker
    return "own" if own else "others"
