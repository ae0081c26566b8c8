"""Find the threads, discourse relations and topics in a chat log or transcript."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from unbraid.answers.chapters.finding import Chapter as Chapter
    from unbraid.answers.chapters.finding import find_chapters as find_chapters
    from unbraid.answers.chunks.chunking import Chunk as Chunk
    from unbraid.answers.chunks.chunking import make_chunks as make_chunks
    from unbraid.answers.digest.content import Digest as Digest
    from unbraid.answers.digest.making import make_digest as make_digest
    from unbraid.answers.requests.finding import Question as Question
    from unbraid.answers.requests.finding import find_questions as find_questions
    from unbraid.answers.requests.pairs import Pair as Pair
    from unbraid.answers.requests.pairs import find_pairs as find_pairs
    from unbraid.answers.threads import Thread as Thread
    from unbraid.answers.threads import Topic as Topic
    from unbraid.api.adapting import adapt as adapt
    from unbraid.api.analysis import Analysis as Analysis
    from unbraid.api.analysis import load as load
    from unbraid.api.analyzing import analyze as analyze
    from unbraid.api.analyzing import stream as stream
    from unbraid.api.checking import check as check
    from unbraid.api.indexing import index as index
    from unbraid.api.indexing import pseudonymise as pseudonymise
    from unbraid.archive.archive import Archive as Archive
    from unbraid.archive.results import Hit as Hit
    from unbraid.core.errors import InputError as InputError
    from unbraid.core.errors import ModelError as ModelError
    from unbraid.core.errors import UnbraidError as UnbraidError
    from unbraid.core.message import AnalyzedMessage as AnalyzedMessage
    from unbraid.core.message import Message as Message
    from unbraid.engine.live.follower import Follower as Follower
    from unbraid.engine.llm.client import LanguageModel as LanguageModel
    from unbraid.formats import read as read
    from unbraid.formats.catalogue import list_formats as list_formats
    from unbraid.integrations.server.serving import serve as serve
    from unbraid.models.catalogue import list_models as list_models
    from unbraid.models.loading import load_model as load_model
    from unbraid.outputs.chapters import write_chapters as write_chapters

__version__ = "0.2.0"

# Both libraries report usage unless told so before their import. Every worker passes here too.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

# Each name is imported on first use, so that `unbraid --help` does not wait for NumPy.
_EXPORTS = {
    "Analysis": "unbraid.api.analysis",
    "AnalyzedMessage": "unbraid.core.message",
    "Archive": "unbraid.archive.archive",
    "Hit": "unbraid.archive.results",
    "Follower": "unbraid.engine.live.follower",
    "Chapter": "unbraid.answers.chapters.finding",
    "find_chapters": "unbraid.answers.chapters.finding",
    "write_chapters": "unbraid.outputs.chapters",
    "Chunk": "unbraid.answers.chunks.chunking",
    "Digest": "unbraid.answers.digest.content",
    "InputError": "unbraid.core.errors",
    "LanguageModel": "unbraid.engine.llm.client",
    "Message": "unbraid.core.message",
    "ModelError": "unbraid.core.errors",
    "Pair": "unbraid.answers.requests.pairs",
    "Question": "unbraid.answers.requests.finding",
    "Thread": "unbraid.answers.threads",
    "Topic": "unbraid.answers.threads",
    "UnbraidError": "unbraid.core.errors",
    "adapt": "unbraid.api.adapting",
    "analyze": "unbraid.api.analyzing",
    "index": "unbraid.api.indexing",
    "pseudonymise": "unbraid.api.indexing",
    "list_formats": "unbraid.formats.catalogue",
    "list_models": "unbraid.models.catalogue",
    "load": "unbraid.api.analysis",
    "load_model": "unbraid.models.loading",
    "check": "unbraid.api.checking",
    "find_pairs": "unbraid.answers.requests.pairs",
    "find_questions": "unbraid.answers.requests.finding",
    "make_chunks": "unbraid.answers.chunks.chunking",
    "make_digest": "unbraid.answers.digest.making",
    "read": "unbraid.formats",
    "serve": "unbraid.integrations.server.serving",
    "stream": "unbraid.api.analyzing",
}
__all__ = list(_EXPORTS)


def __getattr__(name: str) -> Any:
    if name not in _EXPORTS:
        raise AttributeError(f"module 'unbraid' has no attribute {name!r}")
    return getattr(import_module(_EXPORTS[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_EXPORTS})
