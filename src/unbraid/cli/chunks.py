from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Option

from unbraid.cli.options import Inputs, LlmOptions, ModelOptions, Output
from unbraid.cli.running import analyzed
from unbraid.core.files import open_output
from unbraid.outputs.forms import choose_form


def chunks(
    inputs: Inputs,
    models: ModelOptions,
    llm: LlmOptions,
    output: Output = None,
    max_chars: Annotated[
        int | None, Option(metavar="N", help="The longest chunk, in characters.  [default: 2000]")
    ] = None,
    max_tokens: Annotated[int | None, Option(metavar="N", help="The longest chunk, in tokens.")] = None,
    tokenizer: Annotated[
        Path | None,
        Option(metavar="FILE", help="The tokenizer.json that counts them. By default all-MiniLM-L6-v2's."),
    ] = None,
    small_talk: Annotated[
        str,
        Option(metavar="WHAT", help="For threads that say nothing: merge a day's, drop them, or keep each."),
    ] = "merge",
    to: Annotated[
        str | None, Option(metavar="FORM", help="jsonl, the only form, whatever the suffix of -o.")
    ] = None,
) -> None:
    """Cut the threads into chunks for a search index, as JSON Lines."""
    from unbraid.answers.chunks.chunking import VERSION, make_chunks
    from unbraid.outputs.records import json_line

    choose_form(to, output, ("jsonl",))
    with analyzed(inputs, models, output, llm=llm) as records, open_output(output) as file:
        for chunk in make_chunks(
            records, max_chars=max_chars, max_tokens=max_tokens, tokenizer=tokenizer, small_talk=small_talk
        ):
            file.write(json_line({**asdict(chunk), "version": VERSION}))
