"""The relation of each message to its parent."""

from collections.abc import Sequence

import numpy as np

from unbraid.core.arrays import Ints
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
        present * np.einsum("nd,nrd->nr", chat.bags, chat.bags[relatives]) * 2,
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


def label_links(graph: Graph, labels: Sequence[str], chat: Chat, parents: Ints) -> list[str | None]:
    """Nobody answers their own message, unless they say that they solved it."""
    scores = graph(relation_inputs(chat, parents))[0]
    best = scores.argmax(axis=1)
    for index in np.flatnonzero((parents >= 0) & (chat.speakers == chat.speakers[parents])):
        if labels[best[index]] == _ANSWER and not says_solved(chat.texts[index]):
            scores[index, best[index]] = -np.inf
            best[index] = scores[index].argmax()
    return [labels[label] if parent >= 0 else None for label, parent in zip(best, parents, strict=True)]
