"""A LlamaIndex reader."""

from collections.abc import Iterator, Mapping
from typing import Any

from unbraid.core.errors import require_extra
from unbraid.integrations.source import Tokenizer, documents

require_extra("llamaindex", "The LlamaIndex reader", "llama_index")

from llama_index.core.readers.base import BaseReader  # noqa: E402
from llama_index.core.schema import Document  # noqa: E402


class UnbraidReader(BaseReader):  # type: ignore[misc]
    """One document for each chunk of a chat export, with the chunk's stable id.

    The limits are those of `unbraid.make_chunks`; `options`, those of `unbraid.analyze`.
    """

    def __init__(
        self,
        *,
        max_chars: int | None = None,
        max_tokens: int | None = None,
        tokenizer: Tokenizer = None,
        **options: Any,
    ) -> None:
        self._settings = (max_chars, max_tokens, tokenizer, options)

    def lazy_load_data(self, source: Any, extra_info: Mapping[str, Any] | None = None) -> Iterator[Document]:
        for identifier, text, own in documents(source, *self._settings):
            metadata = {**(extra_info or {}), **own}
            # LlamaIndex would put the metadata before the text, and so break the limit.
            yield Document(
                id_=identifier,
                text=text,
                metadata=metadata,
                excluded_embed_metadata_keys=list(metadata),
                excluded_llm_metadata_keys=list(metadata),
            )
