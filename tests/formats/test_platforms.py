"""Each invented export in `fixtures`, as it should be read: speaker, kind, text and any parent's text."""

import json
import re
import shutil
from pathlib import Path

import pytest

import unbraid
from unbraid.cli.main import main
from unbraid.formats import format_names, read

FIXTURES = Path(__file__).parent / "fixtures"
DELETED = "This message was deleted."
SIGNAL = [
    ("Åsa", "message", "two things  \nbring pencils"),
    ("Me", "media", "[file: a.jpg]"),
    ("Åsa", "message", "lovely", "[file: a.jpg]"),
    ("Me", "message", "will do", "two things  \nbring pencils"),
    ("Åsa", "system", "Missed voice call"),
    ("Åsa", "media", "[sticker: 🙂]"),
]
EXPECTED = {
    ("claude", "claude", "2024-06-02T10:00:00+00:00"): [
        ("human", "media", "[file: score.png]"),
        ("assistant", "message", "D minor.", "[file: score.png]"),
    ],
    ("discord-package", "discord-package", "2024-06-02T10:00:00+00:00"): [
        ("asa_h", "message", "who has the key?"),
        ("asa_h", "media", "[file: a.png]"),
    ],
    ("google-chat", "google-chat", "2024-06-02T10:00:01+00:00"): [
        ("Åsa", "message", "who has the key?"),
        ("Nuno", "message", "I do"),
        ("Nuno", "media", "[file: key.jpg]"),
        ("Åsa", "message", "bring it", "I do"),
        (None, "deleted", DELETED),
    ],
    ("imessage.txt", "imessage", "2024-06-02T09:00:00"): [
        ("+15555550100", "message", "which gown?"),
        (None, "system", "You named the conversation Choir"),
        ("Me", "message", "the left one\n\nor the right"),
        ("+15555550100", "message", "at six"),
        ("Me", "media", "[attachment]"),
    ],
    ("kakaotalk.txt", "kakaotalk", "2024-06-02T00:05"): [
        ("[알토] 하늘", "message", "연습은 언제예요?\n2024년 6월 4일"),
        (None, "system", "바다님이 들어왔습니다."),
        ("바다", "media", "사진 2장"),
        ("바다", "deleted", "삭제된 메시지입니다."),
    ],
    ("line.txt", "line", "2024-06-02T09:05"): [
        ("Åsa Holm", "message", 'she said "two days" and\n03/06/2024'),
        ("Nuno", "media", "[Sticker]"),
        (None, "system", "Pia joined the group."),
        ("Nuno", "message", '"quoted"'),
        (None, "deleted", "Nuno unsent a message."),
    ],
    ("mattermost.jsonl", "mattermost", "2024-06-02T10:00:01+00:00"): [
        ("asa", "message", "is the hall free?"),
        ("ci", "bot", "Build passed"),
        ("nuno", "message", "until nine"),
        ("pia", "system", "pia joined"),
    ],
    ("meet.md", "meet", "00:00:00"): [
        ("Åsa Holm", "message", "¿El martes a las 10:30?"),
        ("nuno reis - Coro", "message", "Vale."),
        ("Åsa Holm", "message", "Hecho."),
    ],
    ("messenger", "messenger", "2024-06-02T10:00:00+00:00"): [
        ("Åsa Holm", "message", "när övar vi?"),
        ("Nuno Reis", "message", "på tisdag 🎶"),
        ("Åsa Holm", "system", "Åsa added Pia Lund to the group."),
        ("Åsa Holm", "message", "I added Pia to the group."),
        ("Nuno Reis", "media", "[share: https://example.org/score]"),
        ("Nuno Reis", "deleted", "This message was unsent."),
    ],
    ("messenger.json", "messenger", "2024-06-02T10:00:00+00:00"): [
        ("Åsa Holm", "message", "is Ã© a typo?"),
        ("Nuno Reis", "media", "[media]"),
    ],
    ("messenger-html.html", "messenger-html", "2024-06-02T12:00"): [
        ("Åsa", "message", "who sings?"),
        ("Nuno", "message", "altos & tenors"),
        ("Nuno", "media", "[photo]"),
    ],
    ("signal", "signal", "2024-06-02T12:00:00"): SIGNAL,
    ("signal/Kör/chat.md", "signal", "2024-06-02T12:00:00"): SIGNAL,
    ("teams-graph.json", "teams-graph", "2024-06-02T10:00:01+00:00"): [
        ("Åsa Holm", "message", "is the hall free?\ntea & buns"),
        ("Nuno Reis", "message", "@Åsa Holm yes 🙂", "is the hall free?\ntea & buns"),
        (None, "system", "members added"),
        ("Nuno Reis", "deleted", DELETED),
    ],
    ("teams-pane.txt", "teams-pane", "00:00:04"): [
        ("Holm, Åsa", "message", "Wie lange noch? Etwa 5 Minuten"),
        ("Sprecher 2", "message", "OK"),
        ("Holm, Åsa", "message", "Danke."),
    ],
    ("teams-word.md", "teams-word", "00:00:15"): [
        ("Åsa Holm", "message", "We could meet at 9:30\nNote: bring a pencil."),
        ("nuno reis", "message", "That is a **** early start."),
    ],
    ("telegram-html", "telegram-html", "2024-06-02T12:00:01+02:00"): [
        ("Åsa Holm", "message", "see the score (https://example.org/s)\nbar 4"),
        ("Åsa Holm", "media", "[photo]"),
        ("Nuno", "message", "too high", "see the score (https://example.org/s)\nbar 4"),
        (None, "system", "Nuno pinned this message"),
        ("Nuno", "message", "closed on Monday"),
        ("Åsa Holm", "message", "Day?\n- Tue\n- Wed"),
    ],
    ("twitch.json", "twitch", "2024-06-02T10:00:01+00:00"): [
        ("小鳥", "message", "which key?"),
        ("Nuno", "message", "@小鳥 D minor"),
        ("Nuno", "system", "Nuno subscribed with Prime. "),
        ("Nightbot", "bot", "be kind"),
    ],
    ("twitch-text.txt", "twitch-text", "2024-06-02T10:00:01+00:00"): [
        ("kotori", "message", "which key?"),
        ("Nuno", "message", "D minor: the sad one"),
    ],
    ("wechat.csv", "wechat", "2024-06-02T10:00:00+00:00"): [
        ("小雨", "message", "今晚排练吗"),
        ("阿山", "media", "[图片]"),
        (None, "system", "小雨 撤回了一条消息"),
    ],
    ("wechat-text.txt", "wechat-text", "2024-06-02T18:00:00"): [
        ("小雨", "message", "今晚排练吗"),
        ("阿山", "media", "[图片]"),
        (None, "system", "小雨邀请木木加入了群聊"),
        ("阿山", "message", "七点开始", "今晚排练吗"),
    ],
    ("whisper.json", "whisper", "00:00:01.500"): [
        ("SPEAKER_00", "message", "Is a < b, or not?"),
        ("SPEAKER_01", "message", "Thanks. Thanks."),
    ],
    ("youtube.live_chat.json", "youtube", "2024-06-02T10:00:01+00:00"): [
        ("Åsa", "message", "bravo 👏:_clap:"),
        ("Spam", "deleted", DELETED),
        ("Nuno", "media", "[paid: €5.00]"),
    ],
    ("zulip", "zulip", "2024-06-02T10:00:01+00:00"): [
        ("Åsa", "message", "is it flat?"),
        ("Nuno", "message", "yes, @Åsa", "is it flat?"),
        ("notification-bot", "system", "resolved"),
        ("Åsa", "message", "lunch?"),
        ("Nuno", "message", "gladly"),
    ],
    ("zulip-api", "zulip-api", "2024-06-02T10:00:01+00:00"): [
        ("Åsa", "message", "is it a < b?"),
        ("Nuno", "message", "try\nif a:\n    b", "is it a < b?"),
    ],
}
each_fixture = pytest.mark.parametrize("case", EXPECTED, ids=lambda case: case[0])


