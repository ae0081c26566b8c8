import json
import zlib

import numpy as np
import pytest
from tiny_encoders import save_tiny_bert

SUBJECTS = ["bread oven flour", "train ticket station", "garden roses soil", "guitar chord string"]
TINY = {"pretraining_steps": "2", "pretraining_batch": "2", "steps": "2", "graph_heads": "2", "epochs": "1"}
TINY |= {"learning_rate": "1.5e-4"}


def invented_turns(number):
    """Two topics, each a question and two responses."""
    turns = []
    for subject in (SUBJECTS[number % 4], SUBJECTS[(number + 1 + number // 4 % 3) % 4]):
        first, second, third = subject.split()
        turns += [f"which {first} {second} ?", f"the {second} {third} {number}", f"ok {third} {first}"]
    return turns


def bag_of_words(texts):
    """Stands in for the sentence encoder."""
    vectors = np.full((len(texts), 384), 1e-3, dtype=np.float32)
    for row, text in zip(vectors, texts, strict=True):
        np.add.at(row, [zlib.crc32(word.encode()) % 384 for word in text.split()], 1)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


@pytest.fixture(scope="module", autouse=True)
def no_download():
    from unbraid.research.papers.mutual import dialogues
    from unbraid.research.papers.mutual.study import experiments

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(dialogues, "load_encoder", lambda: type("Encoder", (), {"encode": bag_of_words}))
        patch.setattr(dialogues, "embed", bag_of_words)
        patch.setattr(experiments, "embed", bag_of_words)
        patch.setattr("unbraid.encoders.vector_cache.embed", bag_of_words)
        yield


@pytest.fixture(scope="session")
def write_corpora(tmp_path_factory):
    """Invented corpora in the real layouts. `other_labels` keeps their text and changes every label."""

    def write(other_labels=False):
        data = tmp_path_factory.mktemp("corpora")
        cut, heads = (2, [0] * 5) if other_labels else (3, [0, 1, 0, 3, 4])
        arcs = [{"x": head, "y": unit, "type": "Comment"} for unit, head in enumerate(heads, 1)]
        texts = [invented_turns(number) for number in range(20)]
        parsed = [
            {
                "id": f"game{number}",
                "edus": [{"speaker": "AB"[at % 2], "text": text} for at, text in enumerate(turns)],
                "relations": arcs,
            }
            for number, turns in enumerate(texts)
        ]
        labelled = [[[text, str(int(at == cut))] for at, text in enumerate(turns)] for turns in texts]
        files = {
            "stac/train.json": parsed[:8],
            "stac/test.json": [*parsed[8:10], {"id": "one", "edus": parsed[0]["edus"][:1], "relations": []}],
            "molweni/MRC/train.json": {"data": {"dialogues": parsed[:6]}},
            "molweni/DP/test.json": parsed[10:12],
            "tiage/anno_train.json": dict(enumerate(labelled[:6])),
            "tiage/anno_test.json": dict(enumerate(labelled[6:8])),
        }
        contents = {name: json.dumps(content) for name, content in files.items()}
        for number, turns in enumerate(texts):
            contents[f"doc2dial/dialogue_{number}.txt"] = "\n".join([*turns[:cut], "=====", *turns[cut:]])
        for name, content in contents.items():
            (data / name).parent.mkdir(parents=True, exist_ok=True)
            (data / name).write_text(content)
        return data

    return write


@pytest.fixture(scope="session")
def data(write_corpora):
    return write_corpora()


@pytest.fixture(scope="session")
def chat(tmp_path_factory):
    path = tmp_path_factory.mktemp("chat") / "chat.jsonl"
    texts = [text for number in range(25) for text in invented_turns(number)]
    path.write_text("\n".join(json.dumps({"speaker": "AB"[at % 2], "text": t}) for at, t in enumerate(texts)))
    return path


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """Overrides that put a tiny random BERT in all three roles."""
    words = [*" ".join(SUBJECTS).split(), "which", "the", "ok"]
    bert = save_tiny_bert(tmp_path_factory.mktemp("bert"), words)
    return TINY | {f"{role}_encoder": bert for role in ("rhetoric", "topic", "coherence")}


@pytest.fixture(scope="session")
def trained(data, tiny, tmp_path_factory):
    from unbraid.training.fitting.run import Run
    from unbraid.training.recipes import train

    return train(Run("mutual-small", data, tmp_path_factory.mktemp("models") / "small", overrides=tiny))
