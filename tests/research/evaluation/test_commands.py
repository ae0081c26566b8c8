from dataclasses import replace

import pytest
from invented_corpora import IRC_LINKS, write

from unbraid.models.folder import write_model
from unbraid.models.loading import open_folder

GOLD = "".join(f"tuesday:{parent} {reply} -\n" for parent, reply in IRC_LINKS)


def rows(result, table=0):
    return {row["name"]: row["scores"] for row in result["tables"][table]["rows"]}


@pytest.mark.parametrize(
    ("benchmark", "model", "others"),
    [
        ("irc", "time-gap", ["previous (rule)", "previous-other (rule)", "structural (M) *"]),
        ("stac", "previous", ["random-matrix (rule)", "mutual learning *"]),
        ("tiage", "every-fourth", ["no-boundary (rule)", "random-matrix (rule)", "DialSTART *"]),
    ],
)
def test_a_model_stands_beside_the_rules_and_its_saved_predictions_score_the_same(
    command, tmp_path, benchmark, model, others
):
    file = tmp_path / "saved.jsonl"
    text = command("evaluate", benchmark, "--model", model, "--save-predictions", file)
    assert all(f"\n{name} " in text for name in [model, *others])
    scores = rows(command("evaluate", benchmark, "--predictions", file, "--json"))
    assert scores[str(file)] == scores[model]


def test_links_are_saved_for_the_official_scorer(command, tmp_path):
    command("evaluate", "irc", "--model", "previous", "--save-predictions", tmp_path / "links.txt")
    assert (tmp_path / "links.txt").read_text().startswith("tuesday:1 2 -\ntuesday:3 3 -\ntuesday:2 4 -\n")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_official_format_is_read_as_systems_write_it(command, tmp_path, encoding):
    file = tmp_path / "gold.out"
    content = "# a comment\n" + GOLD.replace("tuesday", "../data/test/tuesday.annotation.txt")
    file.write_text(content, encoding, newline="\r\n")
    scores = command("evaluate", "irc", "--predictions", file, "--json")["scores"]
    assert scores["link_f1"] == scores["exact_f1"] == scores["reply_accuracy"] == 100
    assert "ece" not in scores


def test_confidences_and_replies_are_scored(command, tmp_path):
    links = [[0, 2, 1], [3, 3, 1], [2, 4, 0.25], [1, 5, 1], [5, 6, 0.25], [5, 7, 0.25]]
    file = write(tmp_path / "links.jsonl", {"name": "tuesday", "links": links})
    scores = command("evaluate", "irc", "--predictions", file, "--without-mentions", "--json")["scores"]
    assert scores["parent_accuracy"] == pytest.approx(400 / 6)
    assert (scores["reply_accuracy"], scores["confident_half"]) == (75, 100)
    assert scores["ece"] == pytest.approx((1 / 3 - 1 / 4) / 2)


def test_relations_get_a_table_of_their_own(command, tmp_path):
    file = write(
        tmp_path / "arcs.jsonl", {"name": "game-0", "arcs": [[0, 1, "QAP"], [0, 2], [2, 3, "result"]]}
    )
    result = command("evaluate", "stac", "--predictions", file, "--json")
    assert (result["scores"]["link_f1"], result["scores"]["relation_f1"]) == pytest.approx((100, 100 / 3))
    assert rows(result, 1)["question-answer_pair"]["relation_r"] == 50


def test_transfer_on_dev_needs_none_of_the_test_channels(command):
    result = command("evaluate", "transfer", "--split", "dev", "--model", "previous", "--json")
    names = [table["name"] for table in result["tables"]]
    assert names == [
        "slack-dev",
        "gitter-dev",
        "irc-dev-without-mentions",
        "slack-links-dev-without-mentions",
        "invented-dev",
    ]
    assert "channel-two/*.test" in command("evaluate", "transfer", "--model", "previous", fails=True)


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("", "no predictions for 1 of the 1"),
        (GOLD + "nonsense\n", "line 7: expected"),
        (GOLD.replace("tuesday", "monday"), "'monday' is not in this split"),
        (GOLD + "tuesday:7 8 -\n", "8 is not a position from 0 to 7"),
        ('{"name": "tuesday", "links": [[0, 2, 97]]}', "97 is not a confidence"),
        ('{"name": "tuesday", "boundaries": [2]}', "line 1: expected"),
        ('{"format": "unbraid-predictions", "version": 2}', "not version 1"),
        (
            '{"format": "unbraid-predictions", "version": 1, "without_mentions": true}',
            "without_mentions = True",
        ),
    ],
)
def test_bad_predictions_are_refused(command, tmp_path, content, complaint):
    error = command("evaluate", "irc", "--predictions", write(tmp_path / "bad.txt", content), fails=True)
    assert "bad.txt" in error
    assert complaint in error


