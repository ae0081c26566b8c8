"""Carry a worker's warnings to the user, who does not see its log."""

import logging
import sys
import threading
from collections.abc import Callable
from logging.handlers import BufferingHandler
from typing import Any, TypeVar

T = TypeVar("T")
Warnings = dict[str, str]
"""The words of each, under what it warns of. A run warns of each thing once."""


def noting_warnings(work: Callable[..., T], *arguments: Any) -> tuple[T, Warnings]:
    handler, thread = BufferingHandler(sys.maxsize), threading.get_ident()
    handler.addFilter(lambda record: record.thread == thread and record.levelno >= logging.WARNING)
    logging.getLogger("unbraid").addHandler(handler)
    try:
        result = work(*arguments)
    finally:
        logging.getLogger("unbraid").removeHandler(handler)
    return result, {getattr(each, "problem", each.getMessage()): each.getMessage() for each in handler.buffer}
