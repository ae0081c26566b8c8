import weakref
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from invented_chat import Scatter, chat

import unbraid
from unbraid.core.errors import ModelError, UnbraidError
from unbraid.core.message import Message
from unbraid.core.window import Window
from unbraid.engine import options as settings
from unbraid.engine.executors import threads as parallel
from unbraid.engine.pipeline import Pipeline
from unbraid.models.rules import NoBoundary, Previous, TimeGap


def run(messages, **options):
    return list(Pipeline([Scatter()], **options).run(messages))


def test_records_come_in_input_order_and_form_one_graph():
    messages = chat(2000, channels=3)
    records = run(messages)
    assert [record.id for record in records] == [message.id for message in messages]
    seen, topics = {}, {}
    for record in records:
        if record.parent is None:
            assert (record.thread, record.topic, record.relation) == (record.id, record.id, None)
        else:
            parent = seen[record.parent]
            assert (record.channel, record.thread) == (parent.channel, parent.thread)
            assert record.topic in (record.id, topics[record.thread])
            assert record.relation
        assert record.confidence == round(record.confidence, 3)
        seen[record.id], topics[record.thread] = record, record.topic
    assert 1 < len(topics) < len({record.topic for record in records}) < len(records)


def test_the_number_of_cores_changes_nothing(monkeypatch):
    messages, pipeline = chat(1500, channels=2, native=0.1), Pipeline([Scatter()])
    monkeypatch.setattr(parallel, "allowed_cores", lambda: 5)
    assert list(pipeline.run(messages)) == list(
        pipeline.run(messages, lambda each: map(pipeline.decide, each))
    )


def test_the_input_is_read_lazily(monkeypatch):
    monkeypatch.setattr(parallel, "allowed_cores", lambda: 2)
    messages = iter(chat(5000))
    next(Pipeline([Scatter()]).run(messages))
    assert len(list(messages)) > 2500


def test_a_decided_window_is_freed_without_the_garbage_collector():
    window = Window.whole(chat(20))
    Pipeline([Scatter()]).decide(window)
    held = weakref.ref(window)
    del window
    assert held() is None


def test_a_native_reply_holds_however_far_back():
    messages = chat(1200)
    messages[-1] = replace(messages[-1], reply_to="3")
    records = run(messages)
    last = records[-1]
    assert (last.parent, last.source, last.confidence, last.thread) == ("3", "native", 1, records[3].thread)


def test_replies_to_a_missing_message_keep_it_and_share_a_thread():
    messages = chat(900)
    for index in (5, 890):
        messages[index] = replace(messages[index], reply_to="gone")
    records = run(messages)
    assert [(records[i].parent, records[i].thread) for i in (5, 890)] == [("gone", "5")] * 2


@pytest.mark.parametrize("root", ["0", "gone"])
def test_a_native_thread_takes_its_latest_message_where_none_is_near(root):
    messages, members = chat(1300), (0, 600, 1200)
    for index in members:
        messages[index] = replace(messages[index], thread_root=root)
    records = [run(messages)[index] for index in members]
    assert [record.thread for record in records] == ["0"] * 3
    assert [record.parent for record in records[::2]] == [None, "600"]
    assert (records[2].source, records[2].confidence) == ("inferred", 0.6)


@given(
    st.lists(st.tuples(*[st.none() | st.sampled_from("012345x")] * 2), min_size=1, max_size=6), st.booleans()
)
def test_any_native_links_give_a_valid_structure(links, single_thread):
    messages = [
        replace(message, reply_to=reply_to, thread_root=root)
        for message, (reply_to, root) in zip(chat(6), links, strict=False)
    ]
    records = run(messages, single_thread=single_thread)
    for thread in unbraid.Analysis(records).threads:
        assert thread.id == thread.messages[0].id
        assert all(topic.id == topic.messages[0].id for topic in thread.topics)
    for record in records:
        assert record.parent != record.id
        assert 0 <= record.confidence <= 1
        if record.source == "inferred" and record.parent:
            assert record.parent < record.id
            assert records[int(record.parent)].thread == record.thread


def test_a_cycle_is_broken():
    records = run([Message("a", id="a", reply_to="b"), Message("b", id="b", reply_to="a")])
    assert [(record.parent, record.thread) for record in records] == [("b", "a"), (None, "a")]


