"""The inputs of the request heads: for each message, and for each request with each message after it."""

import numpy as np

from unbraid.core.arrays import Bools, Floats, Ints
from unbraid.models.heads.features.messages import WORDING_FEATURES, wording_features
from unbraid.models.heads.features.turns import squash
from unbraid.models.heads.requests.scene import NONE, Scene
from unbraid.models.heads.requests.wording import ASKS, CUES
from unbraid.text.mentions import NOBODY

REACH = 128
"""How far back a message is related to others, outside its own thread."""
LOOKS_AHEAD = 32

TEXT_FEATURES = WORDING_FEATURES + CUES + 1
RELATIVES = 7
PLACE_FEATURES = 4 * RELATIVES + 20
GROUPS, GROUP_SIZE = 4, 5
PAIR_FEATURES = 37
ASKS_CUE, STARTS_PLACE = WORDING_FEATURES + ASKS, 4 * RELATIVES
"""Two columns that training looks at."""

_NEAR = 12
_READ_REPLIES = 30
_SHARED_WORDS = 0.12


def message_inputs(scene: Scene) -> dict[str, np.ndarray]:
    """A row number past the last means "none"."""
    chat, size = scene.chat, len(scene)
    rows = np.arange(size)
    offsets = rows[None, :] - rows[:, None]
    before, after = (offsets < 0) & (offsets >= -REACH), (offsets > 0) & (offsets <= LOOKS_AHEAD)
    own = scene.people[:, None] == scene.people
    in_thread = (scene.threads[:, None] == scene.threads) & (chat.kinds != "bot")
    in_turn = scene.turns[:, None] == scene.turns
    is_child = rows[:, None] == scene.parents
    replies = (rows[:, None] == scene.addressed) & after
    openers = _first(in_thread & (offsets < 0))

    relatives = np.column_stack(
        [
            scene.parents,
            scene.addressed,
            openers,
            _last(own & before),
            _first(own & after),
            _first(replies),
            _last(~own & before),
        ]
    )
    present = relatives != NONE
    groups = [
        _latest(in_thread & before & ~own),
        _latest(in_thread & before & own & ~in_turn),
        _latest(before & own & (in_turn | (offsets > -4))),
        _latest((after & own & (in_turn | (offsets < 4)))[:, ::-1], flipped=True),
    ]
    their_messages = own & (before | after)
    spoken = their_messages.sum(axis=1)
    is_guest = (openers != NONE) & (scene.people[openers] != scene.people)
    places = [
        present,
        present * (scene.people[relatives] == scene.people[:, None]),
        present * squash(abs(relatives - rows[:, None])),
        present * squash(abs(scene.minutes[relatives] - scene.minutes[:, None])),
        scene.starts,
        scene.confidences,
        scene.starts * scene.confidences,
        chat.is_reply,
        scene.is_native,
        chat.addresses,
        chat.addressees != NOBODY,
        squash(chat.named.sum(axis=1)),
        squash((in_thread & before & own).sum(axis=1)),
        squash((in_thread & before & ~own).sum(axis=1)),
        squash((in_turn & before).sum(axis=1)),
        squash((in_turn & after).sum(axis=1)),
        (is_child & after & own).any(axis=1),
        squash(replies.sum(axis=1)),
        squash(spoken),
        (their_messages & scene.asks).sum(axis=1) / (spoken + 2),
        (their_messages & is_guest).sum(axis=1) / (spoken + 2),
        (their_messages & scene.starts).sum(axis=1) / (spoken + 2),
        (before & scene.asks).sum(axis=1) / (before.sum(axis=1) + 10) * 3,
        np.full(size, not np.isnan(chat.seconds[0])),
    ]
    cues = np.array([wording.cues for wording in scene.wordings])
    return {
        "tokens": np.array([wording.grams for wording in scene.wordings]),
        "vectors": chat.vectors,
        "cues": np.column_stack([wording_features(chat), cues, chat.kinds == "media"]).astype(np.float32),
        "places": np.column_stack(places).astype(np.float32),
        "relatives": np.where(present, relatives, size),
        "neighbours": np.stack(groups, axis=1),
    }


