"""Find the threads, discourse relations and topics in a chat log or transcript."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from unbraid.analysis import Analysis as Analysis
    from unbraid.analysis import Thread as Thread
    from unbraid.analysis import Topic as Topic
    from unbraid.api import analyze as analyze
    from unbraid.api import stream as stream
    from unbraid.chunks.chunking import Chunk as Chunk
    from unbraid.chunks.chunking import make_chunks as make_chunks
    from unbraid.engine.live import Follower as Follower
    from unbraid.errors import InputError as InputError
    from unbraid.errors import ModelError as ModelError
    from unbraid.errors import UnbraidError as UnbraidError
    from unbraid.formats import read as read
    from unbraid.message import AnalyzedMessage as AnalyzedMessage
    from unbraid.message import Message as Message
    from unbraid.outputs.stored import load as load
    from unbraid.questions.finding import Question as Question
    from unbraid.questions.finding import find_questions as find_questions

__version__ = "0.1.0"

# Each name is imported on first use, so that `unbraid --help` does not wait for NumPy.
_EXPORTS = {
    "Analysis": "unbraid.analysis",
    "AnalyzedMessage": "unbraid.message",
    "Follower": "unbraid.engine.live",
    "Chunk": "unbraid.chunks.chunking",
    "InputError": "unbraid.errors",
    "Message": "unbraid.message",
    "ModelError": "unbraid.errors",
    "Question": "unbraid.questions.finding",
    "Thread": "unbraid.analysis",
    "Topic": "unbraid.analysis",
    "UnbraidError": "unbraid.errors",
    "analyze": "unbraid.api",
    "load": "unbraid.outputs.stored",
    "find_questions": "unbraid.questions.finding",
    "make_chunks": "unbraid.chunks.chunking",
    "read": "unbraid.formats",
    "stream": "unbraid.api",
}
__all__ = list(_EXPORTS)


def __getattr__(name: str) -> Any:
    if name not in _EXPORTS:
        raise AttributeError(f"module 'unbraid' has no attribute {name!r}")
    return getattr(import_module(_EXPORTS[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_EXPORTS})
