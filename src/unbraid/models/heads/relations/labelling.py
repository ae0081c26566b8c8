"""The relation of each message to its parent."""

from collections.abc import Sequence

import numpy as np

from unbraid.core.arrays import Floats, Ints
from unbraid.encoders.runtime import Graph
from unbraid.models.heads.features.chat import Chat
from unbraid.models.heads.features.messages import wording_features
from unbraid.models.heads.features.turns import squash
from unbraid.models.heads.requests.wording import says_solved

RELATIVES = 4
"""The parent, its parent, the first reply, and the message before in the thread."""
LINK_FEATURES = 4 * RELATIVES + 6
_ANSWER = "question-answer_pair"


def relation_inputs(chat: Chat, parents: Ints) -> dict[str, np.ndarray]:
    """Everything is measured within the thread, so a tangled chat reads like the dialogues of training."""
    size = len(chat)
    roots, ranks, elder_siblings, reply_counts = list(range(size)), [0] * size, [0] * size, [0] * size
    first_reply, previous, latest = [-1] * size, [-1] * size, list(range(size))
    for index, parent in enumerate(parents.tolist()):
        if parent < 0:
            continue
        root = roots[index] = roots[parent]
        previous[index], latest[root] = latest[root], index
        ranks[index] = ranks[previous[index]] + 1
        elder_siblings[index] = reply_counts[parent]
        reply_counts[parent] += 1
        if first_reply[parent] < 0:
            first_reply[parent] = index

    grandparents = np.where(parents < 0, -1, parents[parents])
    relatives = np.column_stack([parents, grandparents, first_reply, previous])
    present = relatives >= 0
    rank = np.array(ranks)
    columns = [
        present,
        present * (chat.speakers[relatives] == chat.speakers[:, None]),
        present * np.einsum("nd,nrd->nr", chat.vectors, chat.vectors[relatives]),
        present * np.take_along_axis(chat.overlaps, relatives, axis=1) * 2,
        squash(rank - rank[parents] - 1),
        1 / (1 + rank),
        squash(np.array(elder_siblings)),
        squash(np.array(reply_counts)),
        chat.speakers == chat.speakers[roots],
        present[:, 2] & (chat.speakers[first_reply] == chat.speakers[parents]),
    ]
    return {
        "messages": wording_features(chat),
        "tokens": chat.tokens,
        "vectors": chat.vectors,
        "relatives": np.where(present, relatives, size),
        "links": np.column_stack(columns).astype(np.float32),
    }


def label_links(
    graph: Graph, labels: Sequence[str], chat: Chat, parents: Ints, wanted: slice = slice(None)
) -> list[str | None]:
    """Of the `wanted` rows. Nobody answers their own message, unless they say that they solved it."""
    found: list[str | None] = [None] * len(chat)
    rows = np.arange(len(chat))[wanted][parents[wanted] >= 0]
    if not len(rows):
        return found
    scores = _scores(graph, relation_inputs(chat, parents), rows)
    is_own = chat.speakers[rows] == chat.speakers[parents[rows]]
    for at, (row, best) in enumerate(zip(rows.tolist(), scores.argmax(axis=1).tolist(), strict=True)):
        if labels[best] == _ANSWER and is_own[at] and not says_solved(chat.texts[row]):
            scores[at, best] = -np.inf
            best = scores[at].argmax()
        found[row] = labels[best]
    return found


def _scores(graph: Graph, inputs: dict[str, np.ndarray], rows: Ints) -> Floats:
    """The network reads only these rows and their relatives."""
    is_read = np.zeros(len(inputs["relatives"]) + 1, dtype=bool)
    is_read[rows] = is_read[inputs["relatives"][rows]] = is_read[-1] = True
    places = is_read.cumsum() - 1
    kept = {name: values[is_read[:-1]] for name, values in inputs.items()}
    return graph(kept | {"relatives": places[kept["relatives"]].clip(0)})[0][places[rows]]
