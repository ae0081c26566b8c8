"""Training the topic segmenter."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator, default_rng
from torch import Tensor, nn

from unbraid.corpora import doc2dial, gitter, invented, irc, slack, tiage
from unbraid.corpora.communities import COMMUNITIES, load_channels
from unbraid.corpora.labelled import Dialogue, TangledLog
from unbraid.metrics.predicting import predict_boundaries
from unbraid.metrics.segments import score_segments
from unbraid.models.heads.model import Head, Heads
from unbraid.models.heads.topics.features import topic_inputs
from unbraid.training.fitting.loop import fit
from unbraid.training.fitting.muon import muon_groups
from unbraid.training.heads.links.examples import LinkedChat
from unbraid.training.heads.stage import Stage, Trained
from unbraid.training.heads.topics.chapters import train_chapters
from unbraid.training.heads.topics.examples import Segmented, run_together, spliced, with_two_speakers
from unbraid.training.networks.batching import Arrays, as_tensors, join
from unbraid.training.networks.export import export_graph, sample_chat
from unbraid.training.networks.segmenter import SegmenterNetwork

_BATCH_MESSAGES = 500
_SPLICES = 2500
_COMMUNITY = "pyscript"


class _Source(NamedTuple):
    share: float
    """Of the examples."""
    strange: float = 0.25
    """How often the vectors' dimensions are shuffled. As on a new subject, only cohesion is left."""
    blanked: float = 0.0
    """The share of vectors withheld, so that a small corpus is not learnt by heart."""
    noise: float = 0.05
    """Added to the features, which could tell its messages apart just as well."""


_SOURCES = {
    "tiage": _Source(0.14, strange=0.4, blanked=0.5, noise=0.2),
    "doc2dial": _Source(0.52, strange=0.08),
    "spliced dialogues": _Source(0.24),
    "spliced chat": _Source(0.03),
    "successive threads": _Source(0.07, blanked=0.1),
}


def train(stage: Stage) -> Trained:
    """The segmenter of chat and dialogues, and the finder of a meeting's chapters, as one head."""
    segmenter, chapters = train_segmenter(stage), train_chapters(stage)
    head = Head(segmenter.head.settings | chapters.head.settings, segmenter.head.files | chapters.head.files)
    return Trained(head, segmenter.scores, segmenter.corpora | chapters.corpora)


def train_segmenter(stage: Stage) -> Trained:
    stage = replace(stage, embed=stage.sketch or stage.embed)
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
        labels = tensors.pop("labels")
        return nn.functional.binary_cross_entropy_with_logits(network(**tensors), labels)

    def head() -> Head:
        chat = sample_chat(settings.encoder)
        rows = np.arange(len(chat))
        graph, _ = export_graph(network, topic_inputs(chat, [rows], rows - 1))
        priors = {"pause_weight": settings.pause_weight, "short_chat_odds": settings.short_chat_odds}
        return Head({"detail": 1.0, **priors}, {"topics.onnx": graph})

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

    schedule = replace(stage.schedule(settings.topic_steps), score_every=settings.topic_steps)
    if settings.topic_muon:
        schedule = replace(schedule, learning_rate=2 * settings.learning_rate, weight_decay=0.4)
    fit(
        network,
        loss,
        lambda: -float(np.mean([*scores().values()])),
        schedule,
        run,
        "topics",
        muon_groups(network) if settings.topic_muon else None,
    )
    corpora = {"tiage": tiage, "doc2dial": doc2dial, "irc": irc, "invented": invented}
    credits = {name: corpus.CREDIT for name, corpus in corpora.items()}
    return Trained(head(), scores(), credits | {_COMMUNITY: COMMUNITIES[_COMMUNITY].credit})


def _examples(stage: Stage) -> dict[str, list[Segmented]]:
    run, rng = stage.run, default_rng(stage.run.seed)

    def segmented(dialogues: Sequence[Dialogue]) -> list[Segmented]:
        return [Segmented.of(dialogue, stage.embed, rng) for dialogue in stage.affordable(dialogues)]

    def often_with_speakers(examples: list[Segmented]) -> list[Segmented]:
        return [with_two_speakers(example) if rng.random() < 0.25 else example for example in examples]

    splices = run.affordable(range(_SPLICES))
    small_talk = segmented(tiage.load(run.data, "train") * 3)
    advice = segmented(doc2dial.load(run.data, "train"))
    runs = [example.passages(rng) for example in advice + small_talk[: len(small_talk) // 3]]
    # A change of subject usually sounds like an opening, so first passages count double.
    passages = [passage for each in runs for passage in [each[0], *each] if len(passage) > 1]
    irc_threads = [thread.chat.take(slice(40)) for thread in stage.irc_conversations]
    real = [log for channel in load_channels(run.data, _COMMUNITY, "train") for log in channel.stretches()]
    channels = [
        [thread.chat.take(slice(40)) for thread in LinkedChat.from_log(log, stage.embed).conversations(3)]
        for log in run.affordable([*invented.load(run.data, "train"), *real])
    ]
    return {
        "tiage": often_with_speakers(small_talk),
        "doc2dial": often_with_speakers(advice),
        "spliced dialogues": often_with_speakers([spliced(passages, 6, rng) for _ in splices]),
        "spliced chat": [spliced(irc_threads, 3, rng) for _ in splices[::4]],
        "successive threads": [run_together(threads, rng) for threads in channels for _ in threads[::2]],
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
    gaps = example["gaps"] + source.noise * rng.standard_normal(example["gaps"].shape, np.float32)
    return {**example, "vectors": vectors, "gaps": gaps}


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
