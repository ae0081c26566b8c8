"""The model card, generated from the manifest so that the two cannot disagree."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from unbraid.models.folder import Manifest


def render_card(manifest: "Manifest") -> str:
    scores = {name: f"{score:.1f}" for name, score in manifest.scores.items()}
    sections = {
        "Training data": _table("Corpus", "Credit and licence", manifest.training_data),
        "Scores on development data": _table("Measure", "Score", scores),
        "Training": _table("Setting", "Value", manifest.training),
        "Limits": _bullets(manifest.limits),
    }
    parts = [f"# {manifest.name}", manifest.description, f"Tasks: {', '.join(manifest.tasks)}."]
    parts += [f"## {title}\n\n{body}" for title, body in sections.items() if body]
    return "\n\n".join(parts) + "\n"


def _table(left: str, right: str, rows: Mapping[str, object]) -> str:
    if not rows:
        return ""
    return "\n".join([f"| {left} | {right} |", "|---|---|", *(f"| {key} | {rows[key]} |" for key in rows)])


def _bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)
