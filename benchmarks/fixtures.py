"""Small inputs for every reader, taken from the tests as they run, so that a new reader is never left out."""

import io
import json
import sys
from base64 import b64decode, b64encode
from collections import Counter, defaultdict
from pathlib import Path

from unbraid.formats import Reading, ReadOptions, Source, format_names
from unbraid.formats.inputs.archives import unpacked
from unbraid.formats.inputs.claims import Input
from unbraid.formats.inputs.pairing import inputs_in
from unbraid.formats.inputs.source import container

ROOT = Path(__file__).parents[1]
LARGEST_BYTES = 8000
MOST_IN_A_FORMAT = 40


def load(cache=None):
    """Each format's fixtures, as maps from paths to bytes. A lone file's path starts with a slash."""
    if cache and cache.exists():
        stored = json.loads(cache.read_text())
    else:
        stored = _from_tests()
        if cache:
            cache.write_text(json.dumps(stored))
    if missing := [name for name in format_names() if name not in stored]:
        sys.exit(f"No test reads a small file of these formats: {', '.join(missing)}")
    return {
        name: [{path: b64decode(data) for path, data in files.items()} for files in stored[name]]
        for name in format_names()
    }


def _from_tests():
    import pytest

    found = defaultdict(list)
    messages = Input.messages

    def recording(self, context):
        yield from messages(self, context)
        source = self.source
        if self.format and not source.live and source.size <= LARGEST_BYTES:
            files = source.files or {f"/{source.path.name}": source}
            found[self.format].append(
                {path: b64encode(b"".join(file.raw_blocks())).decode() for path, file in files.items()}
            )

    Input.messages = recording
    try:
        pytest.main(["-q", "-k", "not test_round_trips or converted", str(ROOT / "tests/formats")])
    finally:
        Input.messages = messages
    distinct = {name: list({json.dumps(each): each for each in all}.values()) for name, all in found.items()}
    return {name: each[:: 1 + len(each) // MOST_IN_A_FORMAT] for name, each in distinct.items()}


def reading(files, **options):
    """Read from memory."""
    sources = [
        (path, Source(f"export/{path.lstrip('/')}", lambda data=data: io.BytesIO(data), len(data)))
        for path, data in files.items()
    ]
    is_lone = sources[0][0].startswith("/")
    return Reading(
        lambda context: inputs_in(
            unpacked(sources[0][1]) if is_lone else container("export", sources, Counter()), context
        ),
        ReadOptions(**options),
    )
