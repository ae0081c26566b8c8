"""Check `--llm` against a real server, with a few short requests about an invented chat.

    transformers serve HuggingFaceTB/SmolLM2-360M-Instruct --port 8000
    python benchmarks/llm_server.py http://127.0.0.1:8000/v1 HuggingFaceTB/SmolLM2-360M-Instruct

So small a model shows the protocol and not the quality: expect its links to be refused.
"""

import logging
import os
import sys
import tempfile

import unbraid

CHAT = [
    ("Marisol", "The greenhouse heater trips the fuse every night, what should I check?"),
    ("Henrike", "Is anyone going to the seed swap on Saturday?"),
    ("Tobias", "Move the pump to another circuit, together they draw too much"),
    ("Yusuf", "I am, with far too many tomato seeds"),
    ("Marisol", "Moved it and the fuse held, thanks"),
    ("Henrike", "Save me a few"),
]


def main(url: str, name: str) -> None:
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    messages = [{"speaker": speaker, "text": text} for speaker, text in CHAT]
    llm = unbraid.LanguageModel(url, name, budget=400)
    analysis = unbraid.analyze(messages, model="lite", llm=llm)
    texts = {record.id: record.text for record in analysis}
    for record in analysis:
        print(f"{record.text!r} -> {texts.get(record.parent or '')!r}, by {record.linked_by or 'lite'}")
    for talk in unbraid.make_digest(analysis, limit=1, model="lite", llm=llm).conversations:
        print(f"{talk.title!r}: {talk.summary!r}, cites {talk.cites}, by {talk.written_by or 'rule'}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["UNBRAID_CACHE"]:
        main(*sys.argv[1:])
