import logging
import shutil
from typing import Annotated, Literal

from typer import Argument

from unbraid.text.escaping import for_terminal

log = logging.getLogger(__name__)


def models(
    action: Annotated[
        Literal["list", "fetch", "show"], Argument(metavar="ACTION", help="list, fetch or show.")
    ] = "list",
    names: Annotated[list[str] | None, Argument(metavar="NAME|DIR", help="The models.")] = None,
) -> None:
    """List the models, fetch one for offline use, or show its card.

    `fetch` downloads the encoder that a model needs, and checks that the model loads. Without a name,
    `fetch` and `show` take `default`.
    """
    from unbraid.models.catalogue import list_models
    from unbraid.models.loading import load_model
    from unbraid.models.rules import RULES
    from unbraid.outputs.tables import as_grid

    if action == "list":
        rows = [
            [each.name, _availability(each.megabytes_to_fetch), each.description]
            for each in list_models(*names or ())
        ]
        print(as_grid([["Model", "Offline", "What it is"], *rows], width=shutil.get_terminal_size().columns))
        if not names:
            print(f"\nTrivial rules, to compare with: {', '.join(RULES)}.")
    elif action == "show":
        print(for_terminal("\n".join(each.card for each in list_models(*names or ["default"]))), end="")
    else:
        for name in names or ["default"]:
            load_model(name)
            log.info("%s is ready, and needs no network.", name)


def _availability(megabytes: int | None) -> str:
    if megabytes == 0:
        return "ready"
    return f"fetch {megabytes} MB" if megabytes else "fetch"
