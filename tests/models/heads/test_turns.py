from hypothesis import given
from hypothesis import strategies as st

from unbraid.core.message import Message
from unbraid.models.heads.features.chat import Chat
from unbraid.models.heads.features.turns import NEVER, Turns

NAMES = ["ada", "bob", "cyd"]


@given(st.lists(st.tuples(st.sampled_from(NAMES), st.sampled_from(NAMES)), min_size=1, max_size=12))
def test_lookups_match_a_plain_search(lines):
    turns = Turns(Chat.of([Message(f"{to}: well then", speaker=by) for by, to in lines], None))
    for index, (speaker, _) in enumerate(lines):
        own = [at for at, (by, _) in enumerate(lines) if by == speaker]
        naming = [at for at, (by, to) in enumerate(lines) if to == speaker != by]
        for found, events in ((turns.previous_own, own), (turns.last_naming, naming)):
            assert found[index] == max((at for at in events if at < index), default=NEVER)
        for found, events in ((turns.next_own, own), (turns.next_naming, naming)):
            assert found[index] == min((at for at in events if at > index), default=NEVER)


def test_a_native_reply_addresses_the_author_of_its_parent():
    messages = [Message("a", id="1", speaker="ada"), Message("b", id="2", speaker="bob", reply_to="1")]
    assert Chat.of(messages, None).addressees.tolist() == [-1, 0]
