"""Fitting the map that lets the English heads read the multilingual encoder."""

from unbraid.corpora import gitter, irc
from unbraid.corpora.communities import load_channels
from unbraid.encoders.projection import fit_projection
from unbraid.encoders.spec import MINILM, MULTILINGUAL
from unbraid.encoders.vector_cache import embed_with
from unbraid.models.heads.model import PROJECTION_FILE, Head
from unbraid.text.mentions import find_mentions
from unbraid.text.words import encoder_text
from unbraid.training.heads.stage import Stage, Trained

_LINES_OF_EACH_LOG = 40


def train(stage: Stage) -> Trained:
    """On English chat, where both encoders are at home."""
    run = stage.run
    chats = [channel.messages for channel in load_channels(run.data, "pyscript", "train")]
    chats += [log.messages for log in gitter.load(run.data, "train")]
    chats += [log.messages[min(log.threads) :][:_LINES_OF_EACH_LOG] for log in irc.load(run.data, "train")]
    texts = run.affordable([encoder_text(text) for chat in chats for text in find_mentions(chat).texts])
    matrix = fit_projection(embed_with(MULTILINGUAL)(texts), embed_with(MINILM)(texts))
    return Trained(Head({}, {PROJECTION_FILE: matrix}), {}, {})
