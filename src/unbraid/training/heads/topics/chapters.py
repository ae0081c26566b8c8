"""Training the two linear models that find a meeting's chapters."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator, default_rng
from safetensors.numpy import save
from scipy import optimize, sparse

from unbraid.core.arrays import Floats, Ints
from unbraid.corpora import invented_moves, qmsum
from unbraid.corpora.labelled import Dialogue
from unbraid.models.heads.model import Head
from unbraid.models.heads.topics.chapter_features import chapter_features
from unbraid.models.heads.topics.chaptering import FILE
from unbraid.models.heads.topics.moves import MOVES, move_chances, move_features
from unbraid.models.heads.topics.speech import Speech
from unbraid.text.speech import split_sentences
from unbraid.training.heads.stage import Stage, Trained
from unbraid.training.heads.topics.chairing import Items, Phrases, as_captioned, filled

_FOLDS = 3
_FILLINGS = 4
_MOVE_PENALTY = 2.0
_GAP_PENALTY = 1.0
_LEEWAY = 20


def train_chapters(stage: Stage) -> Trained:
    rng = default_rng(stage.run.seed)
    real = qmsum.load(stage.run.data, "train")
    meetings = [Items.of(each, rng) for each in stage.affordable(real[::2])]
    phrases = invented_moves.load_moves()
    texts, moves, folds = _sentences(phrases, meetings, rng)
    wording = move_features(texts)

    # Real chairs use phrases that the classifier never saw, so the meetings do too.
    examples = []
    for fold in range(_FOLDS):
        others = np.flatnonzero(folds != fold)
        classifier = fit_softmax(wording[others], moves[others], len(MOVES), _MOVE_PENALTY)
        unseen = {move: sentences[fold::_FOLDS] for move, sentences in phrases.items()}
        examples += [_example(meeting.chaired(unseen, rng), classifier, 0) for meeting in meetings]
    # The other meetings, as they were held, show how often such phrases open nothing. They count double.
    classifier = fit_softmax(wording, moves, len(MOVES), _MOVE_PENALTY)
    examples += 2 * [_example(meeting, classifier, _LEEWAY) for meeting in stage.affordable(real[1::2])]
    features, labels = map(np.concatenate, zip(*examples, strict=True))
    gaps = fit_softmax(features, labels, 2, _GAP_PENALTY)
    weights = {"moves": classifier, "gaps": gaps[:, 1] - gaps[:, 0]}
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
    real = [text for topic in topics for turn in topic[4:-4] for text in split_sentences(turn.text)]
    real = real or [turn.text for topic in topics for turn in topic]

    def said(phrase: str, is_tidy: bool) -> str:
        text = filled([phrase], topics[rng.integers(len(topics))], rng)
        before, after = (real[at] for at in rng.integers(len(real), size=2))
        return text if is_tidy else as_captioned(text, before, after, rng)

    rows = [
        (said(phrase, is_tidy=not filling), MOVES.index(move), number % _FOLDS)
        for move, sentences in phrases.items()
        for number, phrase in enumerate(sentences)
        for filling in range(_FILLINGS)
    ]
    rows += [(text, 0, number % _FOLDS) for number, text in enumerate(real[::4])]
    texts, moves, folds = zip(*rows, strict=True)
    return list(texts), np.array(moves), np.array(folds)


def _example(meeting: Dialogue, classifier: Floats, leeway: float) -> tuple[Floats, Ints]:
    """A chapter starts at the sentence most like an opening, within `leeway` seconds of its label."""
    speech = Speech.of(meeting.messages)
    moves = move_chances(move_features([each.text for each in speech.sentences]), classifier)
    starts = np.zeros(len(speech), dtype=np.int64)
    labelled = np.searchsorted([each.turn for each in speech.sentences], meeting.boundaries)
    for seconds in speech.seconds[labelled[labelled < len(speech)]]:
        near = np.flatnonzero(abs(speech.seconds - seconds) <= leeway)
        starts[near[moves[near, MOVES.index("open")].argmax()]] = 1
    # The first sentences open a chapter whatever they say.
    return chapter_features(speech, moves)[4:], starts[4:]
