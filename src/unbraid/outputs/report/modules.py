"""Join the page's JavaScript modules into one script, because a single file cannot import.

The modules keep to `import { a, b } from "./c.js"` and `export` before a declaration, and have no cycles.
"""

import json
import posixpath
import re
from collections.abc import Callable

_IMPORT = re.compile(r'^import (\{[^}]*\}) from "([^"]+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:const|class|function|async function) (\w+))", re.MULTILINE)


def join_modules(entry: str, read: Callable[[str], str]) -> str:
    """Each module keeps a scope of its own, and runs after those that it imports."""
    joined: dict[str, str] = {}

    def add(path: str) -> str:
        def imported(match: re.Match[str]) -> str:
            other = posixpath.normpath(posixpath.join(posixpath.dirname(path), match[2]))
            return f"const {match[1]} = {add(other)};"

        module = f"modules[{json.dumps(path)}]"
        if path not in joined:
            source = _IMPORT.sub(imported, read(path))
            names = ", ".join(name for _, name in _EXPORT.findall(source))
            body = _EXPORT.sub(r"\1", source)
            joined[path] = f"{module} = (() => {{\n{body}return {{ {names} }};\n}})();\n"
        return module

    add(entry)
    return '"use strict";\nconst modules = {};\n' + "".join(joined.values())
