"""Write what release 0.1.0 offered and stored. Run it with that release installed, with every extra:

PYTHONPATH=tests python tests/promises/0.1.0/record.py

It imports that release's private modules, so a later release needs a script and a folder of its own.
"""

import json
import os
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import public_interface
import torch
from unbraid.benchmarks.registry import BENCHMARKS
from unbraid.training.checkpoint import Checkpoint
from unbraid.training.linking import export_linker

from unbraid.cli.main import main
from unbraid.formats import format_names
from unbraid.models.folder import Manifest
from unbraid.models.heads import write_heads
from unbraid.models.loading import RULES, SHIPPED
from unbraid.training.networks.linker import LinkerNetwork, LinkerShape
from unbraid.training.recipes import RECIPES

EXAMPLE = Path(__file__).resolve().parents[3] / "examples" / "help-channel.log"
os.chdir(Path(__file__).parent)


def run(*arguments):
    subprocess.run([sys.executable, "-m", "unbraid", *map(str, arguments)], check=True)


def write_untrained(name, encoder):
    torch.manual_seed(0)
    shape = LinkerShape(8, 4, 2, 4, size=8, token_size=2, vector_size=2 * bool(encoder), echoes=True)
    settings = {"feature_version": 2, "encoder": encoder}
    manifest = Manifest("heads", name, "A tiny linker with untrained weights.", ["threads"], settings)
    write_heads(Path(name), manifest, {"threads": export_linker("threads", [LinkerNetwork(shape).eval()])})


def save_and_stop(checkpoint, path, save=Checkpoint.save):
    save(checkpoint, path)
    raise KeyboardInterrupt


names = {
    "formats": format_names(),
    "models": [*SHIPPED, *RULES],
    "recipes": [*RECIPES],
    "benchmarks": [*BENCHMARKS],
}
interface = {
    "commands": public_interface.commands(),
    "signatures": public_interface.signatures(),
    "names": names,
}
Path("interface.json").write_text(json.dumps(interface, indent=1) + "\n")

for output in ("analysis.jsonl", "analysis.csv"):
    run("analyze", EXAMPLE, "--model", "lite", "-o", output)
run("convert", EXAMPLE, "-o", "messages.jsonl")
run("chunks", EXAMPLE, "--model", "lite", "-o", "chunks.jsonl")
for output in ("questions.jsonl", "questions.csv"):
    run("questions", EXAMPLE, "--model", "lite", "--all", "-o", output)

write_untrained("plain", None)
write_untrained("with-encoder", "Xenova/all-MiniLM-L6-v2")
replies = (
    {"id": n, "speaker": "abc"[n % 3], "text": f"note {n}", "reply_to": n - 2 if n > 1 else None}
    for n in range(1, 81)
)
Path("replies.jsonl").write_text("".join(json.dumps(reply) + "\n" for reply in replies))
adapt = ["adapt", "replies.jsonl", "--model", "plain", "--max-steps", "18", "-o"]
run(*adapt, "adapted")
for model in ("plain", "with-encoder", "adapted"):
    run("analyze", EXAMPLE, "--model", model, "--tasks", "threads", "-o", "links.jsonl")
    records = map(json.loads, Path("links.jsonl").read_text().splitlines())
    Path(f"{model}.json").write_text(json.dumps([[r["parent"], r["confidence"]] for r in records]) + "\n")

shutil.rmtree("interrupted.checkpoints", ignore_errors=True)
Checkpoint.save = save_and_stop
with suppress(SystemExit):
    main([*adapt, "interrupted"])
Path("links.jsonl").unlink()
