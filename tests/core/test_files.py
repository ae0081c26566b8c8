import os
import stat

import pytest

from unbraid.core.errors import UnbraidError
from unbraid.core.files import open_output


@pytest.fixture
def earlier(tmp_path):
    path = tmp_path / "out.txt"
    path.write_text("earlier")
    return path


def test_a_failure_leaves_the_earlier_file_and_nothing_else(earlier):
    with pytest.raises(FileNotFoundError), open_output(earlier) as file:
        file.write("x" * 100_000)
        raise FileNotFoundError("of the input, so not to be blamed on the output")
    assert [path.read_text() for path in earlier.parent.iterdir()] == ["earlier"]


def test_links_and_permissions_survive_and_leftovers_go(earlier):
    earlier.chmod(0o600)
    earlier.with_name(".out.txt.partial").write_text("from a run that was killed")
    link = earlier.with_name("link.txt")
    link.symlink_to(earlier)
    with open_output(link) as file:
        file.write("né\n")
    assert earlier.read_bytes() == "né\n".encode()
    assert stat.S_IMODE(earlier.stat().st_mode) == 0o600
    assert sorted(earlier.parent.iterdir()) == [link, earlier]


def test_two_runs_cannot_write_one_file(earlier):
    with open_output(earlier) as file:
        file.write("first")
        file.flush()
        with pytest.raises(UnbraidError, match="Another run"), open_output(earlier):
            pass
    assert earlier.read_text() == "first"


def test_a_named_pipe_is_written_and_not_replaced(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        with open_output(pipe) as file:
            file.write("through")
        assert reader.read() == "through"


@pytest.mark.parametrize(("name", "problem"), [(".", "is a folder"), ("absent/out.txt", "does not exist")])
def test_an_impossible_place_is_explained(tmp_path, name, problem):
    with pytest.raises(UnbraidError, match=problem), open_output(tmp_path / name):
        pass
