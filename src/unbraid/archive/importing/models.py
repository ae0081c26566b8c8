"""Which models and options an archive's records come from."""

import logging
from dataclasses import asdict, replace
from pathlib import Path

from unbraid.archive.store.database import Connection, setting, store_setting
from unbraid.engine.options import AnalysisOptions
from unbraid.engine.pipeline import Pipeline
from unbraid.models.base import TASKS, Model
from unbraid.models.folder import MANIFEST
from unbraid.models.loading import SHIPPED

log = logging.getLogger(__name__)


def stored_options(database: Connection) -> AnalysisOptions | None:
    models = setting(database, "models")
    if models is None:
        return None
    return AnalysisOptions(
        tuple(Path(name) if Path(name).is_absolute() else name for name in models),
        tuple(setting(database, "tasks")),
        setting(database, "single_thread"),
        setting(database, "topic_detail"),
        "cpu",
    )


def completed(asked: AnalysisOptions, stored: AnalysisOptions | None) -> AnalysisOptions:
    """Without a named model, whatever is left at its default is as the archive has it."""
    if stored is None or asked.models:
        return asked
    return replace(
        stored,
        tasks=stored.tasks if asked.tasks == TASKS else asked.tasks,
        single_thread=asked.single_thread or stored.single_thread,
        topic_detail=stored.topic_detail if asked.topic_detail == 1 else asked.topic_detail,
        device=asked.device,
    )


def requests_model(database: Connection) -> list[str]:
    """The archive's models that can still be loaded. The last with heads for requests judges them."""
    names = setting(database, "models") or ()
    return ["lite", *(name for name in names if name in SHIPPED or (Path(name) / MANIFEST).is_file())]


def encoding_model(pipeline: Pipeline) -> Model | None:
    return next((model for model in reversed(pipeline.models) if model.encoder is not None), None)


def adopt(database: Connection, options: AnalysisOptions, pipeline: Pipeline) -> bool:
    """Record the models. If they are not those of the stored decisions, every window waits for them again."""
    pinned = replace(options.pinned_to(pipeline), device="cpu")
    store_setting(database, "models", list(map(str, pinned.models)))
    known = setting(database, "fingerprint")
    if known == pinned.fingerprint():
        return False
    if known is not None:
        log.info("The models or their options have changed, so the whole archive is analysed again.")
    store_setting(database, "fingerprint", pinned.fingerprint())
    for name in ("tasks", "single_thread", "topic_detail"):
        store_setting(database, name, getattr(pinned, name))
    model = encoding_model(pipeline)
    encoder = asdict(model.encoder.spec) if model and model.encoder else None
    if encoder != setting(database, "encoder"):
        store_setting(database, "encoder", encoder)
        database.execute("DELETE FROM vectors")
        database.execute("DELETE FROM passage_vectors")
    database.execute("DELETE FROM windows")
    return True