def pair_inputs(scene: Scene, requests: Ints, judged: slice) -> dict[str, np.ndarray]:
    """For the `judged` messages that could respond to one of `requests`.

    Each row of `roles` has the request, the message, the asker's next message, and the message's addressee.
    """
    chat, size = scene.chat, len(scene)
    rows, asked = np.arange(size), requests[:, None]
    later = rows > asked
    by_asker = scene.people == scene.people[asked]
    in_thread = scene.threads == scene.threads[asked]
    has_addressee = scene.addressed != NONE
    to_turn = has_addressee & (scene.turns[scene.addressed] == scene.turns[asked])
    to_asker = has_addressee & (scene.people[scene.addressed] == scene.people[asked])
    names_asker = chat.named[:, chat.speakers[requests]].T
    shared_words = chat.bags[requests] @ chat.bags.T
    meaning = chat.vectors[requests] @ chat.vectors.T

    def between(mask: Bools) -> Ints:
        return np.cumsum(mask & later, axis=1) - (mask & later)

    others_before, askers_before = between(in_thread & ~by_asker), between(by_asker)
    concerns = names_asker | to_asker | (shared_words > _SHARED_WORDS) | (by_asker & (askers_before < 8))
    wanted = to_turn | (in_thread & (others_before < _READ_REPLIES)) | (rows - asked <= _NEAR)
    wanted |= concerns & (rows - asked <= REACH)
    wanted &= later & (rows >= judged.start) & (rows < judged.stop) & (chat.kinds != "bot")
    which, m = cells = np.nonzero(wanted)
    q = requests[which]

    upcoming = np.minimum.accumulate(np.where(by_asker, rows, size)[:, ::-1], axis=1)[:, ::-1]
    following = np.pad(upcoming[:, 1:], ((0, 0), (0, 1)), constant_values=size)[cells]
    responds = (following < size) & (following - m <= LOOKS_AHEAD)
    follower = np.where(responds, following, 0)
    descent = _descent(scene, requests)[cells]
    features = [
        by_asker[cells],
        in_thread[cells],
        in_thread[cells] & scene.is_native[m],
        scene.parents[m] == q,
        (scene.parents[m] == q) & chat.is_reply[m],
        scene.addressed[m] == q,
        to_turn[cells],
        to_turn[cells] * scene.confidences[m],
        to_asker[cells],
        to_asker[cells] & chat.is_reply[scene.turns[m]],
        ~to_asker[cells] & chat.is_reply[scene.turns[m]],
        descent > 0,
        descent,
        names_asker[cells],
        ~names_asker[cells] & chat.addresses[m],
        chat.named[q, chat.speakers[m]],
        (scene.addressed[q] != NONE) & (scene.people[scene.addressed[q]] == scene.people[m]),
        squash(m - q),
        m - q == 1,
        squash(scene.minutes[m] - scene.minutes[q]),
        squash(others_before[cells]),
        others_before[cells] == 0,
        squash(askers_before[cells]),
        squash(between(by_asker & scene.asks)[cells]),
        squash(between(~by_asker & scene.asks)[cells]),
        squash(between(~by_asker & scene.starts)[cells]),
        squash(between(~by_asker)[cells]),
        squash(between(to_turn & ~by_asker)[cells]),
        scene.turns[m] == m,
        scene.turns[m] == scene.turns[q],
        shared_words[cells] * 3,
        meaning[cells] * 2,
        has_addressee[m]
        * (meaning[cells] - np.einsum("nd,nd->n", chat.vectors, chat.vectors[scene.addressed])[m]),
        responds * squash(follower - m),
        responds * squash(scene.minutes[follower] - scene.minutes[m]),
        responds
        & (scene.addressed[follower] != NONE)
        & (scene.turns[scene.addressed[follower]] == scene.turns[m]),
        responds & chat.named[follower, chat.speakers[m]],
    ]
    addressee = np.where(has_addressee[m], scene.addressed[m], size)
    return {
        "roles": np.column_stack([q, m, np.where(responds, following, size), addressee]),
        "links": np.column_stack(features).astype(np.float32),
    }


def _descent(scene: Scene, requests: Ints) -> Floats:
    """(requests, messages): the probability of the whole chain of links from the request to the message."""
    chance = np.zeros((len(scene), len(requests)), dtype=np.float32)
    chance[requests, np.arange(len(requests))] = 1
    for at in np.flatnonzero(scene.parents != NONE):
        chance[at] += chance[scene.parents[at]] * scene.confidences[at]
    return chance.T


def _first(mask: Bools) -> Ints:
    return np.where(mask.any(axis=1), mask.argmax(axis=1), NONE)


def _last(mask: Bools) -> Ints:
    return np.where(mask.any(axis=1), mask.shape[1] - 1 - mask[:, ::-1].argmax(axis=1), NONE)


def _latest(mask: Bools, flipped: bool = False) -> Ints:
    """(messages, GROUP_SIZE): the last columns that are set in each row."""
    size = len(mask)
    rows, columns = np.nonzero(mask)
    from_end = np.cumsum(np.bincount(rows, minlength=size))[rows] - 1 - np.arange(len(rows))
    kept = from_end < GROUP_SIZE
    found = np.full((size, GROUP_SIZE), size)
    found[rows[kept], from_end[kept]] = size - 1 - columns[kept] if flipped else columns[kept]
    return found
