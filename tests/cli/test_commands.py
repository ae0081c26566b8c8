import json
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from invented_chat import chat, write_chat

import unbraid

EXAMPLE = Path(__file__).parents[2] / "examples" / "help-channel.log"
RULES = ["--model", "previous", "--model", "no-boundary"]


def start(*arguments, **options):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen([sys.executable, "-m", "unbraid", *map(str, arguments)], **pipes, **options)


def test_help_imports_nothing_heavy():
    script = "import sys, unbraid.cli.main as m; m.build_app(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert not {"numpy", "onnxruntime", "torch", "jinja2", "distributed"} & set(loaded.stdout.split())


def test_every_export_exists():
    assert all(getattr(unbraid, name).__name__ == name for name in unbraid.__all__)


def test_the_example_is_untangled(command):
    status, out, err = command("analyze", EXAMPLE, "--model", "lite")
    (grub,) = (thread for thread in out.split("\n\n") if "update-grub" in thread)
    assert "GRUB_DEFAULT" in grub
    assert "syslog" not in grub
    assert (status, err) == (0, "Read 44 messages (irc).\n")


@pytest.mark.parametrize(
    ("name", "beginning"), [("a.jsonl", '{"id"'), ("a.CSV", "id,"), ("a.txt", "▸"), ("a.html", "<!doctype")]
)
def test_the_suffix_picks_the_form(command, tmp_path, name, beginning):
    assert command("analyze", EXAMPLE, *RULES, "-o", tmp_path / name)[:2] == (0, "")
    assert [path.read_text().lower().startswith(beginning) for path in tmp_path.iterdir()] == [True]


def test_converting_or_following_changes_no_record(command, tmp_path):
    command("convert", EXAMPLE, "-o", tmp_path / "messages.jsonl")
    expected = command("analyze", EXAMPLE, *RULES, "--to", "jsonl")[1]
    assert expected.count("\n") == 44
    assert command("analyze", tmp_path / "messages.jsonl", *RULES, "--to", "jsonl")[1] == expected
    assert command("follow", EXAMPLE, *RULES, "--until-end")[1] == expected

    both = command("follow", EXAMPLE, *RULES, "--until-end", "--provisional")[1]
    assert [json.loads(line)["final"] for line in both.splitlines()] == [False] * 44 + [True] * 44
    (tmp_path / "followed.jsonl").write_text(both)
    assert len(unbraid.load(tmp_path / "followed.jsonl").messages) == 44


@pytest.mark.parametrize(
    ("content", "options", "problem"),
    [
        (b"", [], "empty"),
        (bytes(range(256)) * 9, [], "binary"),
        (b"Dear diary", [], "--format"),
        (b"speaker,time,mood\nann,10:00,fine\n", ["--format", "csv"], "column"),
        (b'{"id": 1, "text": "a"}\n{"id": 1, "text": "b"}\n', [], "duplicate id"),
        (b'{"text": "a"}', ["--model", "."], "not a model folder"),
        (b'{"text": "a"}', ["--model", "larger"], "no model 'larger'"),
        (b'{"text": "a"}', ["--tasks", "thread"], "no task"),
        (b'{"text": "a"}', ["--to", "pdf"], "--to takes"),
        (b'{"text": "a"}', ["--column", "text"], "FIELD=NAME"),
        (b'{"text": "a"}', ["-o", "out.xlsx"], "suffix"),
        (b'{"text": "a"}', ["-o", "input"], "also an input"),
        (b'{"text": "a"}', ["--workers", "2", "--scheduler", "unused"], "only one"),
    ],
)
def test_bad_input_gets_one_message_and_harms_nothing(
    command, tmp_path, monkeypatch, content, options, problem
):
    monkeypatch.chdir(tmp_path)
    files = {"input": content, "out.jsonl": b"earlier"}
    for name in files:
        Path(name).write_bytes(files[name])
    status, out, err = command("analyze", "input", *RULES, "-o", "out.jsonl", *options)
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert err.startswith("error: ")
    assert problem in err
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == files


def test_a_closed_pipe_ends_quietly(tmp_path):
    with start("convert", write_chat(tmp_path / "chat.jsonl", chat(2000))) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_a_full_disk_keeps_the_earlier_output_and_the_run_resumes(command, tmp_path):
    source, output = write_chat(tmp_path / "chat.jsonl", chat(1500)), tmp_path / "out.jsonl"
    output.write_text("earlier")
    arguments = ["analyze", source, *RULES, "-o", output]
    with start(
        *arguments, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200_000,) * 2)
    ) as full:
        assert b"The earlier file is unchanged" in full.stderr.read()
    assert (full.returncode, output.read_text()) == (1, "earlier")
    assert "Resuming" in command(*arguments)[2]
    assert output.read_text() == command("analyze", source, *RULES, "--to", "jsonl")[1]


def test_a_killed_run_resumes(command, tmp_path):
    source, output = write_chat(tmp_path / "chat.jsonl", chat(2500)), tmp_path / "out.jsonl"
    arguments, partial = ["analyze", source, "--model", "lite"], tmp_path / ".out.jsonl.partial"
    with start(*arguments, "-o", output) as process:
        while process.poll() is None and not (partial.exists() and partial.stat().st_size):
            time.sleep(0.002)
        process.kill()
        process.stderr.read()  # Which ends only when the workers have gone too.
    if output.exists():
        pytest.skip("the run ended before it could be killed")
    assert "Resuming" in command(*arguments, "-o", output)[2]
    assert unbraid.load(output).messages == unbraid.analyze(source, model="lite").messages
    assert sorted(tmp_path.iterdir()) == [source, output]


def test_follow_answers_at_once_and_finishes_when_interrupted():
    with start("follow", "-", *RULES, "--provisional", "--quiet-time", 999) as process:
        for line in (b"[10:00] <ann> printer?\n", b"[10:01] <bob> ann: reboot it\n"):
            process.stdin.write(line)
            process.stdin.flush()
            assert json.loads(process.stdout.readline())["final"] is False
        process.send_signal(signal.SIGINT)
        assert [json.loads(line)["final"] for line in process.stdout] == [True, True]
        assert process.wait() == 0
