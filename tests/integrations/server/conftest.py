from contextlib import ExitStack

import pytest
from invented_club import make_archive

import unbraid


@pytest.fixture(scope="package")
def archive(tmp_path_factory):
    with unbraid.Archive(make_archive(tmp_path_factory.mktemp("club") / "club.db")) as opened:
        yield opened


@pytest.fixture(scope="package")
def connect(archive):
    """A client that calls the application directly, with no socket."""
    pytest.importorskip("fastapi", reason="the server needs the serve extra")
    from fastapi.testclient import TestClient

    from unbraid.integrations.server.app import make_app

    with ExitStack() as stack:
        yield lambda token=None, address="http://localhost:8357": stack.enter_context(
            TestClient(make_app(archive, "club", token), base_url=address)
        )


@pytest.fixture(scope="package")
def client(connect):
    return connect()
