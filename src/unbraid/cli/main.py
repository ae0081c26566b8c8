"""The `unbraid` command."""

import errno
import functools
import io
import logging
import os
import sys
from collections.abc import Callable
from importlib import import_module
from pkgutil import resolve_name
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperGroup

from unbraid import __version__
from unbraid.cli.options import with_groups
from unbraid.cli.progress import CLEAR_LINE
from unbraid.cli.research.study import STUDIES
from unbraid.core.errors import UnbraidError
from unbraid.core.garbage import collect_garbage_seldom
from unbraid.text.escaping import for_terminal

# Each is the function of that name in the module of that name, which imports heavy things only when called.
COMMANDS = {
    "Everyday": [
        "analyze",
        "index",
        "search",
        "serve",
        "questions",
        "digest",
        "formats",
        "chapters",
    ],
    "Archives": [
        "status",
        "forget",
        "mcp",
    ],
    "For programs": [
        "chunks",
        "pairs",
        "convert",
        "follow",
    ],
    "Models": [
        "models",
        "check",
        "adapt",
    ],
    "Research": [
        "research.evaluate",
        "research.train",
    ],
}


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"unbraid {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Find the threads, discourse relations and topics in a chat log or transcript."""


class _GroupedCommands(TyperGroup):
    """Typer groups commands only in its rich help, which is slow to import."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        commands: dict[str, Any] = dict(self.commands)
        width = max(map(len, commands))
        for group in COMMANDS:
            rows = [
                (name.ljust(width), command.get_short_help_str(200))
                for name, command in commands.items()
                if command.rich_help_panel == group
            ]
            with formatter.section(group):
                formatter.write_dl(rows)


def build_app() -> typer.Typer:
    app = typer.Typer(
        cls=_GroupedCommands,
        callback=_root,
        add_completion=False,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    for group, modules in COMMANDS.items():
        for module in modules:
            name = module.rpartition(".")[2]
            command = getattr(import_module(f"unbraid.cli.{module}"), name)
            app.command(name, rich_help_panel=group)(_ending_at_closed_pipe(with_groups(command)))
    study = typer.Typer(help="Run the analyses and experiments of the two papers.", no_args_is_help=True)
    for name, target in STUDIES.items():
        study.command(name)(_ending_at_closed_pipe(with_groups(resolve_name(target))))
    app.add_typer(study, name="study", rich_help_panel="Research")
    return app


def _ending_at_closed_pipe(command: Callable[..., None]) -> Callable[..., None]:
    """`unbraid ... | head` is a success."""

    @functools.wraps(command)
    def call(**values: Any) -> None:
        try:
            command(**values)
            sys.stdout.flush()
        except BrokenPipeError:
            _discard_unwritten_output()

    return call


def _discard_unwritten_output() -> None:
    """Or Python would try to flush it once more at exit, and complain."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


class _StandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = f"{record.levelname.lower()}: " if record.levelno >= logging.WARNING else ""
        clear = CLEAR_LINE if sys.stderr.isatty() else ""
        print(f"{clear}{prefix}{for_terminal(record.getMessage())}", file=sys.stderr, flush=True)


def main(arguments: list[str] | None = None) -> NoReturn:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n", write_through=False)
    collect_garbage_seldom()
    log = logging.getLogger("unbraid")
    handler = _StandardError()
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        build_app()(arguments, prog_name="unbraid")
    except UnbraidError as error:
        log.error("%s", error)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        remedy = " The output is incomplete; free some space and run again." * (error.errno == errno.ENOSPC)
        log.error("%s%s.%s", place, error.strerror or error, remedy)
        _discard_unwritten_output()
    finally:
        log.removeHandler(handler)
    sys.exit(1)
