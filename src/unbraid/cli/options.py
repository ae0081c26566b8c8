"""The options that commands share.

A command takes a whole group by naming its class: `def chunks(inputs: Inputs, models: ModelOptions, ...)`.
"""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass, is_dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from unbraid.core.errors import UnbraidError

if TYPE_CHECKING:
    from unbraid.engine.llm.client import LanguageModel
    from unbraid.engine.options import AnalysisOptions
    from unbraid.formats import Reading

Output = Annotated[
    Path | None,
    Option("-o", "--output", metavar="FILE", readable=False, help="Write here, not to standard output."),
]
Format = Annotated[
    str | None, Option("--format", metavar="NAME", help="The input's format, if it is not recognised.")
]
Encoding = Annotated[
    str | None,
    Option(
        "--encoding", metavar="NAME", help="The input's encoding, such as cp932, if letters come out wrong."
    ),
]
Columns = Annotated[
    list[str] | None,
    Option("--column", metavar="FIELD=NAME", help="Which column holds a field, as in text=body. May repeat."),
]
Bots = Annotated[
    list[str] | None,
    Option("--bot", metavar="NAME", help="A speaker who is a bot, and so never asks or answers. May repeat."),
]
Staff = Annotated[
    list[str] | None,
    Option("--staff", metavar="NAME", help="A speaker whose questions are not requests. May repeat."),
]
ArchivePath = Annotated[
    Path, Argument(metavar="ARCHIVE", readable=False, help="An archive that `unbraid index` made.")
]
Pseudonymise = Annotated[
    bool,
    Option("--pseudonymise", "--pseudonymize", help="Replace people's names, in the text too, with numbers."),
]
Device = Annotated[str, Option(metavar="NAME", help="Where the encoder runs: cpu or cuda.")]


@dataclass(frozen=True)
class Inputs:
    paths: Annotated[
        list[str],
        Argument(metavar="INPUT", help="Exports, logs or folders; - for standard input."),
    ]
    format: Format = None
    column: Columns = None
    channel: Annotated[
        list[str] | None, Option(metavar="NAME", help="Read only this channel. May repeat.")
    ] = None
    since: Annotated[
        str | None,
        Option(
            metavar="DATE|7d",
            help="Skip messages before this ISO date, or keep the last 12h, 7d or 2w of the input.",
        ),
    ] = None
    until: Annotated[str | None, Option(metavar="DATE", help="Skip messages after this ISO date.")] = None
    date_order: Annotated[
        str | None, Option(metavar="ORDER", help="How to read 03/04/25: dmy, mdy or ymd.")
    ] = None
    workspace: Annotated[
        str | None,
        Option(metavar="NAME", help="The NAME in NAME.slack.com or NAME.zulipchat.com, for permalinks."),
    ] = None
    private: Annotated[
        bool, Option("--private", help="Also read the private messages in a meeting's chat.")
    ] = False
    with_chat: Annotated[
        bool, Option("--with-chat", help="Read a meeting's chat into its transcript, by time.")
    ] = False
    encoding: Encoding = None

    def read(self) -> "Reading":
        from unbraid.formats import read

        return read(
            self.paths,
            format=self.format,
            columns=column_names(self.column),
            channels=self.channel or None,
            since=self.since,
            until=self.until,
            date_order=self.date_order,
            workspace=self.workspace,
            private=self.private,
            with_chat=self.with_chat,
            encoding=self.encoding,
        )


@dataclass(frozen=True)
class ModelOptions:
    model: Annotated[
        list[str] | None,
        Option(
            metavar="NAME|DIR",
            help="One of `unbraid models`, or a model folder. "
            "May repeat: each takes over the tasks that it can do.",
        ),
    ] = None
    tasks: Annotated[str, Option(metavar="LIST", help="What to find.")] = "threads,relations,topics"
    single_thread: Annotated[
        bool, Option("--single-thread", help="Treat each channel as one conversation.")
    ] = False
    topic_detail: Annotated[
        float, Option(metavar="X", help="Above 1 for finer topics, below 1 for coarser ones.")
    ] = 1.0
    device: Device = "cpu"

    def settings(self) -> "AnalysisOptions":
        from unbraid.engine.options import AnalysisOptions

        return AnalysisOptions.of(self.model, self.tasks, self.single_thread, self.topic_detail, self.device)


@dataclass(frozen=True)
class LlmOptions:
    llm: Annotated[
        str | None,
        Option(
            "--llm",
            metavar="URL",
            help="Send chat text to this OpenAI-compatible server, with the key in UNBRAID_LLM_KEY.",
        ),
    ] = None
    llm_model: Annotated[str | None, Option(metavar="NAME", help="The model to ask there.")] = None
    llm_budget: Annotated[
        int | None, Option(metavar="TOKENS", min=0, help="The most tokens to spend.  [default: 200000]")
    ] = None

    def language_model(self) -> "LanguageModel | None":
        if self == LlmOptions():
            return None
        if not (self.llm and self.llm_model):
            raise UnbraidError("A language model needs both --llm URL and --llm-model NAME.")
        from unbraid.engine.llm.client import LanguageModel

        budget = LanguageModel.budget if self.llm_budget is None else self.llm_budget
        return LanguageModel(self.llm, self.llm_model, budget=budget)


def _refuse_llm(given: str | None) -> None:
    if given is not None:
        raise UnbraidError(
            "--llm ranks the doubtful links of a whole input, so it does not work on one that grows. "
            "Use it with analyze, chunks, questions or digest, which also read an archive."
        )


NoLlm = Annotated[
    str | None, Option("--llm", "--llm-model", "--llm-budget", hidden=True, callback=_refuse_llm)
]


def column_names(pairs: list[str] | None) -> dict[str, str] | None:
    names = {}
    for pair in pairs or ():
        field, equals, column = pair.partition("=")
        if not field or not equals:
            raise UnbraidError(f"--column takes FIELD=NAME, as in --column text=body, not {pair!r}.")
        names[field.strip()] = column
    return names or None


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of each dataclass parameter as options, and hand the command the dataclass."""
    groups: dict[str, Any] = {}
    flat: list[inspect.Parameter] = []
    for parameter in inspect.signature(command, eval_str=True).parameters.values():
        if is_dataclass(parameter.annotation):
            groups[parameter.name] = parameter.annotation
        else:
            flat.append(parameter)
    members = {name: inspect.signature(group).parameters for name, group in groups.items()}
    flat += [parameter for parameters in members.values() for parameter in parameters.values()]

    @functools.wraps(command)
    def call(**values: Any) -> None:
        built = {name: groups[name](**{key: values.pop(key) for key in members[name]}) for name in groups}
        command(**values, **built)

    flat = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in flat]
    call.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    call.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    return call
