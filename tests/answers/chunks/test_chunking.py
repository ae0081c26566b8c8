import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from invented_records import busy_chat, chat
from tokenizers import Tokenizer, models, pre_tokenizers

import unbraid
from unbraid.answers.chunks import chunking
from unbraid.cli.main import main
from unbraid.encoders import encoder


def chunks_of(records, **limits):
    return list(unbraid.make_chunks(records, **limits))


def test_a_chunk_is_one_thread_with_speakers_and_times():
    records = chat(
        ("ann", "how do I mount a drive?", None, {"permalink": "https://chat.example/1"}),
        ("bo", "lunch at noon", None),
        (None, "cy has joined", None, {"kind": "system"}),
        ("cy", "use udisksctl", 0),
    )
    by_thread = {chunk.thread: chunk for chunk in chunks_of(records)}
    assert set(by_thread) == {"0", "1"}
    chunk = by_thread["0"]
    assert chunk.text == "[2025-03-04 09:00] ann: how do I mount a drive?\n[09:03] cy: use udisksctl"
    assert (chunk.messages, chunk.speakers) == (("0", "3"), ("ann", "cy"))
    assert (chunk.first_time, chunk.last_time) == ("2025-03-04T09:00:00", "2025-03-04T09:03:00")
    assert chunk.permalink == "https://chat.example/1"


def test_a_long_thread_is_cut_at_a_topic_and_quotes_its_opening():
    lines = [("ann", "hi all", None), ("ann", "the backup job fails", 0)]
    lines += [("bo", "x" * 40, n, {"topic": "4" if n >= 3 else "0"}) for n in range(1, 6)]
    first, second = chunks_of(chat(*lines), max_chars=280)
    assert (first.messages, second.messages) == (("0", "1", "2", "3"), ("4", "5", "6"))
    assert second.text.startswith("(continues: ann: the backup job fails)\n")


@given(
    texts=st.lists(st.text(max_size=400), min_size=1, max_size=6),
    name=st.text(max_size=60),
    size=st.integers(16, 300),
    # The second count does not grow steadily with the text, as tokens do not.
    count=st.sampled_from([len, lambda text: len(text.encode()) + len(text) % 5]),
)
def test_no_chunk_is_too_long_and_no_message_is_missing(texts, name, size, count):
    records = chat(*[(name, text, n - 1 if n else None) for n, text in enumerate(texts)])
    chunks = chunks_of(records, max_tokens=size, tokenizer=count)
    assert max(count(chunk.text) for chunk in chunks) <= size
    assert len({chunk.id for chunk in chunks}) == len(chunks)
    for record in records:
        kept = iter("".join(chunk.text for chunk in chunks if record.id in chunk.messages))
        assert all(character in kept for character in record.text)
    assert {message for chunk in chunks for message in chunk.messages} == {record.id for record in records}


def test_a_huge_message_is_cut_between_words():
    words = [f"w{n}" for n in range(2000)]
    chunks = chunks_of(chat(("ann", " ".join(words), None)), max_chars=300)
    assert [word for chunk in chunks for word in chunk.text.rpartition("ann: ")[2].split()] == words


def test_a_longer_export_keeps_the_ids():
    short, long = ({chunk.id for chunk in chunks_of(busy_chat(n), max_chars=500)} for n in (1000, 1500))
    assert len(short & long) >= 0.98 * len(short)


def test_a_longer_real_log_keeps_the_ids(corpora):
    logs = [list(unbraid.read(path)) for path in sorted(corpora.glob("irc/dev/*.ascii.txt"))[:2]]
    short, long = (
        {chunk.id for log in logs for chunk in chunks_of(unbraid.stream(log[:length], model="lite"))}
        for length in (900, 1250)
    )
    assert len(short & long) >= 0.95 * len(short)


def test_chunks_stream_and_a_revived_thread_still_quotes_its_opening(monkeypatch):
    monkeypatch.setattr(chunking, "QUIET", 5)
    lines = [("ann", "the backup job fails", None), *[("bo", "noise", None)] * 400, ("cy", "fixed now", 0)]
    records = iter(chat(*lines))
    chunks = unbraid.make_chunks(records)
    assert next(chunks).messages == ("0",)
    assert records.__length_hint__() > 10
    (revived,) = (chunk for chunk in chunks if chunk.thread == "0")
    assert revived.text.startswith("(continues: ann: the backup job fails)")


def test_channels_with_the_same_message_ids_stay_apart():
    records = chat(("ann", "hello", None))
    one, other = chunks_of([*records, replace(records[0], channel="other")])
    assert one.id != other.id


def test_a_tokenizer_that_truncates_still_counts_everything(tmp_path):
    tokenizer = Tokenizer(models.WordLevel({"?": 0}, unk_token="?"))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer.enable_truncation(8)
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    chunks = chunks_of(busy_chat(30), max_tokens=40, tokenizer=tmp_path / "tokenizer.json")
    assert 30 < max(len(chunk.text.split()) for chunk in chunks) <= 40


def test_without_the_encoder_bytes_count_as_tokens(monkeypatch, caplog):
    def unavailable():
        raise encoder.EncoderUnavailableError("offline")

    monkeypatch.setattr(encoder, "load_encoder", unavailable)
    chunks = chunks_of(chat(("ann", "привет " * 50, None)), max_tokens=100)
    assert max(len(chunk.text.encode()) for chunk in chunks) <= 100
    assert "--tokenizer" in caplog.text


@pytest.mark.parametrize(
    ("limits", "complaint"),
    [
        ({"max_chars": 100, "max_tokens": 100}, "not both"),
        ({"max_chars": 0}, "16 or more"),
        ({"tokenizer": len}, "limit in tokens"),
        ({"max_tokens": 99, "tokenizer": "missing.json"}, "missing.json"),
    ],
)
def test_bad_limits_are_refused_before_any_work(limits, complaint):
    with pytest.raises(unbraid.UnbraidError, match=complaint):
        unbraid.make_chunks([], **limits)


def test_command_writes_json_lines_that_a_terminal_will_not_obey(tmp_path, capsys):
    text = "red \x1b[31m \x9b alert"
    (tmp_path / "chat.jsonl").write_text(json.dumps({"speaker": "ann", "text": text}))
    with pytest.raises(SystemExit, match="0"):
        main(["chunks", str(tmp_path / "chat.jsonl"), "--model", "previous", "--tasks", "threads"])
    printed = capsys.readouterr().out
    assert printed.strip().isprintable()
    assert json.loads(printed)["text"] == f"ann: {text}"