def described(messages):
    texts = {message.id: message.text for message in messages}
    return [(m.speaker, m.kind, m.text, *([texts[m.reply_to]] if m.reply_to else [])) for m in messages]


@each_fixture
def test_an_export_is_recognised_and_read(case):
    name, format, first_time = case
    reading = read(FIXTURES / name)
    messages = list(reading)
    assert described(messages) == EXPECTED[case]
    assert (list(reading.summary.formats), messages[0].time) == ([format], first_time)


@each_fixture
def test_two_zipped_downloads_beside_another_chat_give_each_message_once(case, save_zip):
    export = FIXTURES / case[0]
    files = [export] if export.is_file() else [path for path in export.rglob("*") if path.is_file()]
    inside = {path.relative_to(FIXTURES): path.read_bytes() for path in files}
    members = {f"{copy}/{path.as_posix()}": data for copy in "ab" for path, data in inside.items()}
    archive = save_zip(members | {"a/other.csv": "speaker,text\nZed,unrelated\n"})
    messages = [message for message in read(archive) if message.speaker != "Zed"]
    assert described(messages) == EXPECTED[case]
    assert "Zed" in {message.speaker for message in read(archive)}


@pytest.mark.parametrize(
    ("name", "threads"),
    [
        ("google-chat", [0, 0, None, None, None]),
        ("imessage.txt", [0, None, 0, None, None]),
        ("mattermost.jsonl", [0, None, 0, None]),
        ("zulip", [0, 0, 0, None, None]),
    ],
)
def test_flat_threads_name_their_roots(name, threads):
    messages = list(read(FIXTURES / name))
    assert [m.thread_root for m in messages] == [None if n is None else messages[n].id for n in threads]


