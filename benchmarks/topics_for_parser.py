"""Would the parser gain from the topic head? Prints dev link F1 as links across topics are penalised.

python benchmarks/topics_for_parser.py DATA
"""

import sys
from pathlib import Path

import numpy as np

from unbraid.core.window import Window
from unbraid.corpora import molweni, stac
from unbraid.corpora.labelled import Arc
from unbraid.encoders.runtime import Graph
from unbraid.encoders.vector_cache import embed
from unbraid.metrics.discourse import score_arcs
from unbraid.models.heads.features.chat import Chat
from unbraid.models.heads.features.pairs import band_candidates
from unbraid.models.heads.model import Heads, read_heads
from unbraid.models.heads.topics.features import topic_inputs
from unbraid.models.loading import open_folder

PENALTIES = (0, 0.25, 0.5, 1, 2)


def main(data):
    model = Heads("default", read_heads(open_folder("default")), embed)
    segmenter = Graph(model.heads["topics"].files["topics.onnx"])
    for corpus in (molweni, stac):
        dialogues = corpus.load(data, "dev")
        predicted = {penalty: [] for penalty in PENALTIES}
        for dialogue in dialogues:
            band, rows = model.parse(Window.whole(dialogue.messages)), np.arange(len(dialogue.messages))
            parents = np.where(rows, rows - band.argmax(axis=1), -1)
            odds = np.exp(segmenter(topic_inputs(Chat.of(dialogue.messages, embed), [rows], parents))[0])
            passed = (odds / (1 + odds)).cumsum()
            crossed = passed[:, None] - passed[band_candidates(*band.shape)]
            for penalty, arcs in predicted.items():
                heads = rows - (band * np.exp(-penalty * crossed)).argmax(axis=1)
                arcs.append([Arc(int(heads[unit]), unit, "") for unit in range(1, len(rows))])
        scores = {
            penalty: round(score_arcs(dialogues, arcs)["link_f1"], 2) for penalty, arcs in predicted.items()
        }
        print(corpus.CREDIT, scores)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
