"""The errors that a user can put right."""

from importlib.util import find_spec


class UnbraidError(Exception):
    """Its message names the cause and the remedy; the command prints it without a traceback."""


class InputError(UnbraidError):
    """A chat export, corpus or predictions file cannot be read."""


class ModelError(UnbraidError):
    """A model cannot be found, loaded or used for the task."""


def require_extra(extra: str, purpose: str, *modules: str) -> None:
    """Stop with the install command unless all of `modules` can be imported."""
    missing = [module for module in modules if find_spec(module) is None]
    if missing:
        raise UnbraidError(
            f"{purpose} needs the '{extra}' extra (missing: {', '.join(missing)}). "
            f"Install it with: pip install '.[{extra}]' in a clone of unbraid."
        )
