"""A LangChain document loader."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from unbraid.core.errors import require_extra
from unbraid.integrations.source import Tokenizer, documents

require_extra("langchain", "The LangChain loader", "langchain_core")

from langchain_core.document_loaders import BaseLoader  # noqa: E402
from langchain_core.documents import Document  # noqa: E402


class UnbraidLoader(BaseLoader):  # type: ignore[misc]
    """One document for each chunk of a chat export, with the chunk's stable id.

    The limits are those of `unbraid.make_chunks`; `source` and `options`, those of `unbraid.analyze`.
    """

    def __init__(
        self,
        source: Any,
        *,
        max_chars: int | None = None,
        max_tokens: int | None = None,
        tokenizer: Tokenizer = None,
        **options: Any,
    ) -> None:
        self._documents = partial(documents, source, max_chars, max_tokens, tokenizer, options)

    def lazy_load(self) -> Iterator[Document]:
        for identifier, text, metadata in self._documents():
            yield Document(id=identifier, page_content=text, metadata=metadata)