@pytest.mark.parametrize(
    ("name", "link"),
    [
        ("claude", "https://claude.ai/chat/c1"),
        ("discord-package", "https://discord.com/channels/7/810000000000000005/1246765252608000000"),
        ("google-chat", "https://chat.google.com/room/AAA1/t1/t1"),
        ("teams-graph.json", "https://teams.microsoft.com/l/message/19%3Ac%40thread.v2/1"),
        ("twitch.json", "https://www.twitch.tv/videos/55?t=1h1m1s"),
        ("zulip", "https://choir.zulipchat.com/#narrow/stream/5/topic/bar.204/near/1"),
        ("zulip-api", "https://choir.zulipchat.com/#narrow/stream/5/topic/bar.204/near/1"),
    ],
)
def test_permalinks(name, link):
    assert next(iter(read(FIXTURES / name, workspace="choir"))).permalink.partition("?context")[0] == link


def test_youtubes_permalink_comes_from_the_name_of_the_file(fields, tmp_path):
    path = shutil.copy(FIXTURES / "youtube.live_chat.json", tmp_path / "Gala [abcDEF12345].live_chat.json")
    assert fields(path, "channel permalink")[0] == (
        "Gala",
        "https://www.youtube.com/watch?v=abcDEF12345&t=61s",
    )


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("google-chat/Space AAA1/messages.json", "messages"),
        ("messenger/kor_77/message_1.json", "messages"),
        ("teams-graph.json", "value"),
        ("twitch.json", "comments"),
        ("whisper.json", "segments"),
        ("zulip/messages-000001.json", "zerver_message"),
    ],
)
@pytest.mark.parametrize("odd", [None, {"text": 5, "content": [], "creator": 1}])
def test_one_odd_record_is_counted_and_the_rest_are_read(name, key, odd, save):
    document = json.loads((FIXTURES / name).read_text(encoding="utf-8"))
    clean = list(read(save(document)))
    document[key].insert(1, odd)
    reading = read(save(document))
    assert list(reading) == clean
    assert reading.summary.skipped["records that could not be read"] == 1


def test_chats_that_share_a_name_stay_apart(fields, save, tmp_path):
    for number in (1, 2):
        record = {"sender_name": "Pia", "timestamp_ms": 1717322400000, "content": "hello"}
        chat = {
            "participants": [],
            "messages": [record],
            "title": "Pia",
            "thread_path": f"inbox/pia_{number}",
        }
        save(chat, f"inbox/pia_{number}/message_1.json")
    assert fields(tmp_path, "channel") == ["Pia", "Pia (pia_2)"]


def test_discords_package_says_whose_messages_it_holds(caplog):
    list(read(FIXTURES / "discord-package"))
    assert "one person's messages only" in caplog.text


def test_every_format_is_listed_and_documented(capsys):
    names = [format.name for format in unbraid.list_formats()]
    assert sorted(names) == sorted(format_names())
    with pytest.raises(SystemExit, match="0"):
        main(["formats"])
    assert set(names) <= set(capsys.readouterr().out.split())
    docs = Path(__file__).parents[2] / "docs"
    text = "".join((docs / page).read_text(encoding="utf-8") for page in ("formats.md", "platforms.md"))
    assert set(names) <= set(re.findall(r"`([\w-]+)`", text))
