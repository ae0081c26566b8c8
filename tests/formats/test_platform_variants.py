"""The same platforms as other devices, versions and languages write them."""

from datetime import date

import pytest
from babel.dates import format_date

from unbraid import InputError
from unbraid.formats import read
from unbraid.formats.dates.spelled import spelled_time
from unbraid.formats.parsing.markup import readable


@pytest.mark.parametrize(
    "written",
    [
        "Tuesday, November 5, 2024 at 4:01:30\u202fPM UTC",
        "Tuesday, 5 November 2024 at 16:01:30 UTC",
        "martes, 5 de noviembre de 2024, 16:01:30 (UTC)",
        "mardi 5 novembre 2024 à 16 h 01 min 30 s UTC",
        "Dienstag, 5. November 2024 um 16:01:30 UTC",
        "tiistai 5. marraskuuta 2024 klo 16.01.30 UTC",
        "2024. november 5., kedd 16:01:30 UTC",
        "5 Kasım 2024 Salı 16:01:30 UTC",
        "вторник, 5 ноября 2024 г. в 16:01:30 UTC",
        "2024年11月5日火曜日 16時01分30秒 UTC",
        "2024年11月5日星期二 UTC 下午4:01:30",
        "2024년 11월 5일 화요일 오후 4시 1분 30초 UTC",
        "lúc 16:01:30 UTC Thứ Ba, 5 tháng 11, 2024",
        "05.11.2024 16:01:30 UTC+00:00",
    ],
)
def test_spelled_times(written):
    assert spelled_time(written) == "2024-11-05T16:01:30+00:00"


LANGUAGES = "en de fr es it pt nl sv fi pl cs ru uk tr id ro hu el ar he hi th"


@pytest.mark.parametrize("language", LANGUAGES.split())
def test_every_month_of_a_language(language):
    for day in (date(2024, month, 9) for month in range(1, 13)):
        assert spelled_time(f"{format_date(day, 'full', language)} 16:01") == f"{day}T16:01"


@pytest.mark.parametrize("written", ["", "5 Blorp 2024 16:01", "31 February 2024 16:01", "5 May 2024"])
def test_a_time_is_not_guessed(written):
    assert spelled_time(written) is None


def test_html_as_text():
    html = '<p>a &lt; b <img alt="x > y"><b>c</b></p><blockquote>d<br>e</blockquote>1 < 2 <a href="http://f.g">f.g</a>'
    assert readable(html) == "a < b c\n> d\n> e\n1 < 2 f.g"


@pytest.mark.parametrize(
    "text",
    [
        "모임 님과 카카오톡 대화\n\n2024년 6월 2일 오후 1:05\n2024년 6월 2일 오후 1:05, Pia : a : b\n",
        "Talk.txt\n저장한 날짜 : 2024\n\n2024년 6월 2일 일요일\n2024. 6. 2. 오후 1:05, Pia : a : b\n",
        "Talk.txt\nDate Saved : 2024\n\nSunday, June 2, 2024\nJun 2, 2024 at 13:05, Pia : a : b\n",
        "KakaoTalk Chats with Pia\n\nJune 2, 2024, 1:05 PM\nJune 2, 2024, 1:05 PM, Pia : a : b\n",
        "KakaoTalk Chats with Pia\n\n1:05PM, June 2, 2024, Pia : a : b\n",
        "Pia KakaoTalk Chats\n--------------- Sunday, June 2, 2024 ---------------\n[Pia] [1:05 PM] a : b\n",
        "[LINE] Piaとのトーク履歴\n保存日時：2024/06/04 09:00\n\n2024/06/02(日)\n午後1:05\tPia\ta : b\n",
        "[LINE] 與Pia的聊天記錄\n儲存日期： 2024/06/04 09:00\n\n2024/06/02（日）\n下午01:05\tPia\ta : b\n",
        "[LINE] 与Pia的聊天记录\n\n2024/6/2周日\n13:05\tPia\ta : b\n",
        "[LINE] Pia\n\nอา. 2/6/2567 BE\n13:05\tPia\ta : b\n\nพฤ. 13/6/2567 BE\n13:05\tPia\tc\n",
        "Chat history with Pia\n\nSun, 06/02/2024\n1:05 PM\tPia\ta : b\n",
        "2024.06.02 Sunday\n13:05 Pia a : b\n",
    ],
)
def test_kakaotalk_and_line_on_each_device(text, fields):
    assert fields(text, "speaker time text")[0] == ("Pia", "2024-06-02T13:05", "a : b")


