import logging
from typing import Annotated

from typer import Option

from unbraid.cli.options import ArchivePath

log = logging.getLogger(__name__)


def forget(
    archive: ArchivePath,
    person: Annotated[str | None, Option(metavar="NAME|ID", help="Remove this person's messages.")] = None,
    channel: Annotated[str | None, Option(metavar="NAME", help="Remove this channel.")] = None,
) -> None:
    """Remove a person or a channel from an archive, for good.

    Later imports leave them out too. What other people wrote about a person stays.
    """
    from unbraid.archive.archive import Archive

    with Archive(archive) as opened:
        count = opened.forget(person=person, channel=channel)
    log.info("Removed %s message%s. Later imports will leave them out.", f"{count:,}", "s" * (count != 1))
