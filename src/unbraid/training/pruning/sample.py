"""The chat on which MiniLM is calibrated and pruned."""

import random
from pathlib import Path

from unbraid.corpora import gitter, irc, tiage
from unbraid.corpora.communities import load_channels
from unbraid.encoders.batches import Tokens
from unbraid.encoders.encoder import load_tokenizer
from unbraid.encoders.spec import MINILM
from unbraid.text.words import encoder_text


def sample_texts(data: Path, of_each_corpus: int) -> list[Tokens]:
    corpora = [corpus.load(data, "train") for corpus in (irc, gitter, tiage)]
    chosen = []
    for logs in [*corpora, load_channels(data, "pyscript", "train")]:
        texts = [message.text for log in logs for message in log.messages if message.kind == "message"]
        chosen += random.Random(0).sample(texts, of_each_corpus)
    tokenizer = load_tokenizer(MINILM)
    return [tokenizer.encode(encoder_text(text)).ids for text in chosen]
