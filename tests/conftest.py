import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def folder_from(variable, content):
    value = os.environ.get(variable)
    if not value or not Path(value).is_dir():
        pytest.skip(f"set {variable} to a folder with {content}")
    return Path(value)


@pytest.fixture(scope="session")
def corpora():
    return folder_from("UNBRAID_DATA", "the corpora of docs/research/benchmarks.md")


@pytest.fixture(scope="session")
def samples():
    return folder_from("UNBRAID_SAMPLES", "public sample exports")


@pytest.fixture(scope="session")
def reference():
    return folder_from("UNBRAID_REFERENCE", "irc-dev-second-annotation.txt")


@pytest.fixture(scope="session")
def needs_encoder():
    from unbraid.encoders.encoder import EncoderUnavailableError, load_encoder

    try:
        load_encoder()
    except EncoderUnavailableError as error:
        pytest.skip(str(error))


@pytest.fixture
def data(tmp_path):
    """A folder of tiny invented corpora."""
    from invented_corpora import write_corpora

    return write_corpora(tmp_path / "data")


@pytest.fixture
def command(capsys):
    """Runs `unbraid` in this process, and gives its status, output and errors."""
    from unbraid.cli.main import main

    def run(*arguments):
        with pytest.raises(SystemExit) as ending:
            main(list(map(str, arguments)))
        return ending.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def llm_server(monkeypatch, tmp_path):
    """A mock language model. Answers are cached in `tmp_path`, and `waits` notes the pauses not taken."""
    from mock_llm import serving

    from unbraid.engine.llm import client

    monkeypatch.setattr(client, "cache_folder", lambda: tmp_path / "cache")
    monkeypatch.delenv("UNBRAID_LLM_KEY", raising=False)
    with serving() as server:
        server.waits = []
        monkeypatch.setattr(client, "sleep", server.waits.append)
        yield server
