"""`unbraid check`."""

import logging
from typing import Annotated

from typer import Option

from unbraid.cli.options import Device, Inputs
from unbraid.cli.research.evaluate import Json

log = logging.getLogger(__name__)

_COLUMNS = {"replies_found": "Replies found", "threads_found": "Threads found", "starts": "Thread starts"}


def check(
    inputs: Inputs,
    model: Annotated[
        list[str] | None,
        Option(metavar="NAME|DIR", help="A model to check. May repeat. By default, default and lite."),
    ] = None,
    messages: Annotated[
        int, Option(metavar="N", min=2, help="Use the latest N, of the channels with most links.")
    ] = 5000,
    json: Json = False,
    device: Device = "cpu",
) -> None:
    """See how well the models find this chat's own replies, once those are hidden from them."""
    from unbraid.api import checking
    from unbraid.outputs.tables import Row, Table, as_json, as_text

    reading = inputs.read()
    results = checking.check(reading, models=model or (), messages=messages, device=device)
    log.info("%s", reading.summary)
    rows = [
        Row(
            result.model,
            {key: score for key in _COLUMNS if (score := getattr(result, key)) is not None},
            "rule" if result.model == checking.RULE else "model",
        )
        for result in results
    ]
    replies, thread_replies = results[0].replies, results[0].thread_replies
    notes = []
    if replies:
        notes.append(
            f"Replies found: of {replies:,} recorded replies, those given the very message that they answer "
            f"({_margin(replies)}). People press Reply when the parent is not obvious, so these are "
            "the hard cases."
        )
    if thread_replies:
        notes.append(
            f"Threads found: of {thread_replies:,} messages in recorded threads, those linked within their "
            f"thread ({_margin(thread_replies)})."
        )
    notes += [
        "Thread starts: the share of all messages that open a thread. The rule, which takes the last "
        "message by someone else, hardly opens any.",
        "`analyze` keeps every recorded link, and infers only the rest. `adapt` tunes a model to this chat.",
    ]
    tables = [Table("check", "This chat's own links, hidden from each model (%)", _COLUMNS, rows, notes)]
    print(
        as_json(tables, replies=replies, thread_replies=thread_replies) if json else as_text(tables), end=""
    )


def _margin(count: int) -> str:
    """The widest 95% interval of a share of so many."""
    return f"good to about {98 / count**0.5:.1f} points either way"