@pytest.mark.parametrize("flagged", [False, True])
def test_a_single_conversation_is_one_thread_from_the_parser(flagged):
    model = Scatter()
    messages = [replace(message, single_thread=flagged) for message in chat(900)]
    records = list(Pipeline([model], single_thread=not flagged).run(messages))
    assert {(record.thread, record.single_thread) for record in records} == {("0", True)}
    assert [record.id for record in records if record.parent is None] == ["0"]
    assert "link" not in model.calls


@pytest.mark.parametrize(("model", "task"), [(TimeGap(), "threads"), (NoBoundary(), "topics")])
def test_a_single_conversation_needs_no_parser(model, task):
    records = Pipeline([model], [task], single_thread=True).run(chat(3))
    assert [record.parent for record in records] == [None, "0", "1"]


def test_a_single_conversation_needs_no_thread_model(monkeypatch):
    monkeypatch.delattr(settings, "load_model")
    model = Scatter()
    model.tasks = frozenset({"relations", "topics"})
    assert len(unbraid.analyze(chat(9), model=model, single_thread=True).threads) == 1


def test_a_model_may_ask_for_whole_dialogues():
    model = Scatter()
    model.reads_whole_dialogues = True
    list(Pipeline([model], single_thread=True).run(chat(900)))
    assert model.calls.count("parse") == 1


@pytest.mark.parametrize(
    ("tasks", "calls"),
    [("threads", ["link"]), ("relations", ["link", "label"]), ("topics", ["link", "segment"])],
)
def test_tasks_not_asked_for_are_skipped(tasks, calls):
    model = Scatter()
    records = unbraid.analyze(chat(50), model=model, tasks=tasks).messages
    assert model.calls == calls
    assert any(record.relation for record in records) == (tasks == "relations")
    assert any(record.topic for record in records) == (tasks == "topics")


def test_a_later_model_takes_over_its_tasks():
    model = Scatter()
    records = unbraid.analyze(chat(20), model=[model, Previous()]).messages
    assert model.calls == ["segment"]
    assert records[-1].parent == "18"


@pytest.mark.parametrize(
    ("model", "tasks", "loaded"),
    [(None, "threads", [None]), (Previous(), "threads", []), (Previous(), "topics", ["lite"])],
)
def test_the_default_model_is_loaded_only_if_needed(model, tasks, loaded, monkeypatch):
    names = []
    monkeypatch.setattr(settings, "load_model", lambda name, _: names.append(name) or Scatter())
    unbraid.analyze(chat(3), model=model, tasks=tasks)
    assert names == loaded


def test_a_task_without_a_model_is_refused():
    with pytest.raises(ModelError, match="topics"):
        Pipeline([Previous()])


@pytest.mark.parametrize("options", [{"tasks": "thread"}, {"tasks": []}, {"topic_detail": 0}])
def test_bad_options_are_refused_at_once(options):
    with pytest.raises(UnbraidError):
        unbraid.stream(chat(3), model=Scatter(), **options)


def test_analysis_views():
    analysis = unbraid.analyze(chat(300, channels=2), model=Scatter(), topic_detail=3)
    members = [each for thread in analysis.threads for topic in thread.topics for each in topic.messages]
    assert sorted(members, key=lambda record: int(record.id)) == analysis.messages
    assert all(thread.title for thread in analysis.threads)
    assert analysis.to_dataframe()["thread"].tolist() == [record.thread for record in analysis.messages]
    assert unbraid.analyze([], model=Scatter()).threads == []


def test_a_notebook_shows_text_as_text():
    page = unbraid.analyze([{"text": '"><script>x</script> zebra'}], model=Scatter())._repr_html_()
    assert "zebra" in page
    assert page.count("<") == 2


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({"cpu.max": "250000 100000"}, 3),
        ({"cpu.max": "max 100000"}, 8),
        ({"cpu/cpu.cfs_quota_us": "50000", "cpu/cpu.cfs_period_us": "100000"}, 1),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 8),
    ],
)
def test_cores_respect_a_quota(files, cores, tmp_path, monkeypatch):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(8), raising=False)
    (tmp_path / "cpu").mkdir()
    for name, content in files.items():
        (tmp_path / name).write_text(content + "\n")
    assert parallel.allowed_cores(tmp_path) == cores
