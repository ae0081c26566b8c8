"""Training the topic segmenter."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator, default_rng
from torch import Tensor, nn

from unbraid.corpora import doc2dial, gitter, irc, molweni, qmsum, slack, tiage
from unbraid.corpora.labelled import Dialogue, TangledLog
from unbraid.metrics.predicting import predict_boundaries
from unbraid.metrics.segments import score_segments
from unbraid.models.heads.model import Head, Heads
from unbraid.models.heads.topics.features import topic_inputs
from unbraid.training.fitting.loop import fit
from unbraid.training.heads.stage import Stage, Trained
from unbraid.training.heads.topics.chapters import train_chapters
from unbraid.training.heads.topics.examples import Segmented, spliced, with_two_speakers
from unbraid.training.networks.batching import Arrays, as_tensors, join
from unbraid.training.networks.export import export_graph, sample_chat
from unbraid.training.networks.segmenter import SegmenterNetwork

_BATCH_MESSAGES = 500
_SPLICES = 2500


class _Source(NamedTuple):
    share: float
    """Of the examples. A stretch of a meeting is fifteen times as long as the others."""
    strange: float = 0.25
    """How often the vectors' dimensions are shuffled. As on a new subject, only cohesion is left."""
    blanked: float = 0.0
    """The share of vectors withheld, so that a small corpus is not learnt by heart."""
    weight: float = 1.0


_SOURCES = {
    "tiage": _Source(0.12, blanked=0.25),
    "doc2dial": _Source(0.49, strange=0.08),
    "meetings": _Source(0.05, blanked=0.25, weight=4),
    "spliced dialogues": _Source(0.22),
    "spliced chat": _Source(0.12),
}


def train(stage: Stage) -> Trained:
    """The segmenter of chat and dialogues, and the finder of a meeting's chapters, as one head."""
    segmenter, chapters = train_segmenter(stage), train_chapters(stage)
    head = Head(segmenter.head.settings | chapters.head.settings, segmenter.head.files | chapters.head.files)
    return Trained(head, segmenter.scores, segmenter.corpora | chapters.corpora)


def train_segmenter(stage: Stage) -> Trained:
    run, settings = stage.run, stage.settings
    parser = stage.model() if settings.topics_see_links else None
    pools = {source: [_arrays(e, parser) for e in examples] for source, examples in _examples(stage).items()}
    dev = {
        "TIAGE": tiage.load(run.data, "dev"),
        "Doc2Dial": doc2dial.load(run.data, "dev"),
        "Spliced Slack and Gitter": _threads_end_to_end(
            slack.load(run.data, "dev") + gitter.load(run.data, "dev")
        ),
    }
    dev = {name: stage.affordable(dialogues) for name, dialogues in dev.items()}
    network = SegmenterNetwork(settings.encoder, settings.topics_see_links).to(run.device)

    def loss(_: int, rng: Generator) -> Tensor:
        examples: list[Arrays] = []
        while sum(len(example["labels"]) for example in examples) < _BATCH_MESSAGES:
            name = rng.choice(list(_SOURCES), p=[source.share for source in _SOURCES.values()])
            examples.append(_disguised(pools[name][rng.integers(len(pools[name]))], _SOURCES[name], rng))
        tensors = as_tensors(join(examples), run.device)
        labels, weights = tensors.pop("labels"), tensors.pop("weights")
        return nn.functional.binary_cross_entropy_with_logits(network(**tensors), labels, weights)

    def head() -> Head:
        chat = sample_chat(settings.encoder)
        rows = np.arange(len(chat))
        graph, _ = export_graph(network, topic_inputs(chat, [rows], rows - 1))
        return Head({"detail": 1.0, "pause_weight": settings.pause_weight}, {"topics.onnx": graph})

    def scores() -> dict[str, float]:
        model = (
            stage.model(topics=head())
            if settings.topics_see_links
            else Heads("", {"topics": head()}, stage.embed)
        )
        return {
            f"{name} Pk": score_segments(dev[name], predict_boundaries(model, dev[name]))["pk"]
            for name in dev
        }

    fit(
        network,
        loss,
        lambda: -float(np.mean([*scores().values()])),
        replace(stage.schedule(settings.topic_steps), score_every=settings.topic_steps),
        run,
        "topics",
    )
    corpora = {"tiage": tiage, "doc2dial": doc2dial, "qmsum": qmsum, "molweni": molweni, "irc": irc}
    return Trained(head(), scores(), {name: corpus.CREDIT for name, corpus in corpora.items()})


