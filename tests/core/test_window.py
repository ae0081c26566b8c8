from dataclasses import replace

import pytest
from invented_chat import chat

from unbraid.core.window import Window


def edges(messages):
    narrow = Window(messages, 20, 30).narrowed(5, 3)
    assert narrow.messages[narrow.start : narrow.stop] == messages[20:30]
    return int(narrow.messages[0].id), int(narrow.messages[-1].id)


def test_narrowing_keeps_the_core_and_the_nearest_context():
    assert edges(chat(40)) == (15, 32)
    assert edges(chat(31)) == (15, 30)


@pytest.mark.parametrize("system", [range(0), range(18, 23), range(20, 40)])
def test_a_model_may_want_no_context(system):
    messages = [replace(each, kind="system") if int(each.id) in system else each for each in chat(40)]
    narrow = Window(messages, 20, 30).narrowed(0, 0)
    assert (narrow.start, narrow.messages[: narrow.stop]) == (0, messages[20:30])


def test_system_lines_use_up_no_context():
    messages = [replace(each, kind="system") if int(each.id) % 2 else each for each in chat(40)]
    assert edges(messages) == (10, 35)


@pytest.mark.parametrize(("link", "first"), [({"reply_to": "4"}, 4), ({"thread_root": "gone"}, 7)])
def test_recorded_parents_and_threads_stay_in_view(link, first):
    messages = chat(40)
    messages[7], messages[25] = replace(messages[7], thread_root="gone"), replace(messages[25], **link)
    assert edges(messages) == (first, 32)
