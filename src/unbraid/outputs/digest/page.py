"""A digest as one HTML page. It has no script and loads nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from importlib.resources import files
from statistics import median

from jinja2 import Environment

from unbraid.answers.digest.content import Digest, Totals
from unbraid.outputs.amounts import counted, duration
from unbraid.outputs.digest.outline import day, outline
from unbraid.text.escaping import for_terminal

_OUTLIER = 6
_STEP_NAMES = {1: "an hour", 6: "in six hours", 24: "a day", 168: "a week", 672: "in four weeks"}


@dataclass(frozen=True)
class _Bar:
    value: float
    part: float
    """How much of it is drawn solid."""
    hint: str
    is_current: bool


@dataclass(frozen=True)
class _Plot:
    title: str
    bars: list[_Bar]
    top: float
    top_label: str


def as_page(digest: Digest) -> str:
    template = files(__package__).joinpath("page.html").read_text(encoding="utf-8")
    page = Environment(autoescape=True, keep_trailing_newline=True, trim_blocks=True, lstrip_blocks=True)
    trend = digest.trend if len(digest.trend) > 2 else ()
    ends = [_when(step, trend) for step in (*trend[:1], *trend[-1:])]
    plots = _plots(trend, digest.totals) if trend else []
    return for_terminal(page.from_string(template).render(outline=outline(digest), plots=plots, ends=ends))


def _plots(trend: Sequence[Totals], period: Totals) -> list[_Plot]:
    messages, requests, delays = [], [], []
    for step in trend:
        when, is_current = _when(step, trend), (step.end or "") > (period.start or "")
        messages.append(
            _Bar(step.messages, step.messages, f"{when}: {counted(step.messages, 'message')}", is_current)
        )
        requests.append(
            _Bar(step.requests, step.answered, f"{when}: {step.answered} of {step.requests}", is_current)
        )
        delay = step.median_seconds
        hint = f"{when}: {'no answers' if delay is None else duration(delay)}"
        delays.append(_Bar(delay or 0, delay or 0, hint, is_current))
    tops = [max(bar.value for bar in bars) for bars in (messages, requests, delays)]
    # One slow answer on a quiet day must not flatten the rest.
    usual = median(bar.value for bar in delays if bar.value) if tops[2] else 0
    slowest = min(tops[2], _OUTLIER * usual)
    plots = [
        _Plot(f"Messages {_STEP_NAMES.get(_hours(trend), 'a year')}", messages, tops[0], f"{tops[0]:,}"),
        _Plot("Requests, and those answered", requests, tops[1], f"{tops[1]:,}"),
        _Plot(
            "Median time to a first answer",
            delays,
            slowest,
            duration(slowest) + " or more" * (slowest < tops[2]),
        ),
    ]
    return [plot for plot in plots if plot.top]


def _hours(trend: Sequence[Totals]) -> int:
    first, second = (datetime.fromisoformat(step.end or "") for step in trend[:2])
    return round((second - first).total_seconds() / 3600)


def _when(step: Totals, trend: Sequence[Totals]) -> str:
    """Where it ends."""
    return day(step.end, clock=_hours(trend) < 24, year=_hours(trend) > 168)