def test_kakaotalk_on_macos(fields):
    table = 'Date,User,Message\n2024-06-02 13:05:00,"하늘","하늘님이 들어왔습니다."\n'
    table += '2024-06-02 13:06:00,"하늘","사진"\n'
    assert fields(table + ',,"메시지가 삭제되었습니다."\n', "kind") == ["system", "media", "deleted"]


@pytest.mark.parametrize(
    ("table", "first"),
    [
        ('Log\n"MESSAGE";"user";"date"\n사진;하늘;6/22/2024 13:05\n', ("media", "2024-06-22T13:05")),
        (
            "id;timestamp;contents;attachments\n1.24677E+18;2024-06-02 10:00:00;;a.png\n",
            ("media", "2024-06-02T10:00:00"),
        ),
        (
            "Type;Is Sender;Create Time;Str Content\n1.0;0;1717322400000;hi\n",
            ("message", "2024-06-02T10:00:00+00:00"),
        ),
    ],
)
def test_a_platforms_table_after_a_spreadsheet(table, first, fields):
    assert fields(table, "kind time") == [first]


def test_chat_pasted_from_a_phone_stays_in_its_kakaotalk_message(fields):
    pasted = "보세요\n2024년 5월 1일 오후 1:05, 바다 : 안녕"
    text = f"모임 님과 카카오톡 대화\n[하늘] [오후 1:05] {pasted}\n[하늘] [오후 1:06] 네\n"
    assert fields(text, "text") == [pasted, "네"]


def test_names_are_learnt_from_lines_desktop_export(fields):
    said = [("Pia Lund", "Hello there"), ("Bo", "Hi all"), ("Pia Berg", "Stickers"), ("Bo", "I see")]
    said += [("Pia Lund", "Good day"), ("Pia Berg", "Yes")]
    text = "2024.06.02 Sunday\n" + "".join(f"13:05 {name} {words}\n" for name, words in said)
    assert fields(text, "speaker text") == said


def test_telegrams_text_in_blocks_on_a_page_that_was_cut(fields):
    page = '<div class="message default" id="message1"><div class="from_name">Pia</div>'
    page += '<div class="text rich_message"><div class="title">Plan</div><div>sing</div></div>'
    page += '<div class="signature details">Editor</div>'
    page += '<div class="message default joined" id="message2"><div class="text">unclosed'
    page += '<div class="message default joined" id="message3"><div class="text">last'
    assert fields(page, "speaker text") == [("Pia", "Plan\nsing"), ("Pia", "unclosed"), ("Pia", "last")]


def test_instagram_before_2021(fields):
    said = [{"sender": "bo", "created_at": "2019-06-02T10:00:01+00:00", "heart": "❤"}]
    said += [{"sender": "pia", "created_at": "2019-06-02T10:00:00+00:00", "text": "hello"}]
    chats = [{"participants": ["pia", "bo"], "conversation": said}] * 2
    assert fields(chats, "channel kind text") == [
        ("pia, bo", "message", "hello"),
        ("pia, bo", "message", "❤"),
        ("pia, bo (2)", "message", "hello"),
        ("pia, bo (2)", "message", "❤"),
    ]


def test_kakaotalks_title_on_ios(fields):
    text = "KakaoTalk Chats with Choir (3 people)-2.txt\nJun 2, 2024, 1:05 PM, Pia : hello\n"
    assert fields(text, "channel") == ["Choir"]


def test_wechats_newer_table_and_weflow(fields):
    table = "消息ID,类型,发送人,时间,内容,备注,昵称,更多信息\n"
    table += "1,文本,wxid_a,2024-06-02 18:00:00,在吗,小雨,雨,more\n"
    table += '2,引用消息,wxid_b,2024-06-02 18:00:01,"在\n引用：小雨: 在吗",,阿山,more\n'
    records = [
        {"createTime": 1717322400, "type": type, "content": content, "senderDisplayName": name}
        for type, content, name in [("文本消息", "在吗", "小雨"), ("引用消息", "在[引用 小雨：在吗]", "阿山")]
    ]
    for export in (table, {"weflow": {}, "session": {"wxid": "r"}, "messages": records}):
        first, second = fields(export, "speaker text id reply_to")
        assert (first[:2], second[:2], second[3]) == (("小雨", "在吗"), ("阿山", "在"), first[2])


