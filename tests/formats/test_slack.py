import pytest

from unbraid.core.errors import InputError
from unbraid.formats import read

ROOT, REPLY = "1710000000.000100", "1710090000.000200"
USERS = [
    {"id": "U01", "name": "ines", "profile": {"display_name": "Ines V", "real_name": "Ines Varga"}},
    {"id": "U02", "name": "tomo", "deleted": True},
    {"id": "U03", "name": "deploy", "is_bot": True},
]


def said(ts=ROOT, **rest):
    return {"type": "message", "user": "U01", "ts": ts, "text": "hi"} | rest


def export(*records):
    return {
        "users.json": USERS,
        "channels.json": [{"id": "C01", "name": "ops"}],
        "ops/2024-03-09.json": records,
    }


def test_threads_span_days_and_messages_are_sorted_once_each(save_zip, fields):
    reply = said(REPLY, thread_ts=ROOT, subtype="thread_broadcast", root=said())
    members = export(said("1710000001.000000"), said(), {"title": "a canvas"})
    members |= {"ops/2024-03-10.json": [reply, reply], "__MACOSX/ops/._2024-03-10.json": b"\0\5"}
    path = save_zip({f"wrapper/{name}": content for name, content in members.items()})
    assert fields(path, "id thread_root reply_to") == [
        (ROOT, ROOT, None),
        ("1710000001.000000", None, None),
        (REPLY, ROOT, None),
    ]
    link = "https://shed.slack.com/archives/C01/p1710000000000100"
    assert fields(path, "permalink", workspace="shed")[0] == link


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        ({"text": "<@U02> <@W9|bo> <#C01> <!here> <!subteam^S1|@oncall>"}, "@tomo @bo #ops @here @oncall"),
        (
            {"text": "&gt; <https://example.org|docs> &amp;lt; &lt;@U02&gt;"},
            "> docs (https://example.org) &lt; <@U02>",
        ),
        ({"text": "<https://files.example.org/a?t=xoxe-12>"}, "https://files.example.org/a"),
        ({"text": "", "attachments": [{"title": "Build", "text": "failed"}]}, "Build\nfailed"),
        (
            {"text": "", "blocks": [{"type": "section", "text": {"type": "mrkdwn", "text": "ask <@U01>"}}]},
            "ask @Ines V",
        ),
        (
            {"text": "", "files": [{"name": "a.png", "url_private": "https://x/?t=xoxe-1"}, {}]},
            "[file: a.png] [file: removed]",
        ),
    ],
)
def test_text(save_zip, fields, record, expected):
    assert fields(save_zip(export(said(**record))), "text") == [expected]


@pytest.mark.parametrize(
    ("record", "kind", "speaker"),
    [
        ({"subtype": "channel_join"}, "system", "Ines V"),
        ({"subtype": "something_new"}, "message", "Ines V"),
        ({"user": "U03"}, "bot", "deploy"),
        ({"user": None, "subtype": "bot_message", "username": "CI"}, "bot", "CI"),
        ({"user": "USLACKBOT", "subtype": "tombstone"}, "deleted", "Slackbot"),
        ({"text": "", "files": [{"mode": "tombstone"}]}, "media", "Ines V"),
        ({"user": "U77"}, "message", "U77"),
    ],
)
def test_kinds(save_zip, fields, record, kind, speaker):
    assert fields(save_zip(export(said(**record))), "kind speaker") == [(kind, speaker)]


def test_a_guest_is_named_from_a_later_message(save_zip, fields):
    path = save_zip(export(said(text="<@U77>?"), said(REPLY, user="U77", user_profile={"real_name": "Bo"})))
    assert fields(path, "speaker text") == [("Ines V", "@Bo?"), ("Bo", "hi")]


def test_logged_edits_and_deletions_change_their_messages(save_zip, fields):
    edit = {"ts": "1710099999.000000", "subtype": "message_changed", "message": said(text="hello")}
    deletion = {"ts": "1710099999.000001", "subtype": "message_deleted", "deleted_ts": REPLY}
    path = save_zip(export(edit, deletion, said(), said(REPLY)))
    assert fields(path, "kind text") == [("message", "hello"), ("deleted", "This message was deleted.")]


def test_one_channel_folder_or_day_uses_the_lists_beside_it(save, fields):
    *_, day = [save(content, name) for name, content in export(said()).items()]
    assert fields(day.parent, "channel speaker") == fields(day, "channel speaker") == [("ops", "Ines V")]


def test_channel_names_with_and_without_the_utf8_flag(save_zip, fields):
    path = save_zip({"xx/2024-03-09.json": [said()], "ü/2024-03-09.json": [said()]})
    path.write_bytes(path.read_bytes().replace(b"xx/", "é/".encode()))
    assert sorted(fields(path, "channel")) == ["é", "ü"]


def test_slackdump(save, fields):
    root = said(thread_ts=ROOT, slackdump_thread_replies=[said(thread_ts=ROOT), said(REPLY, thread_ts=ROOT)])
    dump = {"channel_id": "C01", "name": "ops", "messages": [root]}
    assert fields(dump, "channel id thread_root") == [("ops", ROOT, ROOT), ("ops", REPLY, ROOT)]
    with pytest.raises(InputError, match="slackdump convert"):
        fields(save(b"SQLite format 3\0", "archive/slackdump.sqlite").parent, "id")


def test_a_broken_day_is_named(save_zip):
    with pytest.raises(InputError, match=r"ops/2024-03-10\.json, line 1: .*cut short"):
        list(read(save_zip(export(said()) | {"ops/2024-03-10.json": '[{"ts": "17'})))


def test_public_sample(samples, fields):
    assert fields(samples / "slack/slack_export.zip", "text", channels=["#random"]) == [
        "Example random message"
    ]


def test_people_behind_one_bridge_stay_apart(save_zip, fields):
    bridged = {"user": None, "subtype": "bot_message", "bot_id": "B01"}
    records = [said(f"171000000{n}.000100", username=name, **bridged) for n, name in enumerate("aba")]
    first, second, third = fields(save_zip(export(*records)), "speaker_id")
    assert first == third != second


def test_logged_changes_and_a_commented_share(fields):
    def record(second, text, **rest):
        return {"type": "message", "user": "U1", "ts": f"171000000{second}.000100", "text": text} | rest

    day = [
        record(0, "Monday"),
        record(1, "the code is 12"),
        record(2, "anyone?", attachments=[{"is_share": True, "text": "which tap?"}, {"text": "a preview"}]),
        record(3, "Tuesday", subtype="message_changed", original_ts="1710000000.000100"),
        record(4, "", subtype="message_deleted", original_ts="1710000001.000100"),
    ]
    assert fields(day, "text") == ["Tuesday", "This message was deleted.", "anyone?\n> which tap?"]
