"""Chunks as the documents of LangChain and LlamaIndex. Each module needs the extra of its name."""
