"""The recipes of the shipped models: each head in turn, over cached sentence vectors."""

from dataclasses import replace

import torch

from unbraid.core.errors import UnbraidError
from unbraid.encoders.spec import MINILM, MULTILINGUAL
from unbraid.encoders.vector_cache import embed_with
from unbraid.models.base import TASKS
from unbraid.models.folder import Manifest, ModelFolder
from unbraid.models.heads.features.chat import FEATURE_VERSION
from unbraid.models.heads.model import HEAD_TASKS, KIND, PROJECTION, read_heads, write_heads
from unbraid.models.loading import open_folder
from unbraid.training.fitting.checkpoint import edition_of
from unbraid.training.fitting.run import Run
from unbraid.training.heads import parser, projection, relations
from unbraid.training.heads.requests import trainer as requests
from unbraid.training.heads.settings import EDITIONS
from unbraid.training.heads.stage import Stage
from unbraid.training.heads.threads import trainer as threads
from unbraid.training.heads.topics import trainer as topics

_TRAINERS = {
    "threads": threads.train,
    "parser": parser.train,
    "relations": relations.train,
    "topics": topics.train,
    PROJECTION: projection.train,
    "requests": requests.train,
}
_DESCRIPTIONS = {
    "default": "Small heads over a frozen all-MiniLM-L6-v2 in int8, which is downloaded on first use.",
    "lite": "Small heads over structure, common words and word overlap. It needs no encoder and no download.",
    "accurate": "Another name for `default`.",
    "multilingual": "The heads of `default` over paraphrase-multilingual-MiniLM-L12-v2, for other languages.",
    "stac-parser": "A discourse parser for research. It trains on STAC, so it is not for commercial use.",
}
_LIMITS = [
    "Threads were learnt on English, Russian and Japanese; relations and topics on English alone.",
    "Threads were learnt on chat about software, and are less sure without names or reply links.",
    "The rarer relations are seldom predicted: four of the sixteen make up most of the training labels.",
]


def train(run: Run) -> ModelFolder:
    run = replace(run, edition=edition_of(run, EDITIONS))
    settings = run.settings(EDITIONS[run.edition][run.recipe])
    wanted = settings.heads.split(",")
    if unknown := set(wanted) - set(_TRAINERS):
        raise UnbraidError(
            f"--set heads: there is no head '{min(unknown)}'. Choose from {','.join(_TRAINERS)}."
        )
    if settings.teachers < 1:
        raise UnbraidError("--set teachers: it takes at least one.")
    encoder = MINILM if settings.encoder else None
    sketch = embed_with(encoder, sketches=True) if encoder and settings.sketches else None
    stage = Stage(run, settings, embed_with(encoder) if encoder else None, sketch)
    if settings.multilingual != (PROJECTION in wanted) or (settings.multilingual and not encoder):
        raise UnbraidError("The head 'projection' and --set multilingual=true go together, with an encoder.")
    manifest = Manifest(KIND, run.recipe, _DESCRIPTIONS[run.recipe], tasks=[], limits=_LIMITS)
    if settings.base:
        base = open_folder(settings.base)
        if base.manifest.kind != KIND or base.encoder != encoder:
            raise UnbraidError(
                f"--set base={settings.base}: its encoder is not that of {run.recipe}. Name another."
            )
        stage.heads = read_heads(base)
        manifest = replace(
            base.manifest, name=manifest.name, description=manifest.description, limits=_LIMITS
        )
    if settings.multilingual:
        manifest.scores.clear()  # They were measured with the English encoder.
    needs_parser = "relations" in wanted or ("topics" in wanted and settings.topics_see_links)
    if needs_parser and "parser" not in {*wanted, *stage.heads}:
        raise UnbraidError(
            "Relations and topics build on the parser. Add it to --set heads, or name a --set base."
        )

    steps = {
        "threads": settings.completer_steps + settings.community_steps
        if settings.community_steps
        else settings.thread_steps,
        "parser": settings.parser_steps,
        "relations": settings.relation_steps,
        "topics": settings.topic_steps,
        "requests": settings.request_steps,
    }
    for name, train_head in _TRAINERS.items():
        if name in wanted:
            torch.manual_seed(run.seed)
            trained = train_head(stage)
            stage.heads[name] = trained.head
            manifest.scores.update(trained.scores)
            manifest.training_data.update(trained.corpora)
            if name in steps:
                count = min(steps[name], run.max_steps or steps[name])
                manifest.training[name] = f"seed {run.seed}, {count:,} steps"

    heads = {name: stage.heads[name] for name in _TRAINERS if name in stage.heads}
    manifest = replace(
        manifest,
        tasks=[task for task in TASKS if task in map(HEAD_TASKS.get, heads)],
        settings={
            "feature_version": FEATURE_VERSION,
            "encoder": MULTILINGUAL if settings.multilingual else encoder,
            "sketches": sketch is not None and not settings.multilingual,
        },
    )
    return write_heads(run.output, manifest, heads)
