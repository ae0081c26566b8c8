import re
import sys
from types import SimpleNamespace

from unbraid.cli import progress
from unbraid.cli.main import COMMANDS
from unbraid.formats import Summary
from unbraid.outputs.tables import as_grid


def test_help_lists_each_command_under_its_group(command):
    sections = dict(re.findall(r"^(\w[\w ]*):\n((?:  .*\n)+)", command("--help")[1], re.MULTILINE))
    assert list(sections) == ["Options", *COMMANDS]
    for group, modules in COMMANDS.items():
        assert all(f"  {module.rpartition('.')[2]} " in sections[group] for module in modules)


def test_progress_gives_the_share_and_the_rate_and_keeps_out_of_the_results(capsys, monkeypatch):
    monkeypatch.setattr(progress, "_SILENT_SECONDS", 0)
    monkeypatch.setenv("TERM", "xterm")
    for stream in (sys.stdout, sys.stderr):
        monkeypatch.setattr(stream, "isatty", lambda: True)
    with progress.tracked(["result\n"], SimpleNamespace(summary=Summary(2), progress=0.5)) as items:
        sys.stdout.writelines(items)
    out, err = capsys.readouterr()
    assert out == "result\n"
    assert re.search(r"25%.*1 message, [\d,]+ a second", err)


def test_a_grid_aligns_wide_letters_and_takes_markup_as_text():
    rows = [["", "F1"], ["日本語", "9.5 "], ["[red]a", "10.25"]]
    assert as_grid(rows, figures=True).splitlines() == ["           F1", "日本語   9.5", "[red]a  10.25"]


def test_models_are_listed_shown_and_fetched(command, monkeypatch, tmp_path):
    monkeypatch.setenv("UNBRAID_CACHE", str(tmp_path))
    monkeypatch.delenv("UNBRAID_ENCODER", raising=False)
    listing = command("models")[1]
    assert re.search(r"^default +fetch 23 MB", listing, re.MULTILINE)
    assert re.search(r"^lite +ready", listing, re.MULTILINE)
    assert command("models", "show", "lite")[1].startswith("# lite\n")
    assert command("models", "fetch", "lite") == (0, "", "lite is ready, and needs no network.\n")
    assert command("models", "show", "heavy")[0] == 1