def test_missing_links_cost_recall_and_are_reported(command, tmp_path, caplog):
    file = write(tmp_path / "part.txt", "".join(GOLD.splitlines(keepends=True)[:3]))
    scores = command("evaluate", "irc", "--predictions", file, "--json")["scores"]
    assert (scores["link_p"], scores["link_r"]) == (100, 50)
    assert "no link for 3 labelled messages" in caplog.text


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("evaluate reddit", " irc, gitter,"),
        ("evaluate stac --without-mentions", "does not apply"),
        ("evaluate irc --predictions absent.txt", "Cannot read absent.txt"),
        ("evaluate irc --model previous --model time-gap --save-predictions out", "Name one --model"),
        ("study errors previous --corpus slack", "needs reply labels"),
        ("study distance previous -o plot.doc", "End it with"),
        ("study metrics previous", "too few points"),
    ],
)
def test_bad_options_are_refused(command, words, complaint):
    assert complaint in command(*words.split(), fails=True)


def test_a_failed_run_keeps_earlier_predictions(command, tmp_path):
    file = write(tmp_path / "saved.jsonl", "earlier")
    command("evaluate", "irc", "--model", "no-boundary", "--save-predictions", file, fails=True)
    assert file.read_text() == "earlier"


def test_errors_are_grouped_and_repairs_counted(command, tmp_path):
    other = write(tmp_path / "other.txt", GOLD.replace("6 7", "5 7").replace("0 4", "2 4"))
    result = command("study", "errors", "previous", other, "--split", "test", "--json")
    assert rows(result)["mention"] == {"messages": 4, "errors": 3, "rate": 75}
    assert (rows(result, 1)["mention"]["repaired"], rows(result, 1)["same speaker"]["broken"]) == (2, 1)


def test_accuracy_and_precision_by_distance(command):
    result = command("study", "distance", "previous", "--json")
    assert rows(result, 0)["previous"] == {"start": 100, "1": 100, "2": 0, "3-5": 0}
    assert rows(result, 1)["previous"] == {"start": 100, "1": 50, "2": 0}


@pytest.mark.parametrize(("study", "label"), [("distance", "Precision (%)"), ("metrics", "Exact F1")])
def test_plots_are_drawn(command, tmp_path, study, label):
    pytest.importorskip("matplotlib")
    gold, plot = write(tmp_path / "gold.txt", GOLD), tmp_path / "plot.svg"
    command("study", study, "previous", "time-gap", gold, "--split", "test", "-o", plot)
    assert label in plot.read_text()


def test_corpus_statistics(command):
    assert rows(command("study", "corpus", "slack", "--json"))["test"] == {
        "logs": 1, "labelled": 6, "threads": 4, "longer_threads": 2, "messages": 6, "speakers": 3,
    }  # fmt: skip


def test_a_model_that_read_dialseg711_is_marked(command, data, tmp_path):
    write(data / "dialseg711/dialseg_711.json", [{"dial_id": 0, "utterances": ["a"] * 4, "segments": [2, 2]}])
    lite = open_folder("lite")
    files = {name: lite.read(name) for name in lite.manifest.checksums}
    seen = write_model(tmp_path / "seen", replace(lite.manifest, training_data={"dialseg711": ""}), files)
    (table,) = command("evaluate", "dialseg711", "--model", "lite", "--model", seen.path, "--json")["tables"]
    assert [note.split()[0] for note in table["notes"] if "seen data" in note] == [str(seen.path)]
