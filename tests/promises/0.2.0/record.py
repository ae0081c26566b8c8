"""Write what release 0.2.0 offered and stored. Run it with that release installed, with every extra:

PYTHONPATH=tests python tests/promises/0.2.0/record.py
"""

import json
import os
from dataclasses import asdict
from pathlib import Path

import public_interface

import unbraid
from unbraid.formats import format_names
from unbraid.models.loading import SHIPPED
from unbraid.models.rules import RULES
from unbraid.research.evaluation.registry import BENCHMARKS
from unbraid.training.recipes import RECIPES

EXAMPLE = Path(__file__).resolve().parents[3] / "examples" / "help-channel.log"
os.chdir(Path(__file__).parent)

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

Path("chat.unbraid").unlink(missing_ok=True)
unbraid.index(list(unbraid.read(EXAMPLE))[:36], "chat.unbraid")
with unbraid.Archive("chat.unbraid") as archive:
    reply = next(record for record in archive.records() if record.parent)
    archive.split(reply.channel, reply.id)
    Path("records.jsonl").write_text("".join(json.dumps(asdict(each)) + "\n" for each in archive.records()))
