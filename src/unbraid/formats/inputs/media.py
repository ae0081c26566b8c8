"""The files in an export that are never opened."""

import re
from pathlib import PurePath

_SUFFIXES = re.compile(
    r"\.(?:jpe?g|png|gif|webp|heic|svg|ico|tgs|mp[34]|mov|webm|3gp|mkv|m4a|opus|ogg|wav|aac|pdf|vcf|css|js"
    r"|woff2?|ttf)",
    re.IGNORECASE,
)


def is_media(path: PurePath) -> bool:
    return _SUFFIXES.fullmatch(path.suffix) is not None
