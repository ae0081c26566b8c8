import pytest

from unbraid.answers.requests import finding
from unbraid.cli.options import Inputs, ModelOptions
from unbraid.cli.running import judges
from unbraid.models.loading import load_model


@pytest.fixture
def log(tmp_path):
    path = tmp_path / "shed.log"
    path.write_text("[17:01] <ines> how do I oil the lathe?\n[17:02] <bo> ines: with way oil\n")
    return path


@pytest.mark.parametrize(("verb", "output"), [("analyze", "x.html"), ("questions", "x.csv")])
def test_the_named_model_judges_the_requests(command, log, monkeypatch, verb, output):
    asked, choose = [], finding.choose_heads
    monkeypatch.setattr(finding, "choose_heads", lambda model: asked.append(model) or choose(model))
    assert command(verb, log, "--model", "lite", "-o", log.with_name(output))[0] == 0
    assert asked == [[load_model("lite")]]


def test_saved_records_fetch_no_model_to_judge_them(command, log):
    saved = log.with_name("saved.jsonl")
    command("analyze", log, "--model", "lite", "-o", saved)
    assert judges(Inputs([str(saved)]), ModelOptions()) is None
