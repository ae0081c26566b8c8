"""An archive's pseudonyms, which every import shares. It keeps only salted hashes of the names."""

from functools import partial

from unbraid.archive.store.database import Connection, salted, scalar, setting, store_setting
from unbraid.core.errors import UnbraidError
from unbraid.formats.pseudonyms import Pseudonyms


def stored_pseudonyms(database: Connection, *, wanted: bool) -> Pseudonyms | None:
    """Once an archive is pseudonymised it stays so, whether or not an import asks."""
    if not setting(database, "pseudonymised"):
        if not wanted:
            return None
        if scalar(database, "SELECT 1 FROM messages UNION ALL SELECT 1 FROM forgotten"):
            raise UnbraidError(
                "This archive already holds real names. "
                "Make a new one: unbraid index ARCHIVE --pseudonymise -o new.db"
            )
    numbers = dict(database.execute("SELECT digest, number FROM pseudonyms"))
    return Pseudonyms(numbers, partial(salted, setting(database, "salt")))


def store_pseudonyms(database: Connection, pseudonyms: Pseudonyms) -> None:
    store_setting(database, "pseudonymised", True)
    database.executemany("INSERT OR IGNORE INTO pseudonyms VALUES (?, ?)", pseudonyms.numbers.items())
