"""Training the two linear models that find a meeting's chapters."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator, default_rng
from safetensors.numpy import save
from scipy import optimize, sparse

from unbraid.core.arrays import Floats, Ints
from unbraid.corpora import invented_moves, qmsum
from unbraid.models.heads.model import Head
from unbraid.models.heads.topics.chapter_features import chapter_features
from unbraid.models.heads.topics.chaptering import FILE
from unbraid.models.heads.topics.moves import MOVES, move_chances, move_features
from unbraid.models.heads.topics.speech import Speech
from unbraid.text.speech import split_sentences
from unbraid.training.heads.stage import Stage, Trained
from unbraid.training.heads.topics.chairing import Items, Phrases, filled

_FOLDS = 3
_FILLINGS = 3
_MOVE_PENALTY = 0.5
_GAP_PENALTY = 1.0


def train_chapters(stage: Stage) -> Trained:
    rng = default_rng(stage.run.seed)
    meetings = [Items.of(each, rng) for each in stage.affordable(qmsum.load(stage.run.data, "train")[::2])]
    phrases = invented_moves.load_moves()
    texts, moves, folds = _sentences(phrases, meetings, rng)
    wording = move_features(texts)

    # Real chairs use phrases that the classifier never saw, so the meetings do too.
    features, labels = [], []
    for fold in range(_FOLDS):
        others = np.flatnonzero(folds != fold)
        classifier = fit_softmax(wording[others], moves[others], len(MOVES), _MOVE_PENALTY)
        unseen = {move: sentences[fold::_FOLDS] for move, sentences in phrases.items()}
        for meeting in meetings:
            rows, starts = _example(meeting, unseen, classifier, rng)
            features.append(rows)
            labels.append(starts)
    gaps = fit_softmax(np.concatenate(features), np.concatenate(labels), 2, _GAP_PENALTY)
    weights = {
        "moves": fit_softmax(wording, moves, len(MOVES), _MOVE_PENALTY),
        "gaps": gaps[:, 1] - gaps[:, 0],
    }
    head = Head({"chapter_threshold": stage.settings.chapter_threshold}, {FILE: save(weights)})
    return Trained(head, {}, {"qmsum": qmsum.CREDIT, "invented phrases": invented_moves.CREDIT})


def fit_softmax(features: Floats | sparse.csr_array, labels: Ints, classes: int, penalty: float) -> Floats:
    """The weights of a logistic regression, (features, classes)."""
    truth = np.eye(classes)[labels]

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = flat.reshape(-1, classes)
        chances = move_chances(features, weights)
        gradient = features.T @ (chances - truth) + penalty * weights
        return penalty / 2 * flat @ flat - np.log(chances[truth > 0] + 1e-12).sum(), gradient.ravel()

    start = np.zeros(features.shape[1] * classes)
    best = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 150})
    return best.x.reshape(-1, classes).astype(np.float32)


def _sentences(phrases: Phrases, meetings: Sequence[Items], rng: Generator) -> tuple[list[str], Ints, Ints]:
    """Each with its move and its fold. Real ones come from well inside a topic, where few make a move."""
    topics = [topic for meeting in meetings for topic in meeting.topics]
    rows = [
        (filled([phrase], topics[rng.integers(len(topics))], rng), MOVES.index(move), number % _FOLDS)
        for move, sentences in phrases.items()
        for number, phrase in enumerate(sentences)
        for _ in range(_FILLINGS)
    ]
    real = [text for topic in topics for turn in topic[4:-4] for text in split_sentences(turn.text)]
    rows += [(text, 0, number % _FOLDS) for number, text in enumerate(real[::4])]
    texts, moves, folds = zip(*rows, strict=True)
    return list(texts), np.array(moves), np.array(folds)


def _example(meeting: Items, phrases: Phrases, classifier: Floats, rng: Generator) -> tuple[Floats, Ints]:
    dialogue = meeting.chaired(phrases, rng)
    speech = Speech.of(dialogue.messages)
    moves = move_chances(move_features([each.text for each in speech.sentences]), classifier)
    starts = np.zeros(len(speech), dtype=np.int64)
    starts[np.searchsorted([each.turn for each in speech.sentences], dialogue.boundaries)] = 1
    # The first sentences open a chapter whatever they say.
    return chapter_features(speech, moves)[4:], starts[4:]
