"""Training the linker for a single conversation."""

from dataclasses import replace

from numpy.random import Generator

from unbraid.corpora import irc, molweni, msdc, stac
from unbraid.metrics.discourse import score_arcs
from unbraid.metrics.predicting import predict_arcs
from unbraid.models.heads.model import Heads
from unbraid.training.fitting.loop import fit
from unbraid.training.heads import variation
from unbraid.training.heads.links.examples import LinkedChat
from unbraid.training.heads.links.linker import export_linker, link_loss
from unbraid.training.heads.stage import Stage, Trained
from unbraid.training.networks.linker import LinkerNetwork, LinkerShape

_BATCH_MESSAGES = 200
_LONGEST = 40


def train(stage: Stage) -> Trained:
    run, settings = stage.run, stage.settings
    corpora = {"molweni": molweni, "msdc": msdc} | ({"stac": stac} if settings.stac else {})
    dialogues = {name: stage.affordable(corpus.load(run.data, "train")) for name, corpus in corpora.items()}
    shares = (
        {"molweni": 0.35, "stac": 0.55, "msdc": 0.05, "irc": 0.05}
        if settings.stac
        else {"molweni": 0.72, "msdc": 0.08, "irc": 0.2}
    )
    # Unless it is trained on, STAC shows how the parser travels.
    dev = {"Molweni": molweni.load(run.data, "dev"), "STAC": stac.load(run.data, "dev")}
    dev = {name: stage.affordable(examples) for name, examples in dev.items()}

    def draw(rng: Generator) -> LinkedChat:
        source = rng.choice(list(shares), p=list(shares.values()))
        if source == "irc":
            example = stage.irc_conversations[rng.integers(len(stage.irc_conversations))]
            chat = variation.without_mentions(example.chat, float(rng.random() < 0.7), rng)
            chat = (
                variation.without_times(chat) if rng.random() < 0.6 else variation.at_another_pace(chat, rng)
            )
            example = replace(example, chat=chat)
        else:
            dialogue = dialogues[source][rng.integers(len(dialogues[source]))]
            if rng.random() < 0.15:
                dialogue = variation.with_careless_endings(dialogue, rng)
            example = LinkedChat.from_dialogue(dialogue, stage.embed)
        if rng.random() < 0.03:
            example = replace(example, chat=variation.without_speakers(example.chat))
        start = rng.integers(max(1, len(example) - _LONGEST + 1))
        return example.take(slice(start, start + _LONGEST))

    def batch(rng: Generator) -> list[LinkedChat]:
        examples: list[LinkedChat] = []
        while sum(map(len, examples)) < _BATCH_MESSAGES:
            examples.append(draw(rng))
        return examples

    shape = LinkerShape(
        width=16, shortlist=6, rounds=2, cell_size=32, vector_size=64 * settings.encoder, dropout=0.25
    )
    network = LinkerNetwork(shape).to(run.device)

    def scores() -> dict[str, float]:
        model = Heads(run.recipe, {"parser": export_linker("parser", [network])}, stage.embed)
        return {
            f"{name} link F1": score_arcs(dev[name], predict_arcs(model, dev[name]))["link_f1"]
            for name in dev
        }

    schedule = stage.schedule(settings.parser_steps)
    fit(
        network,
        lambda _, rng: link_loss(network, batch(rng)),
        lambda: sum(scores().values()) / 2,
        schedule,
        run,
        "parser",
    )
    credits = {name: corpus.CREDIT for name, corpus in corpora.items()} | {"irc": irc.CREDIT}
    return Trained(export_linker("parser", [network]), scores(), credits)