@pytest.mark.parametrize(
    "export",
    [
        {"text": "long " * 20_000, "segments": [{"start": 2, "end": 3, "text": " Hello."}]},
        {"transcription": [{"offsets": {"from": 2000, "to": 3000}, "text": " Hello."}]},
        {"speakers": [], "chunks": [{"timestamp": [2, None], "text": " Hello."}], "text": " Hello."},
        [{"start": 2, "end": 3, "text": " Hello.", "avg_logprob": -0.1}],
    ],
)
def test_whispers_relatives(export, fields):
    assert fields(export, "time text single_thread") == [("00:00:02", "Hello.", True)]


@pytest.mark.parametrize(
    "heading", ["Pia Lund   0:03\n", "Pia Lund 0:03\n", "Pia Lund   0:03", "**\\\nPia Lund** 0:03\\\n"]
)
def test_teams_word_transcript_through_converters(heading, fields):
    text = f"2 June 2024, 12:00pm\n3m 10s\n\n{heading}I think she left the meeting\nAt 9:30\n"
    text += "Bo Berg left the meeting\n"
    assert fields(text, "speaker time text") == [
        ("Pia Lund", "00:00:03", "I think she left the meeting\nAt 9:30")
    ]


def test_teams_channel_post_with_replies_and_a_card(fields):
    def post(id, content, **more):
        time, body = f"2024-06-02T10:00:0{id}Z", {"contentType": "html", "content": content}
        return {"id": id, "messageType": "message", "createdDateTime": time, "body": body, **more}

    card = {
        "contentType": "application/vnd.microsoft.card.adaptive",
        "content": '{"body": [{"text": "Done"}]}',
    }
    bot = post("2", "", attachments=[card]) | {"from": {"application": {"displayName": "CI"}}}
    root = post("1", "<p>ship?</p>", subject="Release", channelIdentity={"channelId": "c"}, replies=[bot])
    assert fields([{"value": [root]}], "channel kind text thread_root thread_title") == [
        ("c", "message", "Release\nship?", "1", "Release"),
        ("c", "bot", "Done", "1", None),
    ]


def test_meet_without_notes_in_japanese(fields):
    text = "合唱 - 文字起こし\n出席者\n小鳥\n文字起こし\n小鳥: はい\n00:05:00\n森: いいえ\n"
    text += "00:05:30 より後に文字起こしが終了しました\n注: 誤りが含まれている可能性があります\n"
    assert fields(text, "speaker time text") == [("小鳥", None, "はい"), ("森", "00:05:00", "いいえ")]


def test_geminis_transcript_with_no_times(fields):
    text = "# 📝 Notes\nHall: booked.\n# **📖 Transcript**\n## **Pia : Bo \\- Transcript**\n**Pia:** Hello.\n"
    assert fields(text + "[image1]: <data:image/png;base64,AAAA>\n", "speaker text") == [("Pia", "Hello.")]


def test_notes_without_a_transcript_are_no_chat(fields, caplog):
    notes = "📝 Notes\nHall: booked.\nHall: paid.\nYou should review Gemini's notes to make sure.\n"
    with pytest.raises(InputError, match="no messages"):
        fields(notes, "text")
    assert "notes with no transcript" in caplog.text


@pytest.mark.parametrize(
    "text",
    [
        "[2024-06-02 12:00:00] Pia: Swedish WhatsApp\n[2024-06-02 12:00:01] Bo: has such dates\n",
        "Pia: give me 5 minutes\nBo: 2 minutes 30 seconds\nPia: fine\n",
        "Pia Lund  0:03\nOtter writes this.\n\nBo Berg  0:09\nSo it does.\n\nPia Lund  0:12\nYes.\n",
    ],
)
def test_lookalikes_keep_their_own_readers(text, save):
    reading = read(save(text))
    list(reading)
    assert set(reading.summary.formats) <= {"whatsapp", "transcript"}


@pytest.mark.parametrize(
    "text",
    [
        "2024-06-02 12:00:00 INFO\n启动\n\n2024-06-02 12:00:01 INFO\n停止\n",
        "[2024-06-02 12:00:00 UTC] INFO: up\n[2024-06-02 12:00:01 UTC] WARN: down\n",
        "[2024-06-02 12:00:00] INFO: up  \n[2024-06-02 12:00:01] ERROR: down  \n",
        "Jun 02, 2024  9:00:00 AM\nINFO\nup\n\nJun 02, 2024  9:00:01 AM\nINFO\ndown\n",
    ],
)
def test_logs_in_a_platforms_shape_are_refused(text, fields):
    with pytest.raises(InputError, match="not recognised"):
        fields(text, "text")
