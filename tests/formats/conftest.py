import json
import zipfile

import pytest

from unbraid.formats import read


@pytest.fixture
def save(tmp_path):
    """Write text, bytes or JSON to a file and return its path."""

    def save(content, name="export"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str | bytes) else json.dumps(content, indent=1)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return save


@pytest.fixture
def save_zip(tmp_path):
    def save_zip(members, name="export.zip"):
        with zipfile.ZipFile(tmp_path / name, "w", zipfile.ZIP_DEFLATED) as archive:
            for member, content in members.items():
                archive.writestr(member, content if isinstance(content, str | bytes) else json.dumps(content))
        return tmp_path / name

    return save_zip


@pytest.fixture
def fields(save):
    """Read some content and return the named fields of each message."""

    def fields(content, names, name="export", **options):
        source = content if hasattr(content, "is_file") else save(content, name)
        rows = [
            tuple(getattr(message, field) for field in names.split()) for message in read(source, **options)
        ]
        return rows if " " in names else [row[0] for row in rows]

    return fields
