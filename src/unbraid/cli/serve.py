import sys
from typing import Annotated

from typer import Option

from unbraid.cli.options import Inputs, ModelOptions
from unbraid.cli.progress import counted
from unbraid.core.files import name_of


def serve(
    inputs: Inputs,
    models: ModelOptions,
    port: Annotated[
        int | None,
        Option(metavar="N", min=0, max=65535, help="By default 8357, or a free one if that is taken."),
    ] = None,
    host: Annotated[
        str,
        Option(
            metavar="ADDRESS", help="Any but a loopback address needs a token: UNBRAID_TOKEN, or a new one."
        ),
    ] = "127.0.0.1",
    no_open: Annotated[bool, Option("--no-open", help="Do not open a browser.")] = False,
) -> None:
    """Read, search and correct an archive in a browser, and serve its JSON API.

    Given exports, it first indexes them into the cache folder.
    """
    from unbraid.integrations.server.serving import Server, archive_for

    with Server(host, port, token=None) as server:
        with counted() as progress:
            archive = archive_for(inputs.read(), models.settings(), progress)
        server.run(archive, name_of(inputs.paths), open_browser=sys.stderr.isatty() and not no_open)
