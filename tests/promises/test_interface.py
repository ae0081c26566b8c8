"""A program written against a release keeps working: things may be added, never removed or changed."""

import json
from pathlib import Path

import public_interface
import pytest

from unbraid.formats import format_names
from unbraid.models.loading import SHIPPED
from unbraid.models.rules import RULES
from unbraid.research.evaluation.registry import BENCHMARKS
from unbraid.training.recipes import RECIPES


@pytest.fixture(
    params=sorted(Path(__file__).parent.glob("*/interface.json")), ids=lambda path: path.parent.name
)
def released(request):
    return json.loads(request.param.read_text())


def breaks(released, current):
    for name, before in released.items():
        if name not in current:
            yield f"{name} is gone"
            continue
        for parameter in {*before, *current[name]}:
            was, now = before.get(parameter), current[name].get(parameter)
            if was is None:
                is_kept = not now.endswith("required")
            else:
                is_optional_now = was.endswith("required") and str(now).startswith(
                    was.removesuffix("required")
                )
                is_kept = was == now or is_optional_now
            if not is_kept:
                yield f"{name}: {parameter} was {was}, and is {now}"


@pytest.mark.parametrize("part", ["commands", "signatures"])
def test_what_was_released_is_still_offered(released, part):
    assert list(breaks(released[part], getattr(public_interface, part)())) == []


def test_every_released_name_is_still_known(released):
    current = {
        "formats": format_names(),
        "models": [*SHIPPED, *RULES],
        "recipes": RECIPES,
        "benchmarks": BENCHMARKS,
    }
    assert [
        name for kind, names in released["names"].items() for name in names if name not in current[kind]
    ] == []


@pytest.mark.parametrize(
    ("current", "count"),
    [
        ({"f": {"a": "place 0, default 1", "b": "keyword, default 1", "c": "keyword, default 2"}}, 0),
        ({"f": {"a": "place 1, required", "b": "keyword, default 10", "c": "keyword, required"}}, 3),
        ({"f": {}}, 2),
        ({}, 1),
    ],
)
def test_a_break_is_noticed(current, count):
    assert len(list(breaks({"f": {"a": "place 0, required", "b": "keyword, default 1"}}, current))) == count
