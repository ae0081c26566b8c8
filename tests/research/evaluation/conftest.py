import json

import pytest

from unbraid.cli.main import main


@pytest.fixture
def command(capsys, data):
    """Runs `unbraid WORDS --data DATA`; gives its output, parsed under --json, or its error if it `fails`."""

    def run(*words, fails=False):
        with pytest.raises(SystemExit) as stop:
            main([*map(str, words), "--data", str(data)])
        out, err = capsys.readouterr()
        assert bool(stop.value.code) == fails, err
        if fails:
            return err
        return json.loads(out) if "--json" in words else out

    return run
