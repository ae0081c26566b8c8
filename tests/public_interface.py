"""What the installed unbraid offers to programs, as plain data. It runs under any release."""

import inspect
from pkgutil import resolve_name

from typer.main import get_command

import unbraid
from unbraid.cli.main import build_app

BEYOND_THE_ROOT = [
    "unbraid.formats:format_names",
    "unbraid.formats:read_lines",
    "unbraid.formats:Reading.summary",
    "unbraid.formats:Context.skip",
    "unbraid.formats:Source.lines",
    "unbraid.formats:Source.error",
    "unbraid.integrations.langchain:UnbraidLoader",
    "unbraid.integrations.llamaindex:UnbraidReader",
]


def commands(command=None, name="unbraid"):
    """For each command, each spelling of each option, and each argument by its place."""
    command = command or get_command(build_app())
    found = {name: {}}
    for parameter in command.params:
        is_argument = parameter.param_type_name == "argument"
        place = sum(key.startswith("argument") for key in found[name])
        for key in [f"argument {place}"] if is_argument else parameter.opts + parameter.secondary_opts:
            repeats = parameter.multiple or parameter.nargs < 0
            kind = "flag" if getattr(parameter, "is_flag", False) else "values" if repeats else "value"
            found[name][key] = f"{kind}, {_default(parameter.required, parameter.default)}"
    for child, subcommand in getattr(command, "commands", {}).items():
        found |= commands(subcommand, f"{name} {child}")
    return found


def signatures():
    """For each function, class and public member, its parameters."""
    found = {}
    for name in [*(f"unbraid:{name}" for name in unbraid.__all__), *BEYOND_THE_ROOT]:
        value = resolve_name(name)
        found[name] = _parameters(value)
        for base in reversed(getattr(value, "__mro__", ())):
            if base.__module__.startswith("unbraid"):
                members = (member for member in vars(base) if not member.startswith("_"))
                found |= {f"{name}.{member}": _parameters(getattr(value, member)) for member in members}
    return found


def _parameters(value):
    if not callable(value) or (inspect.isclass(value) and issubclass(value, Exception)):
        return {}
    found = {}
    for place, (name, each) in enumerate(inspect.signature(value).parameters.items()):
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            found["*" if each.kind is each.VAR_POSITIONAL else "**"] = "any"
        else:
            kind = "keyword" if each.kind is each.KEYWORD_ONLY else f"place {place}"
            found[name] = f"{kind}, {_default(each.default is each.empty, each.default)}"
    return found


def _default(is_required, default):
    return "required" if is_required else f"default {default!r}"