def _examples(stage: Stage) -> dict[str, list[Segmented]]:
    rng = default_rng(stage.run.seed)

    def segmented(dialogues: Sequence[Dialogue]) -> list[Segmented]:
        return [Segmented.of(dialogue, stage.embed, rng) for dialogue in stage.affordable(dialogues)]

    def often_with_speakers(examples: list[Segmented]) -> list[Segmented]:
        return [with_two_speakers(example) if rng.random() < 0.25 else example for example in examples]

    data, splices = stage.run.data, stage.run.affordable(range(_SPLICES))
    small_talk, advice = segmented(tiage.load(data, "train") * 3), segmented(doc2dial.load(data, "train"))
    meetings = segmented(qmsum.load(data, "train"))
    runs = [example.passages(rng) for example in advice + small_talk[: len(small_talk) // 3]]
    # A change of subject usually sounds like an opening, so first passages count double.
    passages = [passage for run in runs for passage in [run[0], *run] if len(passage) > 1]
    threads = [example.chat for example in segmented(molweni.load(data, "train")[::4])]
    threads += [thread.chat.take(slice(40)) for thread in stage.irc_conversations]
    return {
        "tiage": often_with_speakers(small_talk),
        "doc2dial": often_with_speakers(advice),
        "meetings": [stretch for meeting in meetings for stretch in meeting.stretches()],
        "spliced dialogues": often_with_speakers([spliced(passages, 6, rng) for _ in splices]),
        "spliced chat": [spliced(threads, 3, rng) for _ in splices],
    }


def _arrays(example: Segmented, parser: Heads | None) -> Arrays:
    rows = np.arange(len(example.chat))
    parents = rows - 1
    if parser:
        distances = np.arange(parser.parser.width)
        allowed = np.where(rows[:, None] == 0, distances == 0, (distances > 0) & (distances <= rows[:, None]))
        parents[1:] = (rows - parser.parser.band(example.chat, allowed).argmax(axis=1))[1:]
    return topic_inputs(example.chat, [rows], parents) | {"labels": example.labels()}


def _disguised(example: Arrays, source: _Source, rng: Generator) -> Arrays:
    vectors = example["vectors"]
    vectors = vectors * (rng.random((len(vectors), 1)) >= source.blanked)
    if rng.random() < source.strange:
        vectors = vectors[:, rng.permutation(vectors.shape[1])]
    return {**example, "vectors": vectors, "weights": np.full(len(vectors), source.weight, dtype=np.float32)}


def _threads_end_to_end(logs: Sequence[TangledLog], count: int = 4) -> list[Dialogue]:
    """Dialogues of `count` threads each, from corpora that the segmenter does not train on."""
    threads = [
        [log.messages[position] for position in log.threads if log.threads[position] == thread][:16]
        for log in logs
        for thread in dict.fromkeys(log.threads.values())
    ]
    threads = [thread for thread in threads if len(thread) > 2]
    groups = [threads[start : start + count] for start in range(0, len(threads), count)]
    return [
        Dialogue(
            str(number),
            [message for thread in group for message in thread],
            boundaries=np.cumsum([len(thread) for thread in group[:-1]], dtype=int).tolist(),
        )
        for number, group in enumerate(groups)
    ]
