"""Zulip's topics as threads, and the addresses of its messages."""

from collections.abc import Iterable, Iterator
from urllib.parse import quote

from unbraid.core.disk_map import DiskMap
from unbraid.core.message import Message
from unbraid.formats.context import Context
from unbraid.formats.identity import amended
from unbraid.formats.parsing.ordering import by_time

_NO_TOPIC = ("", "(no topic)", "general chat", "\x07")


def topic_name(subject: str) -> str | None:
    """Resolving a topic puts a tick before its name."""
    name = subject.removeprefix("✔ ").strip()
    return None if name in _NO_TOPIC else name


def threaded(messages: Iterable[Message], context: Context) -> Iterator[Message]:
    """In order of time, each in the thread of its topic, which it has as its `thread_title`."""
    roots = DiskMap()
    for message in by_time(messages, context):
        if message.thread_title:
            key = ascii((message.channel, message.thread_title.casefold()))
            roots[key] = root = roots.get(key) or message.id
            message = amended(message, thread_root=root)
        yield message


def kind_of(text: str, email: str, is_bot: bool = False) -> str:
    if email.startswith("notification-bot@"):
        return "system"
    if is_bot or "-bot@" in email:
        return "bot"
    return "deleted" if text == "(deleted)" else "action" if text.startswith("/me ") else "message"


def permalink(context: Context, stream: object, subject: str, id: str) -> str | None:
    """`--workspace` is the NAME in NAME.zulipchat.com, or the whole host."""
    host = (context.options.workspace or "").removeprefix("https://").rstrip("/")
    if not host or not stream:
        return None
    topic = quote(subject, safe="", errors="replace").replace(".", "%2E").replace("%", ".")
    host = host if "." in host else f"{host}.zulipchat.com"
    return f"https://{host}/#narrow/stream/{stream}/topic/{topic}/near/{id}"
