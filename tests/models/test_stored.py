"""Users keep their model folders. If this fails, the change needs a new feature or format version."""

import json
from pathlib import Path

import numpy as np
import pytest

import unbraid
from unbraid.core.window import Window
from unbraid.models.heads.features.chat import Chat
from unbraid.models.heads.features.flow import flow_features
from unbraid.models.heads.features.similarity import similarity_features
from unbraid.models.heads.features.turns import Turns
from unbraid.models.heads.relations.labelling import relation_inputs
from unbraid.models.heads.topics.features import topic_inputs
from unbraid.models.loading import load_model

STORED = Path(__file__).parent / "stored"
FOREIGN = [unbraid.Message("Коллеги, как запустить сервер)"), unbraid.Message("なるほど、設定ですか？")]


def observe(folder):
    """What an untrained linker makes of a chat, and the mean of each input of the other heads."""
    messages = list(unbraid.read(STORED / "chat.jsonl"))
    chat = Chat.of(messages, lambda texts: np.float32([[np.cos(len(t)), np.sin(len(t))] for t in texts]))
    rows = np.arange(len(chat))
    return {
        "links": load_model(folder).link(Window.whole(messages))[:, :3].ravel().tolist(),
        "tokens": chat.tokens.sum(axis=1).tolist(),
        "echoes": similarity_features(chat, Turns(chat), 8).mean(axis=(0, 1)).tolist(),
        "flow": flow_features(chat, Turns(chat), 8)[0].mean(axis=0).tolist(),
        "flow_pairs": flow_features(chat, Turns(chat), 8)[1].mean(axis=(0, 1)).tolist(),
        "glosses": Chat.of(FOREIGN, None).glossed().tokens.sum(axis=1).tolist(),
        "relations": relation_inputs(chat, rows // 2 - 1)["links"].mean(axis=0).tolist(),
        "topics": topic_inputs(chat, [rows], rows // 2 - 1)["gaps"].mean(axis=0).tolist(),
    }


@pytest.mark.parametrize("version", ["v1", "v2", "v3"])
def test_a_stored_model_still_gives_what_it_gave(version):
    expected = json.loads((STORED / f"{version}.json").read_text())
    observed = observe(STORED / version)
    for name, values in expected.items():
        np.testing.assert_allclose(observed[name], values, atol=1e-3, err_msg=name)
