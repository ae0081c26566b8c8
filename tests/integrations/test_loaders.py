import pytest

import unbraid

CHAT = [
    {"id": "1", "speaker": "ann", "text": "how do I mount a drive?", "thread_root": "1"},
    {"id": "2", "speaker": "bo", "text": "lunch at noon", "thread_root": "2"},
    {"id": "3", "speaker": "cy", "text": "mount it with udisksctl", "thread_root": "1"},
]
OPTIONS = {"model": "previous", "tasks": ["threads"]}


@pytest.fixture
def chunks():
    return {chunk.id: chunk.text for chunk in unbraid.make_chunks(unbraid.stream(CHAT, **OPTIONS))}


def test_langchain_updates_a_store_in_place(chunks):
    pytest.importorskip("langchain_core")
    from langchain_core.embeddings import DeterministicFakeEmbedding
    from langchain_core.vectorstores import InMemoryVectorStore

    from unbraid.integrations.langchain import UnbraidLoader

    store = InMemoryVectorStore(DeterministicFakeEmbedding(size=4))
    store.add_documents(UnbraidLoader(CHAT[:2], **OPTIONS).load())
    store.add_documents(UnbraidLoader(CHAT, **OPTIONS).load())
    assert {key: entry["text"] for key, entry in store.store.items()} == chunks
    assert {entry["metadata"]["speakers"] for entry in store.store.values()} == {"ann, cy", "bo"}


def test_llamaindex_embeds_the_chunk_and_nothing_else(chunks):
    pytest.importorskip("llama_index.core")
    from llama_index.core.schema import MetadataMode

    from unbraid.integrations.llamaindex import UnbraidReader

    documents = UnbraidReader(**OPTIONS).load_data(CHAT, extra_info={"team": "ops"})
    assert {document.doc_id: document.get_content(MetadataMode.EMBED) for document in documents} == chunks
    assert documents[0].metadata["team"] == "ops"
    assert len(UnbraidReader(max_chars=30, **OPTIONS).load_data(CHAT)) > len(documents)
